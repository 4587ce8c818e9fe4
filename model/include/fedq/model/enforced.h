#pragma once

#include <vector>

#include "fedq/model/solution.h"

namespace fedq {

/// The sub-clusters that schedule by memory alone.
std::vector<SubClusterId> scheduled_by_memory(const Federation& federation);

/// What the schedulers enforce: in those sub-clusters, every resource but memory has no capacity and no load.
/// An amount that `global` guarantees shrinks with the capacity, as a percentage does. Ids stay the same. It
/// is a view for solving, and must not be changed or written.
Federation as_enforced(const Federation& federation);

/// A queue's figures without what counts towards no guarantee: unlabelled work, and what only follows memory.
struct EnforcedFigures {
  Amount guaranteed = 0;
  Amount used = 0;
  Amount pending = 0;
  Amount ideal = 0;
};

EnforcedFigures enforced_figures(const Solution& solution, QueueId queue, ResourceId resource);

}  // namespace fedq
