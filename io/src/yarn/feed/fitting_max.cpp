#include "yarn/feed/fitting_max.h"

#include <algorithm>
#include <cstdlib>

namespace fedq::yarn {
namespace {

/// The scheduler multiplies floats and rounds once, and the engine rounds at every level. But a max of 0 is
/// no rounding of another: it keeps the queue from the resource.
bool is_rounded_max(Amount resolved, Amount reported, Amount capacity) {
  constexpr Amount kMostLevels = 8;
  const Amount rounding = 1 + std::min(reported / 1000, kMostLevels) + capacity / 1'000'000;
  return std::abs(resolved - reported) <= rounding && (resolved == 0) == (reported == 0);
}

/// The least percentage, to six decimals, that makes `part` of `whole`.
Quota percentage_giving(Amount part, Amount whole) {
  constexpr Amount kWhole = 100'000'000;
  const auto digits = (static_cast<__int128>(part) * kWhole + whole - 1) / whole;
  return Quota::of(Percentage{static_cast<std::int64_t>(digits), 6});
}

}  // namespace

Quota fitting_max(Quota configured, Amount reported, Quota parents, Amount above, Amount capacity) {
  reported = std::min(reported, above);
  const Amount resolved = resolve_max(configured, above);
  const bool is_rounded = configured.is_percentage() || (!configured.is_stated() && !parents.is_amount());
  if (resolved == reported || (is_rounded && is_rounded_max(resolved, reported, capacity))) return configured;
  if (reported == above) return {};
  return configured.is_amount() || parents.is_amount() ? Quota::of(reported)
                                                       : percentage_giving(reported, above);
}

}  // namespace fedq::yarn
