#include "identity/findings.h"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "fedq/model/messages.h"

#include "identity/twins.h"

namespace fedq::runtime {
namespace {

using yarn::Finding;
using yarn::FindingKind;

/// The Router's own timeout comes first.
constexpr std::chrono::hours kUntilTheRouterEnds(1);

/// Its message is still without a capital and a full stop.
Finding finding_of(FindingKind kind, const std::string& sub_cluster, std::string message) {
  const bool is_error = kind == FindingKind::kSameRm || kind == FindingKind::kSwappedId;
  return {.kind = kind,
          .severity = is_error ? yarn::Severity::kError : yarn::Severity::kWarning,
          .sub_cluster = sub_cluster,
          .message = std::move(message)};
}

struct Seen {
  const Member* member;
  Sighting sighting;
};

/// The first of two twins keeps its name, so they are in the order of their claims: those whose
/// ResourceManager bears their id, and then other active ones.
std::vector<Seen> seen_members(const Fleet& fleet) {
  std::vector<Seen> seen;
  for (const std::shared_ptr<Member>& member : fleet.members()) {
    if (std::optional<Sighting> sighting = member->sighting())
      seen.push_back({member.get(), *std::move(sighting)});
  }
  std::ranges::stable_sort(seen, {}, [](const Seen& one) {
    return std::pair(one.sighting.names.cluster_id != one.member->id(), !one.sighting.is_active);
  });
  return seen;
}

std::optional<Finding> find_twin(const Seen& one, std::span<const Seen> earlier,
                                 const std::stop_token& stop) {
  for (const Seen& other : earlier) {
    if (!may_be_twins(one.sighting, other.sighting)) continue;
    const Kinship kinship = compare_members(*one.member, one.sighting, *other.member, other.sighting, stop);
    if (kinship == Kinship::kSameRm || kinship == Kinship::kSameHaGroup)
      return finding_of(FindingKind::kSameRm, one.member->id(), describe_twin(kinship, other.member->id()));
  }
  return std::nullopt;
}

/// A restart between two reads gives another id too. So the Router is read again, between two reads of the
/// ResourceManager that agree.
bool is_another_rm_for_router(const Seen& one, RouterWatch& router, const std::stop_token& stop) try {
  if (!one.member->is_live() || !one.sighting.rm_id) return false;
  router.refresh();
  const RouterWatch::Answer again = router.answer(kUntilTheRouterEnds, stop);
  const std::optional<std::int64_t> listed = rm_id_in(*again.roster, one.member->id());
  return again.failure.empty() && listed && listed != one.sighting.rm_id &&
         yarn::parse_rm_id(one.member->open_another()->begin_poll(stop)) == one.sighting.rm_id;
} catch (const ClusterError&) {
  return false;
}

std::optional<Finding> find_unknown(const Seen& one, const yarn::RouterRoster& roster, RouterWatch& router,
                                    const std::stop_token& stop) {
  const std::string& id = one.member->id();
  if (!one.sighting.is_active) return std::nullopt;
  if (!roster.contains(id)) {
    const std::optional<std::string> name = name_in(roster, one.sighting);
    return finding_of(
        FindingKind::kUnknownSubCluster, id,
        "the Router has no active sub-cluster of this name, so it sends no application there" +
            (name ? " by fedq's weights; it calls this ResourceManager " + in_quotes(*name) : ""));
  }
  const std::optional<std::int64_t> listed = rm_id_in(roster, id);
  if (!listed || listed == one.sighting.rm_id || !is_another_rm_for_router(one, router, stop))
    return std::nullopt;
  return finding_of(FindingKind::kUnknownSubCluster, id,
                    "the Router has another ResourceManager under this name, and does not know this one");
}

std::optional<Finding> find_unchecked(const Seen& one, const yarn::RouterRoster* roster) {
  if (one.sighting.names_failure.empty() ||
      (roster != nullptr && name_in(*roster, one.sighting) == one.member->id()))
    return std::nullopt;
  return finding_of(FindingKind::kNotChecked, one.member->id(),
                    "its id was not checked against its cluster-id: " + escaped(one.sighting.names_failure));
}

void find_missing(const Fleet& fleet, const yarn::RouterRoster& roster, std::vector<Finding>& findings) {
  for (const auto& [id, rm_id] : roster) {
    if (fleet.has(id)) continue;
    findings.push_back(finding_of(
        FindingKind::kMissingSubCluster, id,
        "the Router has this sub-cluster and fedq does not, so its capacity and load are left out"));
  }
}

std::vector<Finding> find_all(const Fleet& fleet, const std::stop_token& stop) {
  std::vector<Finding> findings;
  RouterWatch* const router = fleet.router();
  const auto [roster, failure] =
      router != nullptr ? router->answer(kUntilTheRouterEnds, stop) : RouterWatch::Answer();
  const std::vector<Seen> seen = seen_members(fleet);
  for (std::size_t position = 0; position < seen.size(); ++position) {
    const Seen& one = seen[position];
    std::optional<Finding> finding = find_twin(one, std::span(seen).first(position), stop);
    const std::optional<std::string> swap = fleet.describe_swap(one.member->id(), one.sighting, roster.get());
    if (!finding && swap) finding = finding_of(FindingKind::kSwappedId, one.member->id(), *swap);
    if (!finding && router != nullptr && roster) finding = find_unknown(one, *roster, *router, stop);
    if (!finding && seen.size() > 1) finding = find_unchecked(one, roster.get());
    if (finding) findings.push_back(*std::move(finding));
  }
  if (roster) find_missing(fleet, *roster, findings);
  if (!failure.empty()) {
    findings.push_back(finding_of(FindingKind::kRouterUnreadable, "",
                                  "the ids were not checked against the Router's: " + escaped(failure)));
  }
  return findings;
}

}  // namespace

std::vector<Finding> identity_findings(const Fleet& fleet, const std::stop_token& stop) {
  std::vector<Finding> findings = find_all(fleet, stop);
  for (Finding& finding : findings) {
    finding.message.front() =
        static_cast<char>(std::toupper(static_cast<unsigned char>(finding.message.front())));
    finding.message += '.';
  }
  return findings;
}

void refuse_mistaken_identities(const Fleet& fleet, const Warn& warn, bool allow_swaps) {
  std::vector<std::string> errors;
  for (const Finding& finding : find_all(fleet, {})) {
    const std::string name = printable(finding.sub_cluster);
    if (finding.severity == yarn::Severity::kError &&
        !(allow_swaps && finding.kind == FindingKind::kSwappedId)) {
      errors.push_back(fmt::format("sub-cluster {}: {}", name, finding.message));
    } else {
      warn(name.empty() ? finding.message : fmt::format("{}: {}", name, finding.message));
    }
  }
  if (!errors.empty()) throw InputError(fmt::format("{}", fmt::join(errors, ". And ")));
}

}  // namespace fedq::runtime
