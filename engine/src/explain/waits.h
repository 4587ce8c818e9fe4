// What holds a queue back today. Each cell of its leaves is asked three things:
//
// 1. Does the queue start applications? A closed queue does not, nor one at its AM or application limit.
// 2. If it uses less than it gets alone, who has that room? Other leaves hold it, or it is free.
// 3. If it gets less alone than it wants, which limit is met? That is its user limit, a max or the capacity.
//    A moved guarantee is named only if a solve without the move gives the cell more.
//
// Pending work lacks one of the two, so it always has a cause. A gap of less than one container is none.
#pragma once

#include <vector>

#include "fedq/model/solution.h"
#include "fedq/model/wait.h"

#include "explain/local_view.h"

namespace fedq::detail {

/// In the order of their kinds, and then of their sub-clusters. Leaves that wait for the same cause in one
/// sub-cluster are added up, and the `longest_list` largest are named.
std::vector<Wait> find_waits(const Solution& solution, LocalView& view, QueueId queue,
                             std::size_t longest_list);

}  // namespace fedq::detail
