// A global max below a queue's guarantees cuts its global guarantee. A tied family has to keep its sum, so
// the queue's guarantees can fall only if its siblings take what it frees, and hold more than their promise.
#pragma once

#include <span>
#include <vector>

#include "fedq/model/solution.h"

namespace fedq::detail {

/// How much a queue may hold beyond its global guarantee.
struct Surplus {
  /// Its part of what is freed, in proportion to the global guarantees.
  double fair = 0;
  /// All that is freed, within its own global max.
  double most = 0;
};

/// By queue. `beyond_baseline` is as in `LocalGuarantees`.
std::vector<Surplus> freed_shares(const Solution& ideal, ResourceId resource,
                                  std::span<const double> beyond_baseline);

}  // namespace fedq::detail
