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

double percent_in(Percentage percentage);
/// Rounded down. It exceeds `whole` if the percentage exceeds 100.
Amount uncut_percentage_of(Percentage percentage, Amount whole);
/// `percent` if that is `wanted` of `whole`, and else the least percentage that is. The parent's max was
/// rounded down, so `percent` may fall short.
Percentage percentage_giving(Amount wanted, Amount whole, double percent);

/// `own` is what the file says. The result is exact at this capacity. It grows with the cluster as the
/// scheduler's does, unless an amount holds an ancestor or the min has raised it. One above the parent's is
/// stated too, since an overlay may raise that.
Ceiling ceiling_below(const Ceiling& parent, Quota own, Amount min, Amount capacity);

}  // namespace fedq::queues::fair
