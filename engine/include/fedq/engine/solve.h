#pragma once

#include <optional>
#include <stop_token>

#include "fedq/model/federation.h"
#include "fedq/model/solution.h"

namespace fedq {

struct SolveOptions {
  /// Solves `with_fairness(federation, fairness)`, which is then the solution's federation.
  std::optional<Fairness> fairness;
  /// Whether running work within a queue's claim is protected before anything else is divided.
  bool keep_running = true;
  /// Report what each ResourceManager gives when it acts alone, in place of the global allocation.
  bool isolated = false;
  /// Every available core if empty. The result does not depend on it.
  std::optional<int> threads;
  /// Once a stop is requested, the solve soon ends with a `SolverError`.
  std::stop_token stop;
};

/// Computes every queue's global guarantee and max, and its ideal allocation in each sub-cluster.
/// Each partition is solved apart. Throws an `InputError` if the options do not suit the federation.
Solution solve(const Federation& federation, const SolveOptions& options = {});

}  // namespace fedq
