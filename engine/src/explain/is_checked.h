#pragma once

#include "fedq/model/solution.h"

namespace fedq::detail {

/// Whether a lack of the resource makes that sub-cluster's scheduler refuse a container.
inline bool is_checked(const Federation& federation, SubClusterId sub_cluster, ResourceId resource) {
  const bool by_memory = federation.fairness() == Fairness::kMemory ||
                         federation.details(sub_cluster).schedules_by == SchedulesBy::kMemory;
  return !by_memory || federation.name(resource) == kMemoryResource;
}

/// The part of the queue's ideal that lies where the resource is not checked, and so counts against no limit.
inline Amount following_memory(const Solution& solution, QueueId queue, ResourceId resource) {
  Amount sum = 0;
  for (const SubClusterId sub_cluster : solution.federation().sub_clusters()) {
    if (!is_checked(solution.federation(), sub_cluster, resource))
      sum += solution.ideal(queue, sub_cluster, resource);
  }
  return sum;
}

}  // namespace fedq::detail
