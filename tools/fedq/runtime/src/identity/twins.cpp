#include "identity/twins.h"

#include <filesystem>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "fedq/io/yarn/live.h"
#include "fedq/model/messages.h"

namespace fedq::runtime {
namespace {

bool have_same_rm_id(const Sighting& ours, const Sighting& theirs) {
  return ours.rm_id && ours.rm_id == theirs.rm_id;
}

bool have_same_ha_group(const Sighting& ours, const Sighting& theirs) {
  // Cloned configs give separate pairs the same addresses. One that lists both its own is no half of a pair.
  const bool may_be_half = ours.urls.size() < 2 || theirs.urls.size() < 2;
  return (may_be_half && !ours.names.ha_group.empty() && ours.names.ha_group == theirs.names.ha_group) ||
         ours.urls.contains(theirs.redirect) || theirs.urls.contains(ours.redirect);
}

struct TreeFile {
  std::string owner;
  std::string origin;
  std::size_t digest = 0;
};

/// An origin is the path, unless that was too long or too odd for a message.
bool is_same_file(const TreeFile& left, const TreeFile& right) {
  std::error_code ignored;
  return left.digest == right.digest &&
         (left.origin == right.origin || std::filesystem::equivalent(left.origin, right.origin, ignored));
}

[[noreturn]] void refuse_twins(const std::string& first, const std::string& second,
                               const std::string& shared) {
  throw InputError(fmt::format("the sub-clusters {} and {} are the same ResourceManager: both have {}",
                               in_quotes(first), in_quotes(second), printable(shared)));
}

}  // namespace

bool may_be_twins(const Sighting& ours, const Sighting& theirs) {
  const std::string& our_name = ours.names.cluster_id;
  const std::string& their_name = theirs.names.cluster_id;
  if (!our_name.empty() && !their_name.empty() && our_name != their_name) return false;
  return have_same_rm_id(ours, theirs) || have_same_ha_group(ours, theirs) ||
         (ours.is_late && ours.rm_id && theirs.rm_id);
}

Kinship compare_members(const Member& one, const Sighting& ours, const Member& other, const Sighting& theirs,
                        const std::stop_token& stop) {
  const Kinship suspected = have_same_rm_id(ours, theirs)      ? Kinship::kSameRm
                            : have_same_ha_group(ours, theirs) ? Kinship::kSameHaGroup
                                                               : Kinship::kUnknown;
  if (!ours.is_active || !theirs.is_active) return suspected;
  // A mere chance is not worth waiting for one that hangs. It is compared when it answers again.
  if (suspected == Kinship::kUnknown && !other.is_answering()) return suspected;
  try {
    const auto left = one.open_another();
    const auto right = other.open_another();
    const std::optional<std::int64_t> their_id = yarn::parse_rm_id(right->begin_poll(stop));
    // Two that are active at once are no HA pair. One that has restarted can no longer clear itself.
    if (yarn::parse_rm_id(left->begin_poll(stop)) != their_id)
      return suspected == Kinship::kSameRm ? suspected : Kinship::kDistinct;
    return yarn::is_same_rm(*left, *right, stop) ? Kinship::kSameRm : Kinship::kDistinct;
  } catch (const Error&) {
    if (stop.stop_requested()) throw;
    return suspected;
  }
}

std::string describe_twin(Kinship kinship, const std::string& other) {
  if (kinship == Kinship::kSameHaGroup) {
    return fmt::format(
        "it and {} are the ResourceManagers of one HA pair; list the URLs of both under one id",
        in_quotes(other));
  }
  return fmt::format("it is the same ResourceManager as {}, which would count twice; name it once",
                     in_quotes(other));
}

void refuse_shared_urls(std::span<const Config::SubCluster> live) {
  std::map<std::string, std::string> owners;
  for (const Config::SubCluster& entry : live) {
    for (const std::string& url : entry.urls) {
      const auto& [plain, owner] = *owners.emplace(yarn::canonical_url(url), entry.id).first;
      if (owner != entry.id) refuse_twins(owner, entry.id, plain);
    }
  }
}

void refuse_shared_files(std::span<const yarn::SubClusterSource> saved) {
  std::vector<TreeFile> trees;
  for (const auto& [id, source] : saved) {
    if (saved.size() < 2 || !source->has(yarn::Topic::kScheduler)) continue;
    const yarn::Reply reply = source->get(yarn::Topic::kScheduler, "", {});
    TreeFile tree{id, reply.origin, std::hash<std::string>()(reply.body)};
    for (const TreeFile& known : trees) {
      if (is_same_file(known, tree)) refuse_twins(known.owner, id, known.origin);
    }
    trees.push_back(std::move(tree));
  }
}

}  // namespace fedq::runtime
