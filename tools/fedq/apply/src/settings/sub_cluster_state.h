// One sub-cluster as a plan finds it, and what in it can move.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/yarn/apply.h"
#include "fedq/io/yarn/partition.h"

namespace fedq::yarn {

/// How far the scheduler lets siblings' percentages be from 100.
inline constexpr double kPercentTolerance = 0.05;

/// What a ResourceManager says, beside its scheduler's configuration.
struct SubClusterReading {
  /// The partition that was picked, or else the default one. The sub-cluster may lack it.
  std::string partition;
  /// From one reply.
  Schedulers schedulers;
  /// The ResourceManager's own settings, from /conf.
  Properties daemon;
};

/// Unless the sub-cluster `is_changeable`, it reads neither /conf nor the partitions beside one that is
/// picked. Throws a `ClusterError`.
SubClusterReading read_sub_cluster(const ApplyTarget& target, const std::optional<std::string>& partition,
                                   bool is_changeable);

/// One partition, with what the whole sub-cluster shares.
struct SubClusterState : Partition {
  /// Of the reading's `partition`. `stored` is empty if the configuration cannot be changed.
  SubClusterState(const SubClusterReading& reading, const Properties& stored);

  Properties properties;
  Properties daemon;
  Records records;
  /// By position. A unit is a topmost parent of auto-created queues. It moves with all that is below it.
  std::vector<bool> is_unit;
  std::vector<bool> is_inside_unit;
  /// Whether its capacities are absolute amounts. Percentages and weights tie all resources together.
  bool is_absolute = false;
  /// Why nothing in it can move.
  std::optional<std::string> frozen;
  /// Whether `take_allocation_file` has read a Fair Scheduler's baseline, with these two by position.
  bool has_allocation_file = false;
  std::vector<Amounts> promised_minima;
  std::vector<std::optional<double>> weights;

  /// The same sub-cluster in another partition, which it may lack. Its `frozen` is that partition's own.
  SubClusterState in_partition(const std::string& other_label) const;
  /// A leaf's limits hold in these too. A queue has the same position in all partitions.
  std::vector<const Partition*> other_partitions() const;
  /// Whether a partition's capacities are absolute amounts.
  bool has_amounts(const Partition& partition) const;
  /// Whether a queue's setting is `true`.
  bool is_on(std::size_t queue, std::string_view key) const;
  /// Whether the queue has the older kind of auto-created leaves, which follow `leaf-queue-template`.
  bool has_leaf_template(std::size_t queue) const;
  /// Whether fedq divides the queue's guarantee among its children.
  bool is_divided(std::size_t queue) const {
    return !children[queue].empty() && !is_unit[queue] && !is_inside_unit[queue];
  }
  /// Whether the scheduler scales the absolute amounts, as it does while nodes are away.
  bool is_scaled() const;
  /// A setting as it would be without fedq: empty if it is not set, and NaN if it is no number. With no
  /// queue, the scheduler's own.
  std::optional<double> original_number(const std::string& queue, const std::string& key) const;
  /// The running work that would lose its guarantee under these guarantees, or be preempted under these
  /// maxima, in the scheduler's units.
  std::vector<ApplyPlan::Preemptable> preemptable(std::span<const Amounts> guarantees,
                                                  std::span<const Amounts> maxima) const;

 private:
  /// Those that the sub-cluster has. The states of all its partitions share them.
  using Partitions = std::shared_ptr<const std::vector<Partition>>;

  static Partitions partitions_of(const SubClusterReading& reading, const Properties& stored);
  SubClusterState(const Partitions& partitions, const std::string& own_label, Properties stored,
                  Properties settings);

  Partitions partitions_;
};

}  // namespace fedq::yarn
