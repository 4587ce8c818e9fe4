// The limits that the Capacity Scheduler derives from a leaf's guarantee g, in each partition:
//
//   one user's resources     max(g, minimum allocation) × factor, or the max if factor is -1 or g is nothing
//   one user's masters       g × masters × factor × the user's part, and no more than the queue's
//   the queue's masters      g × masters with a label; without one, masters × what the queue could take now
//   the queue's applications maximum-applications × the largest of its absolute capacities
//   one user's applications  the queue's × minimum-user-limit-percent × factor, and no more than the queue's
//
// where factor is `user-limit-factor`, which all partitions share, and masters is
// `maximum-am-resource-percent`. While a leaf is below its baseline, its settings are raised as far as keeps
// every one of these, in every resource and partition, at or below what the baseline gave.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "settings/sub_cluster_state.h"

namespace fedq::yarn {

/// By queue and key.
using Settings = std::map<std::pair<std::string, std::string>, std::string>;

struct Limits {
  /// The limits that fedq raises. All other limits keep the operator's values.
  Settings raised;
  /// By the label of each partition whose values or factor change: the leaves in which one user can hold
  /// markedly less than under the baseline.
  std::map<std::string, std::vector<std::string>> tightened;
};

/// The smallest container.
Amounts minimum_allocation(const SubClusterState& state);

/// `values` are by label. All other partitions of the state's sub-cluster stay as they are.
Limits limits_with(const SubClusterState& state, const std::map<std::string, CapacityValues>& values);

/// Why no settings could keep a queue's limits, if it had this guarantee.
std::optional<std::string> why_limits_break(const SubClusterState& state, std::size_t queue,
                                            const Amounts& guarantee);

}  // namespace fedq::yarn
