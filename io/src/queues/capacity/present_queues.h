// What the scenario says of a sub-cluster's queues before the file replaces them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/model/federation.h"

#include "queues/capacity/configured_tree.h"

namespace fedq::queues::capacity_scheduler {

class PresentQueues {
 public:
  PresentQueues(const Federation& partition, SubClusterId sub_cluster);

  const std::string& label() const { return partition_.partition(); }
  bool is_shareable() const { return partition_.details(sub_cluster_).shareable; }
  /// Of each resource of the partition.
  const Sizes& capacity() const { return capacity_; }
  /// Whether it has a resource with which the default calculator does not start.
  bool has_custom_resources() const;
  bool is_known_to_weigh_all_resources() const;
  /// False if it has leaves and none is preemptable, as when the ResourceManager has preemption off.
  bool preempts() const { return preempts_; }

  /// The defaults if it is not here.
  CellSettings settings(std::string_view path) const;
  /// Where a snapshot has stated what a queue holds on a shareable label as its max.
  Sizes max_raised_by_lending(std::string_view path) const;

  /// Adds those that the tree does not name, and would create on demand.
  void add_created_to(ConfiguredTree& tree, CappedWarnings& warnings) const;

 private:
  std::optional<QueueId> find(std::string_view path) const;
  std::vector<QueueId> children(QueueId queue) const;
  bool has_load(QueueId queue) const;
  /// Empty if it states none.
  std::optional<bool> has_guarantee(QueueId queue) const;
  std::vector<QueueId> candidates(const ConfiguredTree& tree, const Queue& parent) const;
  void add_children(ConfiguredTree& tree, std::size_t parent, int levels, CappedWarnings& warnings) const;
  void activate(ConfiguredTree& tree, std::size_t parent) const;

  const Federation& partition_;
  SubClusterId sub_cluster_;
  Sizes capacity_;
  bool preempts_ = false;
};

}  // namespace fedq::queues::capacity_scheduler
