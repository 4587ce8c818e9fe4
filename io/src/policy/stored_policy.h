// What the two formats of Hadoop's Router policies have in common.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/weights.h"

#include "policy/decimal_weights.h"

namespace fedq::policies {

inline constexpr std::string_view kAnyQueue = "*";

/// A queue that a submitted name may stand for.
struct NamedQueue {
  /// The queue whose weights the name gets. It is the root for an absent queue and for `*`.
  QueueId queue;
  const RoutingRule* rule;
};

/// What the Router stores under one name.
struct Policy {
  std::string name;
  std::vector<NamedQueue> queues;
  const KeptPolicy* kept;
  /// Set if a placement rule may move the name's applications to any queue. It then gets these weights, and
  /// `queues` only say where it is not allowed.
  std::optional<NamedQueue> any;
};

/// Each leaf by its path, and by its short name if no other queue has that. One with an `allowed` also has
/// every other name that a scheduler takes for it. Then `default`, if `*` will not do for it or a
/// placement rule may move it, and `*`.
std::vector<Policy> list(const Federation& federation, const RoutingRules& rules, const KeptPolicies& kept);

/// The sub-clusters that `*` leaves out, since they would create a child of a queue that is not allowed
/// there.
std::set<SubClusterId> barred_to_any_queue(const Federation& federation, const RoutingRules& rules);

struct PolicyEntries {
  Entries router;
  Entries amrm;
};

/// Neither list gives weight to a sub-cluster that the policy's queues are not allowed in.
PolicyEntries entries_of(const Weights& weights, const RoutingRules& rules, const Policy& policy, Sum sum);

}  // namespace fedq::policies
