#include "change/weighted_clamp.h"

#include <cmath>
#include <vector>

namespace fedq::model {

// The sum of the shares is linear between the levels at which a claim leaves its min or reaches its max.
long double level_for(std::span<const WeightedClaim> claims, long double total) {
  const auto sum_at = [&](long double level) {
    long double sum = 0;
    for (const WeightedClaim& claim : claims) sum += claim.share_at(level);
    return sum;
  };
  if (sum_at(0) >= total) return 0;
  std::vector<long double> bends{0};
  for (const WeightedClaim& claim : claims) {
    if (claim.weight <= 0) continue;
    bends.push_back(claim.min / claim.weight);
    if (std::isfinite(claim.max)) bends.push_back(claim.max / claim.weight);
  }
  std::ranges::sort(bends);
  const auto next =
      std::ranges::partition_point(bends, [&](long double level) { return sum_at(level) < total; });
  const long double last = *(next - 1);
  const long double inside = next == bends.end() ? 2 * last + 1 : (last + *next) / 2;
  long double free_weight = 0;
  for (const WeightedClaim& claim : claims) {
    if (claim.is_held_at(inside)) {
      total -= claim.share_at(inside);
    } else {
      free_weight += claim.weight;
    }
  }
  return free_weight > 0 ? total / free_weight : inside;
}

}  // namespace fedq::model
