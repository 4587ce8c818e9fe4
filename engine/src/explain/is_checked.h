#pragma once

#include "fedq/model/federation.h"

namespace fedq::detail {

/// Whether a lack of the resource makes that sub-cluster's scheduler refuse a container.
inline bool is_checked(const Federation& federation, SubClusterId sub_cluster, ResourceId resource) {
  const bool by_memory = federation.fairness() == Fairness::kMemory ||
                         federation.details(sub_cluster).schedules_by == SchedulesBy::kMemory;
  return !by_memory || federation.name(resource) == kMemoryResource;
}

}  // namespace fedq::detail
