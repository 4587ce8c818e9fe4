// The size of each partition. The tree of Hadoop 2's Capacity Scheduler has only percentages, and later ones
// give no size to a label on which the root has no capacity, though its nodes may be lent.
//
// The totals of /ws/v1/cluster/metrics are available + allocated, and what is available of every resource
// drops to 0 once memory is full. So they count only while something is available. Otherwise the size is that
// of the whole cluster if no node has a label, or else the sum over /ws/v1/cluster/nodes, which is a large
// reply. Where that was not saved, sizes are inferred.
#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "fedq/io/yarn/source.h"

#include "yarn/replies/inferred_sizes.h"
#include "yarn/replies/node_labels.h"
#include "yarn/replies/scheduler_reply.h"

namespace fedq::yarn {

inline constexpr std::string_view kAddNodes = "the reply of /ws/v1/cluster/nodes has it, so add that";

/// Empty where the tree does not tell.
std::optional<Amounts> size_in_tree(const SchedulerReply& tree, std::string_view label);

/// Asks for each reply at most once, and only when it needs it.
class PartitionSizes {
 public:
  PartitionSizes(Source& source, const SchedulerReply& tree, std::stop_token stop)
      : source_(source), tree_(tree), stop_(std::move(stop)) {}

  /// Throws an `InputError` if saved replies do not allow even an estimate.
  PartitionSize of_default_partition();
  /// Empty in that case.
  std::optional<PartitionSize> of_label(const std::string& label, const NodeLabels& labels);
  /// That of all nodes, if a reply that was needed has told it. Otherwise 0.
  Amount cluster_memory() const { return totals_ && totals_->cluster ? (*totals_->cluster)[kMemory] : 0; }
  /// The same, but it reads the cluster's metrics for it.
  Amount read_cluster_memory();

 private:
  /// What /ws/v1/cluster/metrics says.
  struct Totals {
    /// Of the default partition.
    Amount memory = 0;
    Amount vcores = 0;
    bool are_vcores_exact = false;
    std::optional<Amounts> cluster;
  };

  const Totals& totals();
  Amounts sum_of_nodes(const std::string& label);
  std::optional<PartitionSize> inferred(const std::string& label, const NodeLabels& labels);

  Source& source_;
  const SchedulerReply& tree_;
  std::stop_token stop_;
  std::optional<Totals> totals_;
  std::optional<std::map<std::string, Amounts>> node_sums_;
};

}  // namespace fedq::yarn
