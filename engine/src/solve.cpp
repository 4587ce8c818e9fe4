#include "fedq/engine/solve.h"

#include "modes/dispatch.h"
#include "modes/each_partition.h"

namespace fedq {

Solution solve(const Federation& federation, const SolveOptions& options) {
  return detail::solve_partitions(federation, [&](const Federation& partition) {
    return detail::dispatch_solve(partition, options, {});
  });
}

}  // namespace fedq
