// A change to a federation, by name rather than by id, so that it stays meaningful as the federation changes.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fedq/model/federation.h"

namespace fedq {

/// By resource name. An amount that is left out is 0, and a quota that is left out is not stated.
using AmountMap = std::map<std::string, Amount, std::less<>>;
using QuotaMap = std::map<std::string, Quota, std::less<>>;
/// In a `QuotaMap`: the name for a percentage of each resource that the map does not name.
inline constexpr const char* kEveryResource = "";

/// Each field that is set replaces the old value whole. The queue and its ancestors are added if need be.
struct CellChange {
  /// Such as `root.ml.train`.
  std::string queue;
  std::optional<QuotaMap> guaranteed;
  std::optional<QuotaMap> max;
  /// The Fair Scheduler's min share.
  std::optional<AmountMap> min;
  /// In these two, a resource that is left out has its baseline in force.
  std::optional<AmountMap> applied;
  std::optional<AmountMap> applied_max;
  /// These three count where the queue is a leaf.
  std::optional<AmountMap> used;
  std::optional<AmountMap> pending;
  std::optional<Containers> containers;
  /// One for each of `CellSettings`.
  std::optional<bool> frozen;
  std::optional<bool> auto_create;
  std::optional<bool> closed;
  std::optional<bool> preemptable;
  std::optional<bool> at_am_limit;
  std::optional<bool> at_application_limit;
  std::optional<bool> unlabelled;
  std::optional<std::int32_t> priority;
  /// An empty inner value takes the statement back.
  std::optional<std::optional<double>> user_limit;
  std::optional<std::optional<double>> applied_user_limit;
  std::optional<std::optional<double>> weight;
  std::optional<std::optional<double>> users;
  std::optional<std::optional<SchedulesBy>> steady_share;
  std::optional<std::optional<std::string>> default_label;

  bool operator==(const CellChange&) const = default;
};

/// The sub-cluster is added if need be.
struct SubClusterChange {
  std::string id;
  /// Its queues are all in `cells`: those that it had before are forgotten.
  bool whole = false;
  std::optional<AmountMap> capacity;
  /// One for each of `SubClusterSettings`.
  std::optional<bool> frozen;
  std::optional<bool> draining;
  std::optional<bool> tied;
  std::optional<SchedulesBy> schedules_by;
  std::optional<SchedulesBy> ranks_by;
  std::optional<bool> shareable;
  std::optional<bool> placement_rules;
  std::optional<bool> amounts_first;
  /// These two are of its root queue.
  std::optional<bool> auto_create;
  std::optional<bool> closed;
  /// Each goes with all that is below it, before `cells` are applied. One that is not there is ignored.
  std::vector<std::string> removed_queues;
  std::vector<CellChange> cells;

  bool operator==(const SubClusterChange&) const = default;
  bool empty() const { return cells.empty() && changes_only_load_fields(); }
  /// Whether it sets nothing but `used`, `pending` and `containers`.
  bool changes_only_load_fields() const;
};

struct Delta {
  /// These go first, from every partition. One that is not there is ignored.
  std::vector<std::string> removed_sub_clusters;
  std::vector<SubClusterChange> sub_clusters;
  /// The label of the partition that `sub_clusters` change, which must exist. The top level's if empty.
  std::optional<std::string> partition;
};

/// The federation after the delta; `federation` itself never changes. Throws an `InputError` if the delta
/// breaks a rule or a limit. If only the load of known leaves and the settings of known cells change, ids
/// stay as they are and everything else is shared, not rebuilt.
Federation apply_delta(const Federation& federation, const Delta& delta);

/// Applies a delta to a federation that has nothing yet.
Federation make_federation(const Delta& delta);

class FederationBuilder;
/// States a change on a builder. If it throws, the builder may have a part of the change.
void apply_change(FederationBuilder& builder, const SubClusterChange& change);

}  // namespace fedq
