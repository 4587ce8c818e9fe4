#include "identity/fleet.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/model/messages.h"

namespace fedq::runtime {

Fleet::Fleet(std::span<const yarn::SubClusterSource> sources, const Config& config) {
  members_.reserve(sources.size());
  for (const auto& [id, source] : sources) {
    std::optional<Config::SubCluster> live;
    if (members_.size() < config.sub_clusters.size()) live = config.sub_clusters[members_.size()];
    members_.push_back(std::make_shared<Member>(id, source, std::move(live)));
  }
  if (config.router) router_ = std::make_unique<RouterWatch>(*config.router, for_checks(config.connection));
}

std::vector<yarn::SubClusterSource> Fleet::sources() const {
  std::vector<yarn::SubClusterSource> sources;
  sources.reserve(members_.size());
  for (const std::shared_ptr<Member>& member : members_) sources.push_back({member->id(), member});
  return sources;
}

bool Fleet::has(const std::string& id) const {
  return std::ranges::any_of(members_, [&](const auto& member) { return member->id() == id; });
}

std::optional<std::string> Fleet::describe_swap(const std::string& id, const Sighting& seen,
                                                const yarn::RouterRoster* roster) const {
  const std::string& own_name = seen.names.cluster_id;
  const std::optional<std::string> name = roster != nullptr ? name_in(*roster, seen) : std::nullopt;
  if (name && rm_id_in(*roster, id) != seen.rm_id) {
    // Where the Router has not reached this sub-cluster, the other may have started in the same millisecond.
    if (rm_id_in(*roster, id) || (has(*name) && own_name != id)) {
      return fmt::format(
          "its ResourceManager is the one that the Router calls {}; correct its id or its URLs",
          in_quotes(*name));
    }
  }
  if (own_name == id || !has(own_name)) return std::nullopt;
  // A cloned config gives one name to several ResourceManagers, and then the name shows nothing.
  const auto bears_it_too = [&](const std::shared_ptr<Member>& other) {
    const std::optional<Sighting> theirs = other->id() == own_name ? other->sighting() : std::nullopt;
    if (!theirs || theirs->names.cluster_id != own_name || !seen.rm_id) return false;
    return theirs->is_active ? theirs->rm_id != seen.rm_id : theirs->names.ha_group != seen.names.ha_group;
  };
  if (std::ranges::any_of(members_, bears_it_too)) return std::nullopt;
  return fmt::format(
      "its ResourceManager calls itself {} (yarn.resourcemanager.cluster-id), which is another sub-cluster's "
      "id; correct its id or its URLs",
      in_quotes(own_name));
}

std::optional<std::string> name_in(const yarn::RouterRoster& roster, const Sighting& seen) {
  const auto found = std::ranges::find(roster, seen.rm_id, &yarn::RouterRoster::value_type::second);
  return seen.rm_id && found != roster.end() ? std::optional(found->first) : std::nullopt;
}

std::optional<std::int64_t> rm_id_in(const yarn::RouterRoster& roster, const std::string& id) {
  const auto found = roster.find(id);
  return found == roster.end() ? std::nullopt : found->second;
}

}  // namespace fedq::runtime
