#pragma once

#include <algorithm>
#include <cstdint>

#include "fedq/model/ids.h"

namespace fedq {

/// An exact decimal percentage: `digits` / 10^`decimals` percent, so 33.3% is {333, 1}.
struct Percentage {
  static constexpr std::int64_t kMostDigits = 99'999'999'999'999'999;
  static constexpr int kMostDecimals = 31;

  std::int64_t digits = 0;
  int decimals = 0;

  constexpr bool operator==(const Percentage&) const = default;
};

/// A guarantee or max as it was stated: not at all, as an amount, or as a percentage of the parent's.
/// It fits one word, so that quotas form matrices.
class Quota {
 public:
  constexpr Quota() = default;

  /// `amount` is 0 or more.
  static constexpr Quota of(Amount amount) { return Quota(amount); }
  /// `percentage` is within the limits of its type. Trailing zeros are dropped, so equal values compare
  /// equal.
  static constexpr Quota of(Percentage percentage) {
    while (percentage.decimals > 0 && percentage.digits % 10 == 0) {
      percentage = {percentage.digits / 10, percentage.decimals - 1};
    }
    return Quota(kFirstPercentage - ((percentage.digits << kDecimalBits) | percentage.decimals));
  }
  static constexpr Quota from_word(std::int64_t word) { return Quota(word); }

  constexpr bool is_stated() const { return word_ != kUnstated; }
  constexpr bool is_amount() const { return word_ >= 0; }
  constexpr bool is_percentage() const { return word_ <= kFirstPercentage; }

  constexpr Amount amount() const { return word_; }
  constexpr Percentage percentage() const {
    const std::int64_t packed = kFirstPercentage - word_;
    return {packed >> kDecimalBits, static_cast<int>(packed & Percentage::kMostDecimals)};
  }
  constexpr std::int64_t word() const { return word_; }

  constexpr bool operator==(const Quota&) const = default;

 private:
  static constexpr std::int64_t kUnstated = -1;
  static constexpr std::int64_t kFirstPercentage = -2;
  static constexpr int kDecimalBits = 5;

  constexpr explicit Quota(std::int64_t word) : word_(word) {}

  std::int64_t word_ = kUnstated;
};

/// What the digits are divided by to give a fraction: 100 × 10^decimals.
__extension__ __int128 divisor_of(Percentage percentage);
/// To 15 significant digits, which leaves out the noise of arithmetic. Precondition: it is from 0 to 1e15.
Percentage to_percentage(double percent);
/// That part of `whole`, rounded down, and at most all of it.
Amount percentage_of(Percentage percentage, Amount whole);

/// A queue's max is what it states, and never above its parent's.
inline Amount resolve_max(Quota stated, Amount parents_max) {
  if (!stated.is_stated()) return parents_max;
  return stated.is_amount() ? std::min(stated.amount(), parents_max)
                            : percentage_of(stated.percentage(), parents_max);
}

}  // namespace fedq
