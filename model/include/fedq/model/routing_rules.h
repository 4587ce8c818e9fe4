// Why router weights are 0. A Router needs this when a queue's weights fail it: when they have expired, when
// the sub-clusters that they name are inactive, or when there are none.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "fedq/model/ids.h"

namespace fedq {

/// What speaks against sending a queue's applications to a sub-cluster. Each outweighs all lesser ones
/// together, so the smallest set of them marks the best last resort.
namespace hindrance {
enum : std::uint8_t {
  kDraining = 1,
  kLacksInferredNeed = 2,
  kNoNodes = 4,
  /// It may only make applications wait, and may open again soon.
  kClosed = 8,
  kMaxOfZero = 16,
  kNoSuchQueue = 32,
  kLacksStatedNeed = 64,
  kNotAllowed = 128,
};
}  // namespace hindrance
using Hindrances = std::uint8_t;

struct RoutingRule {
  /// These three go by name, since they hold while a sub-cluster or a resource is absent.
  std::optional<std::vector<std::string>> allowed;
  std::vector<std::string> needs;
  std::vector<std::string> inferred_needs;
  /// By sub-cluster.
  std::vector<Hindrances> hindrances;
  /// The custom resources that a sub-cluster has, and of which the queue's max there is 0.
  std::map<ResourceId, std::vector<SubClusterId>> denied;

  auto operator<=>(const RoutingRule&) const = default;
};

/// The queues that share a rule.
struct RuledQueues {
  /// Those that take applications. The root stands for the queues that fedq does not know.
  std::vector<QueueId> leaves;
  /// The rule is for the queues below these that fedq does not know.
  std::vector<QueueId> parents;
  /// The paths of queues that have an `allowed`, and that no sub-cluster has just now.
  std::vector<std::string> absent;
};

using RoutingRules = std::map<RoutingRule, RuledQueues>;

}  // namespace fedq
