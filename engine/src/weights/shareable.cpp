#include "weights/shareable.h"

#include <algorithm>

#include "fedq/model/maxima_in_force.h"

namespace fedq::detail {
namespace {

std::optional<SubClusterId> shared_with(const Federation& top, SubClusterId sub_cluster,
                                        const Federation& partition) {
  const std::optional<SubClusterId> same = partition.find_sub_cluster(top.name(sub_cluster));
  return top.partition().empty() && same && partition.details(*same).shareable ? same : std::nullopt;
}

/// By queue and sub-cluster: what it holds, and what it waits for as far as the maxima let that start.
AmountMatrix taken_soon(const Federation& partition, ResourceId resource) {
  const AmountMatrix maxima = maxima_in_force(partition, resource);
  const Load& load = partition.load(resource);
  AmountMatrix taken = AmountMatrix::Zero(maxima.rows(), maxima.cols());
  for (int row = partition.queues().size() - 1; row > 0; --row) {
    if (partition.tree().is_leaf(QueueId{row})) taken.row(row) = load.used.row(row) + load.pending.row(row);
    taken.row(partition.tree().parents()[row]) += taken.row(row).min(maxima.row(row)).max(load.used.row(row));
  }
  return taken;
}

}  // namespace

std::vector<double> idle_shareable(const Federation& federation, ResourceId resource) {
  std::vector<double> idle;
  for (const Federation& partition : federation.partitions()) {
    const std::optional<ResourceId> same = partition.find_resource(federation.name(resource));
    AmountMatrix taken;
    for (const SubClusterId sub_cluster : federation.sub_clusters()) {
      const std::optional<SubClusterId> shared = shared_with(federation, sub_cluster, partition);
      if (!same || !shared) continue;
      if (taken.size() == 0) taken = taken_soon(partition, *same);
      idle.resize(federation.sub_clusters().size());
      idle[index(sub_cluster)] += static_cast<double>(
          std::max<Amount>(partition.capacity(*shared, *same) - taken(0, index(*shared)), 0));
    }
  }
  return idle;
}

bool shareable_nodes_have(const Federation& federation, SubClusterId sub_cluster, std::string_view resource) {
  return std::ranges::any_of(federation.partitions(), [&](const Federation& partition) {
    const std::optional<SubClusterId> shared = shared_with(federation, sub_cluster, partition);
    const auto same = shared ? partition.find_resource(resource) : std::nullopt;
    return same && partition.capacity(*shared, *same) > 0;
  });
}

ResourceSet shareable_resources(const Federation& federation, SubClusterId sub_cluster) {
  ResourceSet found = 0;
  for (const ResourceId resource : federation.resources()) {
    if (shareable_nodes_have(federation, sub_cluster, federation.name(resource))) found |= only(resource);
  }
  return found;
}

}  // namespace fedq::detail
