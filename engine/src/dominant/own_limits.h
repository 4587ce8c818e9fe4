// How far the limits of its own leaf let a kind rise: its local maxima, its global max and its user limit.
//
// On a live fleet most leaves have such a limit, and the rounds would find each as a bottleneck of its own.
// Leaves do not share them, so one linear program that falls into blocks finds them all at once. A result may
// be too high, which costs a bottleneck, but never too low.
//
// Complexity: one program over the leaves in question for each kind that the most varied of them has.
#pragma once

#include <span>
#include <vector>

#include "dominant/residual_problem.h"

namespace fedq::detail {

/// Lowers the `reach` of the kinds of the leaves that are `asked` about, given that the other kinds of each
/// keep their `totals`. `asked` is by queue, and the others are by node.
void lower_to_own_limits(const ResidualProblem& problem, std::span<const Narrow::Fixed> totals,
                         const std::vector<bool>& asked, std::span<Narrow::Fixed> reach);

}  // namespace fedq::detail
