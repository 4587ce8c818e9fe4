#include "coordinator/mirror.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/model/scheduler_rules.h"

namespace fedq::detail {
namespace {

std::optional<GlobalEditor> find_global(FederationBuilder& builder, std::string_view path) {
  std::optional<GlobalEditor> queue = builder.global_root();
  for (std::size_t dot = path.find('.'); queue && dot != std::string_view::npos; dot = path.find('.')) {
    path.remove_prefix(dot + 1);
    queue = queue->find_queue(path.substr(0, path.find('.')));
  }
  return queue;
}

/// If no sub-cluster is missing, a resource that the federation lacks is gone for good, and is no need.
void state_needs(FederationBuilder& builder, const NeedsMemory::Needs& needs, bool is_complete) {
  for (const auto& [path, names] : needs) {
    const std::optional<GlobalEditor> queue = find_global(builder, path);
    if (!queue || path.find('.') == std::string::npos) continue;
    std::vector<ResourceKey> resources;
    for (const std::string& name : names) {
      if (!is_complete || builder.has_resource(name)) resources.push_back(builder.resource(name));
    }
    if (!resources.empty()) queue->has_needed(resources);
  }
}

void state_fairness(FederationBuilder& builder, const std::set<Fairness>& modes) {
  if (modes.size() == 1) builder.fairness(*modes.begin());
  if (modes.size() <= 1) return;
  builder.fairness(Fairness::kDominant);
  builder.warn(
      "the sub-clusters do not all weigh resources in the same way; fairness is dominant unless you choose");
}

}  // namespace

Mirror::Mirror(std::span<const std::shared_ptr<Feed>> feeds, FederationSettings settings)
    : settings_(std::move(settings)), reports_{.remarks = std::vector<Remarks>(feeds.size())} {
  if (settings_.needs) needs_ = settings_.needs->needs();
  for (const std::shared_ptr<Feed>& feed : feeds) {
    const std::string id = feed->sub_cluster();
    if (std::ranges::count(ids_, id) > 0)
      throw InputError(fmt::format("the sub-cluster id {} is repeated", in_quotes(id)));
    ids_.push_back(id);
  }
}

bool Mirror::take(std::size_t feed, const Poll& poll) {
  check(feed, poll);
  const bool only_load = changes_only_load(feed, poll);
  if (only_load && poll.change.cells.empty()) return false;
  Reports reports = reports_;
  note(reports, feed, poll);
  if (only_load) {
    reports.statements.compact();
    federation_ = apply_delta(*federation_, {.sub_clusters = {poll.change}});
    reports_ = std::move(reports);
  } else {
    rebuild(std::move(reports));
  }
  return true;
}

void Mirror::leave_out(std::size_t feed, const std::string& reason) {
  Reports reports = reports_;
  note_absence(reports, feed, reason);
  rebuild(std::move(reports));
}

void Mirror::take_all(std::span<const PollResult> polls) {
  Reports reports = reports_;
  for (std::size_t feed = 0; feed < polls.size(); ++feed) {
    if (const Poll* const poll = std::get_if<Poll>(&polls[feed])) {
      check(feed, *poll);
      note(reports, feed, *poll);
    } else {
      note_absence(reports, feed, std::get<PollFailure>(polls[feed]).why);
    }
  }
  rebuild(std::move(reports));
}

bool Mirror::remember() {
  if (!settings_.needs || !federation_ || is_given_whole()) return false;
  settings_.needs->observe(*federation_, reports_.is_complete(), std::chrono::system_clock::now());
  NeedsMemory::Needs needs = settings_.needs->needs();
  if (needs == needs_) return false;
  needs_ = std::move(needs);
  federation_ = build(reports_);
  return true;
}

bool Mirror::Reports::is_complete() const { return std::ranges::all_of(remarks, &Remarks::has_state); }

void Mirror::check(std::size_t feed, const Poll& poll) const {
  if (poll.federation) {
    if (ids_.size() > 1) throw InputError("a feed of a whole federation must be the only feed");
    return;
  }
  const SubClusterChange& change = poll.change;
  if (change.id != ids_[feed]) {
    throw InputError(
        fmt::format("the feed of {} reported on {}", in_quotes(ids_[feed]), in_quotes(change.id)));
  }
  if (is_given_whole() && !change.empty())
    throw InputError("a feed of a whole federation sent a change of one sub-cluster");
  if (!reports_.remarks[feed].has_state && !change.whole)
    throw InputError("the feed sent a change before a whole state");
}

bool Mirror::changes_only_load(std::size_t feed, const Poll& poll) const {
  if (poll.federation || !federation_ || !changes_only_load_and_rules(poll.change)) return false;
  if (is_given_whole()) return true;
  const Remarks& before = reports_.remarks[feed];
  if (poll.fairness != before.fairness || poll.warnings != before.warnings) return false;
  // A new queue has to be sorted in.
  const std::optional<SubClusterId> sub_cluster = federation_->find_sub_cluster(ids_[feed]);
  return sub_cluster && std::ranges::all_of(poll.change.cells, [&](const CellChange& cell) {
           const std::optional<QueueId> queue = federation_->find_queue(cell.queue);
           return queue && federation_->exists(*queue, *sub_cluster);
         });
}

void Mirror::note(Reports& reports, std::size_t feed, const Poll& poll) const {
  reports.remarks[feed] = {true, poll.fairness, poll.warnings};
  if (poll.federation) {
    reports.given = with_fairness(*poll.federation, settings_.fairness);
  } else {
    apply_change(reports.statements, poll.change);
  }
}

void Mirror::note_absence(Reports& reports, std::size_t feed, const std::string& reason) const {
  reports.remarks[feed] = {.warnings = {fmt::format("{} is left out: {}", printable(ids_[feed]), reason)}};
  reports.given.reset();
  if (const auto sub_cluster = reports.statements.find_sub_cluster(ids_[feed])) sub_cluster->remove();
}

void Mirror::rebuild(Reports reports) {
  reports.statements.sort(ids_);
  reports.statements.compact();
  federation_ = build(reports);
  reports_ = std::move(reports);
}

std::optional<Federation> Mirror::build(const Reports& reports) const {
  if (reports.statements.dimensions().sub_clusters == 0) return reports.given;
  FederationBuilder builder = reports.statements;
  builder.name(settings_.name).partition(settings_.partition);
  std::set<Fairness> modes;
  for (const Remarks& remarks : reports.remarks) {
    for (const std::string& warning : remarks.warnings) builder.warn(warning);
    if (remarks.fairness) modes.insert(*remarks.fairness);
  }
  state_fairness(builder, settings_.fairness ? std::set{*settings_.fairness} : modes);
  // One fairness cannot suit them all, so each that looks at memory alone says so itself.
  for (std::size_t feed = 0; feed < ids_.size() && modes.size() > 1; ++feed) {
    if (reports.remarks[feed].fairness == Fairness::kMemory)
      builder.sub_cluster(ids_[feed]).schedules_by(SchedulesBy::kMemory);
  }
  state_needs(builder, needs_, reports.is_complete());
  if (settings_.finish) settings_.finish(builder);
  return std::move(builder).build();
}

}  // namespace fedq::detail
