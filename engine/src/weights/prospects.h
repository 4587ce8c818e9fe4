// How much of one resource a queue can expect soon in each sub-cluster, from its ResourceManager alone.
//
//   limit    its max, or its user limit if that is less
//   left     what the limits leave the queue once the others there have what they want, or what its
//            priority or Fair weight lets it take ahead of them (precedence.h)
//   hold     max(left, guarantee in force, used), within its limit
//   at hand  hold, as far as it is free or can be had by preemption
//   room     max(0, at hand − want),  backlog = max(0, want − at hand),  turnover = hold / 10
//   crowding 1 + 20 × what all queues together could take beyond the capacity / capacity
//   prospect (room + turnover² / (turnover + backlog)) / crowding
//
// What other queues' backlogs leave of the idle shareable nodes adds to hold and at hand, and all of those
// nodes add to the capacity.
// A queue whose applications are held back holds only what it uses, with at least as large a backlog.
// One pass up the tree and one down, and one more of each if some queue cannot be preempted.
#pragma once

#include "quota/capacities.h"
#include "weights/cell_rules.h"

namespace fedq::detail {

/// Set for the leaves, and for the root as a whole. A queue that does not exist has no max and no guarantee.
CellMatrix<double> prospects(const Federation& federation, ResourceId resource, const CellRules& rules,
                             Capacities<Narrow> capacities);

}  // namespace fedq::detail
