#include "queues/fair/maxima.h"

#include <algorithm>
#include <limits>

namespace fedq::queues::fair {
namespace {

Ceiling held_at(Amount max, const Ceiling& parent) {
  if (max >= parent.amount) return {Quota::of(max), parent.amount, parent.percent};
  return {Quota::of(max), max, std::nullopt};
}

}  // namespace

double percent_in(Percentage percentage) {
  return static_cast<double>(100.0L * static_cast<long double>(percentage.digits) /
                             static_cast<long double>(divisor_of(percentage)));
}

Amount uncut_percentage_of(Percentage percentage, Amount whole) {
  return static_cast<Amount>(std::min<__int128>(__int128{whole} * percentage.digits / divisor_of(percentage),
                                                std::numeric_limits<Amount>::max()));
}

Percentage percentage_giving(Amount wanted, Amount whole, double percent) {
  const auto stated = [](double value) { return to_percentage(std::min(value, 1e15)); };
  if (whole == 0 || uncut_percentage_of(stated(percent), whole) == wanted) return stated(percent);
  constexpr double kLastDigit = 2e-14;
  const double least = 100 * static_cast<double>(wanted) / static_cast<double>(whole);
  return stated(uncut_percentage_of(stated(least), whole) == wanted ? least : least * (1 + kLastDigit));
}

Ceiling ceiling_below(const Ceiling& parent, Quota own, Amount min, Amount capacity) {
  const Ceiling inherited{Quota(), parent.amount, parent.percent};
  if (!own.is_stated()) return inherited;
  if (own.is_amount()) return held_at(std::max(own.amount(), min), parent);
  const Amount max = percentage_of(own.percentage(), capacity);
  const double percent = percent_in(own.percentage());
  if (percent >= 100 || (capacity == 0 && parent.percent == 0)) return inherited;
  if (parent.percent.value_or(0) == 0) return held_at(std::max(max, min), parent);
  const double above = *parent.percent;
  const bool is_cut = percent >= above;
  if (max < min && !is_cut) return held_at(min, parent);
  const Amount wanted = is_cut ? std::max(max, parent.amount) : std::min(max, parent.amount);
  return {Quota::of(percentage_giving(wanted, parent.amount, 100 * percent / above)),
          std::min(wanted, parent.amount), std::min(percent, above)};
}

}  // namespace fedq::queues::fair
