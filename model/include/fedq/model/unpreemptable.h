#pragma once

#include "fedq/model/solution.h"

namespace fedq {

/// Whether the scheduler there may kill the queue's containers: neither it nor an ancestor forbids that.
bool is_preemptable(const Federation& federation, QueueId queue, SubClusterId sub_cluster);

/// The part of `solution.preempt(queue, resource)` that preemption cannot take, because it is off. In each
/// sub-cluster, that is what remains once every preemptable leaf at or below the queue is down to its ideal.
Amount unpreemptable(const Solution& solution, QueueId queue, ResourceId resource);

}  // namespace fedq
