// The maxima of a rebalancing on their own, for a caller that has settled the guarantees by other means.
// docs/rebalancing.md gives the rules. All functions are of the top level alone.
#pragma once

#include <vector>

#include "fedq/engine/rebalance.h"

namespace fedq {

/// Whether `global` states a max for any queue.
bool states_global_max(const Federation& federation);

/// The federation with the `appliedMax` that goes with its guarantees in force. Ids stay the same.
Federation with_divided_maxima(const Federation& federation, const RebalanceOptions& options = {});

/// The global maxima that the local ones in force do not add up to. A sum may be a unit too low for each tied
/// sub-cluster. Both figures leave out a sub-cluster that does not enforce the resource.
std::vector<Rebalancing::MaxMisfit> max_misfits(const Federation& federation);

/// The maxima in force that differ, in the cells in which either federation states an `appliedMax`.
/// Precondition: both have the same ids.
std::vector<Rebalancing::Move> max_moves(const Federation& before, const Federation& after);

}  // namespace fedq
