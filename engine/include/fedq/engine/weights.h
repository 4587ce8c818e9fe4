// Router weights: for every leaf, the chance with which each sub-cluster should get its next application.
// docs/weights.md has the formula. They rest on what each ResourceManager would do, so they need no solve.
// Time and memory are linear in queues × sub-clusters × resources.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>

#include "fedq/model/routing_rules.h"
#include "fedq/model/weights.h"

namespace fedq {

/// In each sub-cluster a leaf is weighed in the partition of its default label there, if the federation has
/// that. The idle nodes of shareable labels are room in the default partition.
Weights router_weights(const Federation& federation);

/// For children that do not exist yet. Each queue that creates children on submission gets the root's
/// weights, kept to the sub-clusters where it does so, is allowed and has what it needs. All other rows are
/// 0.
Weights weights_of_new_children(const Weights& weights);

/// What lies behind the weights of 0. Queues that agree in all of it share a rule.
RoutingRules routing_rules(const Federation& federation);

/// A sentence that says what keeps the leaf out of each sub-cluster that it cannot use.
std::string why_unroutable(const Federation& federation, QueueId leaf);

/// Follows a series of weights smoothly, so that load does not swing between sub-clusters.
///
/// Each step closes the part 1 − exp(−elapsed / time constant) of the gap, and never more than half. A weight
/// of 0 holds at once, and a sub-cluster that returns starts from the least weight. Queues and sub-clusters
/// are matched by name, so they may come and go.
class WeightDamper {
 public:
  using Seconds = std::chrono::duration<double>;
  static constexpr std::chrono::seconds kDefaultTimeConstant{30};

  /// With 0, every step goes all the way. Throws an `InputError` if the time is below 0.
  explicit WeightDamper(Seconds time_constant = kDefaultTimeConstant);

  /// `elapsed` is the time since the last step; the first step goes all the way. `health` is empty, or has a
  /// factor in (0, 1] for each of the target's sub-clusters, which holds in every partition.
  Weights step(const Weights& target, Seconds elapsed, std::span<const double> health = {});
  /// Makes the next step a first one.
  void reset() { last_.reset(); }

 private:
  Seconds time_constant_;
  std::optional<Weights> last_;
};

}  // namespace fedq
