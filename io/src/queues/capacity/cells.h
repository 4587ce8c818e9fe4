// A divided tree as the statements that a feed would make of the same scheduler.
#pragma once

#include <vector>

#include "fedq/model/delta.h"

#include "queues/capacity/present_queues.h"
#include "queues/capacity/shares.h"

namespace fedq::queues::capacity_scheduler {

/// It has the created queues too.
struct DividedTree {
  ConfiguredTree tree;
  std::vector<Share> shares;
};

/// Its cells are in the tree's order, without the root.
SubClusterChange to_change(const DividedTree& promised, const PresentQueues& present);
/// Adds what `in_force` has in place of the promise.
void state_applied(const DividedTree& promised, const DividedTree& in_force, SubClusterChange& change);

}  // namespace fedq::queues::capacity_scheduler
