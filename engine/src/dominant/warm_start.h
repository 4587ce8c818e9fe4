#pragma once

#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "dominant/bundles.h"
#include "numeric/linear_program.h"
#include "placement/demand.h"

namespace fedq::detail {

/// The duals and the basis of the elastic LP at one bottleneck, in a form that outlasts a change of load.
struct LpWarmStart {
  using Status = LinearProgram::Status;
  struct Constraint {
    double dual;
    Status row;
    Status overflow;
  };

  std::unordered_map<ConstraintKey, Constraint> constraints;
  /// By slot and sub-cluster, the running bundle second.
  std::vector<Status> bundles;
  /// By slot, the row of its running work second.
  std::vector<Status> kinds;
};

struct DominantWarmStart {
  /// A lasting number for each kind that has been seen, by its queue and resources.
  std::map<std::pair<int, ResourceSet>, std::size_t> slots;
  /// The first bottlenecks, in the order in which they closed.
  std::vector<LpWarmStart> bottlenecks;
};

}  // namespace fedq::detail
