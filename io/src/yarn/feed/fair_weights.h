// Infers the Fair Scheduler's weights, which no reply states, from the shares that it has computed with them.
//
// A parent gives each child ⌊clamp(weight × R, min, max)⌋, with one R for all children. It does so twice for
// each resource that its policy looks at: among all children (the steady share), and among those that run an
// application (the instantaneous share). Each such division is an observation with an unknown R of its own. A
// share between min and max measures weight × R to one unit. One at the min or the max only bounds it.
//
// So each weight is narrowed to an interval. It keeps its earlier value while that is inside, and is
// otherwise the simplest fraction there. Only ratios show, so the unit is the one that keeps the most earlier
// values; a new queue's is 1, the scheduler's default. O(n log n) per observation, for n siblings.
#pragma once

#include <string>
#include <vector>

#include "fedq/io/yarn/scheduler.h"

namespace fedq::yarn {

/// Sets the `weight` of every queue but the root. `earlier` is the same scheduler at its last reading, or
/// null. Returns a warning for each queue that waits to borrow by a weight that no share measures.
std::vector<std::string> infer_fair_weights(Scheduler& scheduler, const Scheduler* earlier);

}  // namespace fedq::yarn
