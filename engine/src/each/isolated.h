// What each ResourceManager gives when it acts alone: the Guarantee and Borrow rounds in one sub-cluster, on
// its local guarantees, maxima and rules. Every limit there is a queue's own, so the rounds need no flow.
// Complexity: a few passes over the cells that want something, for each level of the tree.
#pragma once

#include <span>
#include <vector>

#include "placement/demand.h"
#include "quota/capacities.h"
#include "quota/scheduler_rules.h"

namespace fedq::detail {

/// By cell: its reach, cut to its user limit. Empty if no cell states one.
template <typename N>
std::vector<Amount> user_limited_reach(const Federation& federation, const Demand& demand,
                                       const Capacities<N>& capacities);

/// By cell of `demand`. Sub-clusters are solved in parallel.
template <typename N>
std::vector<typename N::Fixed> isolated_cells(const Federation& federation, const Demand& demand,
                                              const Capacities<N>& capacities, const SchedulerRules<N>& rules,
                                              const Scale<N>& scale);

/// Each cell's floor or ceiling, such that all sums hold.
template <typename N>
std::vector<Amount> round_isolated(const Demand& demand, std::span<const typename N::Fixed> cells,
                                   const Scale<N>& scale);

}  // namespace fedq::detail
