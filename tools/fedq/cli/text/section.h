// What the tables show of each partition. Every label has the whole queue tree and every resource, though few
// queues may use it, so a label's section leaves out those that have no part in it.
#pragma once

#include <vector>

#include "fedq/model/solution.h"

namespace fedq::cli {

/// The top level and then the others. Unlike `every_partition`, it rebuilds nothing.
std::vector<Solution> solutions_by_partition(const Solution& solution);

/// Of `queues`, those that have a guarantee, a load, work with nowhere to go, or a max for labelled work.
std::vector<QueueId> queues_with_a_part(const Solution& solution, std::vector<QueueId> queues);
/// Whether the partition has some of it, or some of it is used or asked for.
bool has_a_part(const Solution& solution, ResourceId resource);

}  // namespace fedq::cli
