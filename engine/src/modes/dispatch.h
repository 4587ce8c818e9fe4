// One solve: runs the steps that the fairness mode needs on a team of threads, and assembles the `Solution`.
#pragma once

#include <vector>

#include "fedq/engine/solve.h"

namespace fedq::detail {

struct Trace;
struct WarmStart;

/// What a solve writes besides its result. Either may be null.
struct SolveRecords {
  /// One empty trace per resource. Each resource that is divided on its own fills its trace, and dominant
  /// fairness fills the first.
  std::vector<Trace>* traces = nullptr;
  /// It is used, and brought up to date. Precondition: it is empty, or from a solve with the same quotas and
  /// options.
  WarmStart* warm_start = nullptr;
};

/// Sets the sums from `used` to `preempt`, by the ideal cells.
void add_totals(const Load& load, Allocation& allocation);

/// Of the top level alone.
Solution dispatch_solve(const Federation& federation, const SolveOptions& options, SolveRecords records);

}  // namespace fedq::detail
