#include "fedq/model/quota.h"

#include <array>
#include <cassert>
#include <cmath>

namespace fedq {

__int128 divisor_of(Percentage percentage) {
  static constexpr auto kDivisors = [] {
    std::array<__int128, Percentage::kMostDecimals + 1> divisors{100};
    for (std::size_t i = 1; i < divisors.size(); ++i) divisors[i] = divisors[i - 1] * 10;
    return divisors;
  }();
  return kDivisors[percentage.decimals];
}

Percentage to_percentage(double percent) {
  constexpr int kSignificantDigits = 15;
  assert(percent >= 0 && percent <= 1e15);
  if (percent <= 0) return {};
  const int whole_digits = static_cast<int>(std::floor(std::log10(percent))) + 1;
  const int decimals = std::clamp(kSignificantDigits - whole_digits, 0, Percentage::kMostDecimals);
  return Quota::of(Percentage{std::llround(percent * std::pow(10.0L, decimals)), decimals}).percentage();
}

Amount percentage_of(Percentage percentage, Amount whole) {
  return static_cast<Amount>(
      std::min<__int128>(__int128{whole} * percentage.digits / divisor_of(percentage), whole));
}

}  // namespace fedq
