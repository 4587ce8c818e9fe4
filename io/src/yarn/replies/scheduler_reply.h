// The fields of /ws/v1/cluster/scheduler that fedq uses, as they were sent.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fedq/io/yarn/scheduler.h"
#include "fedq/io/yarn/source.h"

namespace fedq::yarn {

/// What a queue has in one partition. An `Amounts` is empty if it was not sent, and may be short.
struct PartitionFields {
  std::string_view name;
  std::optional<double> capacity;
  std::optional<double> max_capacity;
  std::optional<double> absolute_capacity;
  std::optional<double> absolute_max_capacity;
  std::optional<double> absolute_used_capacity;
  std::optional<double> weight;
  Amounts configured_min;
  Amounts configured_max;
  Amounts effective_min;
  Amounts effective_max;
  Amounts used;
  Amounts reserved;
  Amounts pending;
  Amounts am_limit;
  Amounts am_used;
  Amounts demand;
  Amounts steady_share;
  Amounts instantaneous_share;
  Amounts cluster;
  /// Its capacity vector, which Hadoop 3.4 and later send: resource names, and values such as `2.0w`.
  std::vector<std::pair<std::string_view, std::string_view>> shares;

  bool has_shares_apart() const {
    return std::ranges::any_of(shares, [&](const auto& share) { return share.second != shares[0].second; });
  }
};

/// Null if there is none.
inline const PartitionFields* entry_for(const std::vector<PartitionFields>& entries, std::string_view label) {
  const auto found = std::ranges::find(entries, label, &PartitionFields::name);
  return found == entries.end() ? nullptr : &*found;
}

/// One user of a Capacity Scheduler leaf.
struct UserFields {
  double weight = 1;
  /// `isActive`: an application of the user's has started, and asks for more.
  bool asks = true;
  /// By label.
  std::map<std::string_view, Amounts> used;
  Amounts limit;
};

struct QueueFields {
  std::size_t parent = 0;
  std::string_view name;
  std::string_view mode;
  std::string_view policy;
  std::string_view ordering;
  std::optional<std::int64_t> priority;
  bool preemptable = true;
  std::optional<double> user_limit_factor;
  std::vector<UserFields> users;
  /// It lists capacities or usage by partition, as every Capacity Scheduler's queue does since Hadoop 2.8.
  bool has_partitions = false;
  bool absolute = false;
  bool dynamic = false;
  bool auto_create = false;
  /// These two are about the older kind of auto-creation, which follows `leaf-queue-template`.
  bool creates_legacy_children = false;
  bool is_legacy_child = false;
  bool has_labelled_capacity = false;
  std::string_view state;
  /// Of a leaf, in all partitions. The next two are the default partition's.
  std::optional<std::int64_t> all_containers;
  std::optional<std::int64_t> used_containers;
  std::optional<std::int64_t> pending_containers;
  std::optional<std::int64_t> applications;
  std::optional<std::int64_t> active_applications;
  std::optional<std::int64_t> pending_applications;
  std::optional<std::int64_t> max_applications;
  std::optional<std::int64_t> max_applications_per_user;
  std::optional<std::int64_t> max_runnable;
  /// What its templates set for the leaves that it creates, by key.
  std::map<std::string_view, std::string_view> child_settings;
  /// Those that it may use.
  std::vector<std::string_view> labels;
  std::string_view default_label;
  /// What the queue states directly, which is about the default partition.
  PartitionFields own;
  /// An entry for each partition that it lists.
  std::vector<PartitionFields> capacities;
  std::vector<PartitionFields> usages;
};

/// Its views point into the reply.
struct SchedulerReply {
  std::string_view type;
  std::vector<ResourceType> resources{{"memory-mb", "Mi"}, {"vcores", ""}};
  /// Those for which any queue has an entry.
  std::set<std::string_view> labels;
  /// Parents first. Never empty.
  std::vector<QueueFields> queues;
};

/// Whether the reply shows that the scheduler looks at more than memory.
bool weighs_all_resources(const SchedulerReply& tree);

/// Throws a `ClusterError` if it is malformed or has a queue where none is expected, and an `InputError` if
/// it is of Hadoop 2.7 or older.
SchedulerReply parse_scheduler_reply(Reply& reply);

}  // namespace fedq::yarn
