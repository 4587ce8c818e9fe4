// What /ws/v1/cluster/scheduler says about each partition, in the ResourceManager's own units.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fedq/io/yarn/source.h"
#include "fedq/model/federation.h"

namespace fedq::yarn {

inline constexpr std::size_t kMemory = 0;
inline constexpr std::size_t kVcores = 1;
inline constexpr std::size_t kFirstCustom = 2;

/// By position: memory, vcores, then the custom resources of one ResourceManager.
using Amounts = std::vector<Amount>;

struct ResourceType {
  std::string name;
  /// Such as `Mi`; empty for a count.
  std::string unit;

  bool operator==(const ResourceType&) const = default;
};

enum class SchedulerKind : std::uint8_t { kCapacity, kFair };

/// How a Capacity Scheduler queue's capacity is configured. `kMixed` is a vector of several kinds.
enum class QueueMode : std::uint8_t { kPercentage, kAbsolute, kWeight, kMixed };

/// One resource of a capacity vector: a percentage, an amount or a weight.
struct VectorEntry {
  QueueMode mode = QueueMode::kAbsolute;
  double value = 0;
};

/// What the operator wrote for one partition, as far as the reply tells.
struct Configured {
  QueueMode mode = QueueMode::kPercentage;
  /// Of the parent, from 0 to 100.
  double percent = 0;
  double max_percent = 100;
  std::optional<double> weight;
  /// The absolute resources, or the Fair Scheduler's `minResources` and `maxResources`.
  Amounts min;
  Amounts max;
  /// By resource, in the mode `kMixed`.
  std::vector<VectorEntry> entries;
  /// False if the partition's label is not among its `accessible-node-labels`, or it has no setting for it.
  bool may_use_partition = true;
};

/// The Capacity Scheduler's `maximum-applications`, where it is not set.
inline constexpr std::int64_t kStockSystemLimit = 10'000;

/// The only `ordering-policy` of a parent under which its children's priorities count.
inline constexpr std::string_view kPriorityOrdering = "priority-utilization";

struct Applications {
  std::int64_t accepted = 0;
  /// Those that no limit on parallel applications holds back.
  std::int64_t runnable = 0;
  /// Of a leaf: those that have not started, for whatever reason.
  std::int64_t waiting = 0;
  /// How far the queue's own limit on parallel applications is exceeded.
  std::int64_t held_back = 0;
};

/// When a queue takes an application. Its ancestors have their say too.
struct Admission {
  bool is_stopped = false;
  /// At this many a new one is rejected: `maximum-applications`.
  std::optional<std::int64_t> most_accepted;
  /// At this many a new one does not start: `max-parallel-apps`, or the Fair Scheduler's `maxRunningApps`.
  std::optional<std::int64_t> most_runnable;
  /// A child that it would create on demand would take none.
  bool creates_closed_children = false;
  /// Of a leaf.
  Applications applications;
  /// Of a leaf: an application waits, and the limit on masters leaves no room for it.
  bool is_at_am_limit = false;
};

/// In multiples of a Capacity Scheduler leaf's guarantee.
struct UserLimit {
  /// `user-limit-factor`.
  double of_one = 1;
  /// What the present users may hold together.
  double of_all = 1;
  /// The users who ask for more than they hold.
  std::int64_t askers = 0;
  /// How many times as high `apply` has set the factor. The multiples above are then the promised ones.
  double raise = 1;
};

/// How a queue borrows, and whether it has to give back.
struct Sharing {
  /// 0 unless its parent orders its children by priority.
  std::int32_t priority = 0;
  bool preemptable = true;
  std::optional<UserLimit> user_limit;
  /// The limit per unit of `user-limit-factor`. A leaf without a limit has it too.
  UserLimit users;
  /// The rest is the Fair Scheduler's. Its policy is DRF, and not one that divides memory alone.
  bool divides_all_resources = false;
  Amounts steady_share;
  Amounts instantaneous_share;
  /// No reply states it. The feed infers it from the shares.
  std::optional<double> weight;
};

/// Every `Amounts` has one entry per resource of its `Scheduler`.
struct SchedulerQueue {
  std::string path;
  /// A position in `Scheduler::queues`. The root is its own parent.
  std::size_t parent = 0;
  bool has_children = false;
  /// The scheduler created it, so it is not in the configuration.
  bool dynamic = false;
  /// The scheduler creates its children on demand.
  bool auto_create = false;
  Configured configured;
  /// Of a Capacity Scheduler leaf.
  std::int64_t max_applications = 0;
  Admission admission;
  Sharing sharing;
  /// What `fedq apply` has left under `kPromiseKey`, if anything.
  std::string promise;
  /// The partition in which its applications run unless they name one. Of a parent: those of the children
  /// that it would create.
  std::string default_label;

  /// Both are 0 if it may not use the partition's label.
  Amounts guaranteed;
  Amounts max;
  /// Without reservations. These two are not clamped at 0.
  Amounts used;
  Amounts pending;
  /// A count is 0 where the reply does not tell it, as it often does not for a label.
  Containers containers;
  /// False where `pending` is only a lower bound: the Fair Scheduler caps it at the max, or leaves it out.
  bool pending_is_exact = true;
};

/// One partition. All of one reply have the same resources, and the same queues in the same order.
struct Scheduler {
  /// Its label. The default partition's is empty.
  std::string partition;
  /// Whether its label is non-exclusive. Empty if no reply tells.
  std::optional<bool> is_shareable;
  SchedulerKind kind = SchedulerKind::kCapacity;
  std::vector<ResourceType> resources;
  /// The named partitions.
  std::vector<std::string> partitions;
  std::vector<std::string> partitions_with_nodes;
  std::map<std::string, std::vector<std::string>> partition_resources;
  /// Without the partition that was asked for, there is no capacity and only the root.
  bool has_partition = true;
  Amounts capacity;
  /// Whether the reply shows that the scheduler looks at more than memory.
  bool weighs_all_resources = false;
  /// Each queue's guarantee is one fraction of all resources.
  bool is_tied = false;
  /// A Fair Scheduler in which no parent has the policy `drf`.
  bool ranks_by_memory = false;
  /// Hadoop 2.10 and 3.1 follow priorities, but leave them out of the reply.
  bool states_priorities = false;
  /// The root states its `mode`, as only the Capacity Scheduler of Hadoop 3.4 and later does.
  bool is_3_4_or_later = false;
  /// Some leaf's application limit is its capacity's part of `kStockSystemLimit`.
  bool has_stock_limit = false;
  /// The root is first, and a parent comes before its children.
  std::vector<SchedulerQueue> queues;
  std::unordered_map<std::string, std::size_t> positions;
  /// What the replies leave in doubt.
  std::vector<std::string> warnings;

  const SchedulerQueue* find(const std::string& path) const {
    const auto found = positions.find(path);
    return found == positions.end() ? nullptr : &queues[found->second];
  }
};

/// By label. It always has the default partition.
using Schedulers = std::map<std::string, Scheduler>;

/// Reads and parses the tree once, for every label that the ResourceManager names. A label whose size saved
/// replies do not tell is left out, and the default partition has a warning.
///
/// Also asks for the node labels if there are any, and for the cluster's metrics or nodes if no other reply
/// states a size. The tree does not name a label that no queue has used or has capacity on. That there is one
/// shows in `cluster_memory`, which is that of all nodes.
///
/// Throws an `InputError` if the replies are sound but do not say enough, or are of too old a Hadoop.
Schedulers read_schedulers(Source& source, const std::stop_token& stop, Amount cluster_memory = 0);
/// The same for one partition, whose size must be known.
Scheduler read_scheduler(Source& source, std::string_view partition, const std::stop_token& stop);

}  // namespace fedq::yarn
