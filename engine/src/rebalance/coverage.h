// The coverage objective, which moves guarantees only for a gain.
//
// Whether a leaf falls short depends on all guarantees, so it is found by trial: solve each sub-cluster alone
// under the baseline, lay the guarantees of the leaves that are short on their ideal, solve again, and add
// the leaves that this made short, and at last every leaf. The trials ignore the step limit and the
// guarantees in force, so the destination depends on the load alone, and repeated steps cannot wander.
//
// Complexity: at most ten trials, each one placement of all resources and one isolated solve, or two under
// a global max.
#pragma once

#include "rebalance/maxima.h"

namespace fedq::detail {

/// `before` is the isolated allocation under the guarantees in force and the promised user limits.
Guarantees place_for_coverage(const Rules& rules, const MaximaDivider& divider, const Solution& before);

}  // namespace fedq::detail
