// The schedulers' own rules for one resource: user limits, priorities and local weights.
//
// A user limit depends on load, and a feed may change any of the three at any poll. So they are resolved at
// every solve, and never kept with the quotas.
// Complexity: one pass over the cells for each rule that some cell states, and otherwise linear in queues.
#pragma once

#include <cstdint>
#include <vector>

#include "fedq/model/federation.h"
#include "fedq/model/matrices.h"

#include "quota/capacities.h"

namespace fedq::detail {

/// Rows and vectors are by queue. The vectors are global.
template <typename N>
struct SchedulerRules {
  /// The max, cut to the user limit.
  std::vector<Amount> ceiling;
  std::vector<std::int32_t> priority;
  /// That of `Capacities`, unless the sub-clusters' own weights decide.
  std::vector<typename N::Real> weight;
  /// Whether they do. The queue and its siblings are then levelled by total ÷ weight.
  std::vector<std::uint8_t> from_zero;
  /// Whether a child states a weight there. Empty if no cell states one.
  CellMatrix<bool> has_weighted_child;
};

template <typename N>
SchedulerRules<N> resolve_scheduler_rules(const Federation& federation, ResourceId resource,
                                          const Capacities<N>& capacities);

/// `most`, cut to the greater of `used` and ⌊factor × guarantee⌋ if there is a guarantee. The factor counts
/// as the decimal that it prints as. `whole` is the largest amount from which the guarantee may have been
/// left over by a subtraction, or else the guarantee: its error is in proportion to that.
template <typename N>
Amount cut_to_user_limit(Amount most, double factor, typename N::Real guarantee, typename N::Real whole,
                         Amount used);

}  // namespace fedq::detail
