// Finds the maxima and user limits that can bind. One that the bundles beneath it cannot exceed is left out,
// and so is one that only repeats its parent's max or the sum of its local ones.
#pragma once

#include "dominant/bundles.h"

namespace fedq::detail {

/// Sets the constraints of `bundles`, and their uses.
void add_constraints(const DominantProblem& problem, Bundles& bundles);

}  // namespace fedq::detail
