// The isolated allocation under dominant fairness: the same solve in each sub-cluster alone, with its own
// capacity, the guarantees in force, nothing from `global` and no Keep round.
#pragma once

#include "dominant/dominant.h"

namespace fedq::detail {

/// The inputs of `federation_wide` are those of an isolated solve. Sub-clusters are solved in parallel.
DominantDivision divide_dominant_alone(const DominantProblem& federation_wide);

}  // namespace fedq::detail
