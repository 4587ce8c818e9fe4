#include "fedq/runtime/what_ifs.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/engine/capacity.h"
#include "fedq/engine/what_if.h"
#include "fedq/model/federation_builder.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"
#include "fedq/model/unlabelled.h"

namespace fedq::runtime {
namespace {

/// The leaf cells of these sub-clusters that state a user limit and no users. A snapshot leaves out a count
/// of 1, and is known by its containers.
std::vector<Cell> cells_of_unknown_users(const Federation& partition,
                                         std::span<const SubClusterQueues> files) {
  std::vector<Cell> cells;
  for (const SubClusterQueues& given : files) {
    const std::optional<SubClusterId> sub_cluster = partition.find_sub_cluster(given.sub_cluster);
    if (!sub_cluster) continue;
    for (const QueueId queue : partition.queues()) {
      const CellSettings& settings = partition.settings(queue, *sub_cluster);
      const bool is_known = settings.users || partition.containers(queue, *sub_cluster) != Containers();
      if (partition.tree().is_leaf(queue) && settings.user_limit && !is_known)
        cells.push_back({queue, *sub_cluster});
    }
  }
  return cells;
}

/// Those of them that the limit holds below both their want and their max.
std::vector<Cell> cells_held_to_one_user(const Federation& partition,
                                         std::span<const SubClusterQueues> files) {
  std::vector<Cell> open = cells_of_unknown_users(partition, files);
  std::vector<Cell> held;
  for (const ResourceId resource : partition.resources()) {
    if (open.empty()) break;
    const LocalCapacity capacity = local_capacity(partition, resource);
    const bool is_memory = partition.name(resource) == kMemoryResource;
    std::erase_if(open, [&](const Cell& cell) {
      const auto [queue, sub_cluster] = cell;
      const bool counts = is_memory || (partition.fairness() != Fairness::kMemory &&
                                        partition.details(sub_cluster).schedules_by == SchedulesBy::kAll);
      const Amount used = partition.used(queue, sub_cluster, resource);
      const Amount reach = std::min(used + partition.pending(queue, sub_cluster, resource),
                                    capacity.max(index(queue), index(sub_cluster)));
      const double guarantee = capacity.guaranteed(index(queue), index(sub_cluster));
      const double limit = guarantee * partition.settings(queue, sub_cluster).user_limit.value_or(0);
      const bool binds = counts && guarantee > 0 && reach > used && static_cast<double>(reach) > limit + 0.5;
      if (binds) held.push_back(cell);
      return binds;
    });
  }
  return held;
}

/// Says it once, in the picked partition or else in the first where it holds.
Federation with_assumed_user_noted(const Federation& federation, const WhatIfFiles& files) {
  std::vector<const Federation*> partitions{&federation};
  for (const Federation& other : federation.partitions()) partitions.push_back(&other);
  for (const Federation* const partition : partitions) {
    if (files.partition && partition->partition() != *files.partition) continue;
    const std::vector<Cell> held = cells_held_to_one_user(*partition, files.queues);
    if (held.empty()) continue;
    FederationBuilder builder(*partition);
    builder.warn(fmt::format(
        "user-limit-factor holds back {} in {}{}; one user is assumed, since the scenario states no "
        "\"users\"",
        printable(partition->path(held.front().queue)), printable(partition->name(held.front().sub_cluster)),
        held.size() > 1 ? fmt::format(" and {} more", held.size() - 1) : ""));
    return with_partition(federation, std::move(builder).build());
  }
  return federation;
}

/// As the scenario reader counts them: the queues of all partitions add up.
Dimensions dimensions_of_all_partitions(const Federation& federation) {
  Dimensions all{federation.queues().size(), federation.sub_clusters().size(), federation.resources().size()};
  for (const Federation& other : federation.partitions()) {
    all = {all.queues + other.queues().size(), std::max(all.sub_clusters, other.sub_clusters().size()),
           std::max(all.resources, other.resources().size())};
  }
  return all;
}

}  // namespace

Federation apply_what_ifs(const ScenarioDraft& scenario, const WhatIfFiles& files,
                          std::span<const std::string> lost, const ReadProgress& progress) {
  Federation federation = with_what_ifs(scenario, files, progress);
  if (!files.queues.empty())
    federation = with_assumed_user_noted(with_former_guarantees(federation, scenario.federation), files);
  if (lost.empty()) return federation;
  if (!progress) return without(federation, lost);
  const Dimensions dimensions = dimensions_of_all_partitions(federation);
  progress(dimensions);
  return without(federation, lost, [&] { progress(dimensions); });
}

}  // namespace fedq::runtime
