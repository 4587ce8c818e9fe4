#include "queues/fair/maxima.h"

namespace fedq::queues::fair {
namespace {

/// `percent` if that is `wanted` of `whole`, and else the least percentage that is. The parent's max was
/// rounded down, so `percent` may fall short.
Percentage percentage_giving(Amount wanted, Amount whole, double percent) {
  if (percentage_of(to_percentage(percent), whole) == wanted) return to_percentage(percent);
  constexpr double kLastDigit = 2e-14;
  const double least = 100 * static_cast<double>(wanted) / static_cast<double>(whole);
  return to_percentage(percentage_of(to_percentage(least), whole) == wanted ? least
                                                                            : least * (1 + kLastDigit));
}

Ceiling held_at(Amount max, const Ceiling& parent) {
  if (max >= parent.amount) return {Quota::of(max), parent.amount, parent.percent};
  return {Quota::of(max), max, std::nullopt};
}

}  // namespace

Ceiling ceiling_below(const Ceiling& parent, Quota own, Amount min, Amount capacity) {
  const Ceiling inherited{Quota(), parent.amount, parent.percent};
  if (!own.is_stated()) return inherited;
  if (own.is_amount()) return held_at(std::max(own.amount(), min), parent);
  const Amount max = percentage_of(own.percentage(), capacity);
  const auto percent = static_cast<double>(100.0L * static_cast<long double>(own.percentage().digits) /
                                           static_cast<long double>(divisor_of(own.percentage())));
  if (parent.percent ? percent >= *parent.percent : max >= parent.amount) return inherited;
  if (max < min || !parent.percent) return held_at(std::max(max, min), parent);
  const Amount wanted = std::min(max, parent.amount);
  return {Quota::of(percentage_giving(wanted, parent.amount, 100 * percent / *parent.percent)), wanted,
          percent};
}

}  // namespace fedq::queues::fair
