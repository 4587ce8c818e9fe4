// Water-filling between bounds: each claim gets clamp(weight × level, min, max), at one level for all.
#pragma once

#include <algorithm>
#include <limits>
#include <span>

namespace fedq::model {

struct WeightedClaim {
  long double weight = 0;
  long double min = 0;
  /// At least `min`.
  long double max = std::numeric_limits<long double>::infinity();

  long double share_at(long double level) const { return std::clamp(weight * level, min, max); }
  /// Whether a bound decides its share, and not its weight.
  bool is_held_at(long double level) const { return share_at(level) != weight * level; }
};

/// The level at which the shares add up to `total`, or come nearest to it. O(n log n).
long double level_for(std::span<const WeightedClaim> claims, long double total);

}  // namespace fedq::model
