// A percentage in an allocation file is of the cluster, and one in a scenario is of the parent's max.
#pragma once

#include <optional>

#include "fedq/model/quota.h"

namespace fedq::queues::fair {

/// One queue's max of one resource.
struct Ceiling {
  /// What the scenario states.
  Quota stated;
  Amount amount = 0;
  /// Of the cluster. Empty at and below a queue that an amount holds.
  std::optional<double> percent = 100;
};

/// `own` is what the file says. The result is exact at this capacity. It grows with the cluster as the
/// scheduler's does, unless an amount holds an ancestor or the min has raised it.
Ceiling ceiling_below(const Ceiling& parent, Quota own, Amount min, Amount capacity);

}  // namespace fedq::queues::fair
