// The spellings of `minResources`, `maxResources` and their like, as FairSchedulerConfiguration reads them.
#pragma once

#include <string>
#include <string_view>

#include "fedq/model/delta.h"

#include "queues/fair/field.h"

namespace fedq::queues::fair {

/// All amounts, or all percentages of the cluster.
struct Resources {
  QuotaMap named;
  /// Of each resource that it does not name. That is 0 after `8192 mb, 4 vcores`, and unstated after
  /// `memory-mb=8192`.
  Quota others;
  /// Of amounts such as `memory-mb=8192`. Hadoop's "no limit" overflows in vcores, which so are 0.
  bool omits_vcores = false;
  /// For messages.
  std::string place;

  Quota of(std::string_view resource) const {
    const auto found = named.find(resource);
    return found == named.end() ? others : found->second;
  }
  bool has_percentages() const { return others.is_percentage(); }
};

Resources read_resources(const Field& field);

}  // namespace fedq::queues::fair
