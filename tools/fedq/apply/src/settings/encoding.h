// From the guarantees that a sub-cluster should have to its settings, each queue in the mode that it has.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "settings/sub_cluster_state.h"

namespace fedq::yarn {

/// Vectors are by position.
struct Encoding {
  /// Each queue's `capacity`, as it is written and as it is read.
  std::vector<std::string> texts;
  CapacityValues values;
  /// What the scheduler will make of them.
  std::vector<Amounts> guarantees;
  /// The memory that went to queues which were to have next to none.
  Amount traces = 0;
  /// The same three for `maximum-capacity`. They are those in force until `encode_maxima` changes them.
  std::vector<std::string> max_texts;
  CapacityValues max_values;
  std::vector<Amounts> maxima;

  bool differs_from(const SubClusterState& state) const {
    return values != state.values || max_values != state.max_values || maxima != state.max_in_force;
  }
};

/// `wanted` is by position, and is not read inside units. A percentage or a weight follows memory. A queue
/// that is promised a guarantee keeps a trace of it, and one that is at its baseline has its original text.
Encoding encode(const SubClusterState& state, std::span<const Amounts> wanted);
/// The capacities as they are configured now.
Encoding encode_in_force(const SubClusterState& state);

/// Why a queue cannot go to the guarantee that was `wanted` for it in this encoding.
std::optional<std::string> why_hold(const SubClusterState& state, std::size_t queue, const Amounts& wanted,
                                    const Encoding& encoding);

/// What puts new capacities in force in one sub-cluster.
struct SubClusterChanges {
  /// The capacities and maxima that change, the limits that go with them, and the records of all. A setting
  /// that is back at its original is no longer recorded.
  std::vector<SettingChange> changes;
  /// By label.
  std::map<std::string, std::vector<std::string>> notes;
};

/// `encodings` are by label, and all other partitions stay as they are. The limits follow from all partitions
/// together. `state` is of any partition that the sub-cluster has, and `stored` is the configuration to
/// change.
SubClusterChanges changes_for(const SubClusterState& state, const std::map<std::string, Encoding>& encodings,
                              const Properties& stored);
/// Fills in a sub-cluster's part of a plan that changes only the state's partition.
void plan_changes(const SubClusterState& state, const Encoding& encoding, ApplyPlan::SubCluster& part);

/// Adds the `missing_promises` to a sub-cluster's part of a plan. Call it after all other changes are
/// planned.
void add_missing_promises(ApplyPlan::SubCluster& part);

}  // namespace fedq::yarn
