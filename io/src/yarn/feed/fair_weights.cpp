#include "yarn/feed/fair_weights.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include <fmt/core.h>

#include "fedq/model/messages.h"

namespace fedq::yarn {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// The values that a number of 0 or more may have.
struct Bounds {
  double low = 0;
  double high = kUnbounded;

  bool contains(double value) const { return low <= value && value <= high; }
  /// Bounds that contradict these are ignored: a reply is not one moment's state.
  void narrow(Bounds other) {
    if (other.low <= high && low <= other.high)
      *this = {std::max(low, other.low), std::min(high, other.high)};
  }
  Bounds over(Bounds divisor) const {
    return {low / divisor.high, divisor.low > 0 ? high / divisor.low : kUnbounded};
  }
};

/// The positive fraction with the least numerator and denominator within the bounds, by their continued
/// fractions (the Stern-Brocot tree).
double simplest_fraction(Bounds bounds, int terms = 12) {
  const double whole = std::max(1.0, std::ceil(bounds.low));
  if (whole <= bounds.high || terms == 0) return whole;
  const double below = whole - 1;
  return below +
         1 / simplest_fraction(Bounds{1, 1}.over({bounds.low - below, bounds.high - below}), terms - 1);
}

struct Sibling {
  SchedulerQueue* queue = nullptr;
  double earlier = 1;
  Bounds weight;
  bool is_measured = false;
  bool is_zero = false;
};

/// What one share says about weight × R.
struct ShareReading {
  Sibling* sibling = nullptr;
  Bounds product;
  bool measures = false;
};

using ShareOf = Amounts Sharing::*;

Amount share_of(const SchedulerQueue& queue, ShareOf kind, std::size_t resource) {
  return (queue.sharing.*kind)[resource];
}

std::vector<ShareReading> read_shares(std::span<Sibling> siblings, ShareOf kind, std::size_t resource) {
  std::vector<ShareReading> readings;
  for (Sibling& sibling : siblings) {
    const Amount share = share_of(*sibling.queue, kind, resource);
    const Amount min = sibling.queue->configured.min[resource];
    const Amount max = sibling.queue->configured.max[resource];
    const bool may_be_idle = kind == &Sharing::instantaneous_share && share == 0;
    if (may_be_idle || min >= max || share < min) continue;
    const auto amount = static_cast<double>(share);
    readings.push_back({&sibling,
                        {share > min ? amount : 0, share < max ? amount + 1 : kUnbounded},
                        share > min && share < max});
  }
  return readings;
}

/// The R at which the most of the measured siblings keep their earlier weights; of several, the least.
Bounds most_familiar_ratio(std::span<const ShareReading> readings) {
  std::vector<Bounds> ratios;
  for (const auto& [sibling, product, measures] : readings) {
    const double weight = sibling->earlier > 0 ? sibling->earlier : 1;
    if (measures) ratios.push_back(product.over({weight, weight}));
  }
  std::ranges::sort(ratios, {}, &Bounds::low);
  Bounds best;
  std::ptrdiff_t most = 0;
  for (auto ratio = ratios.begin(); ratio != ratios.end(); ++ratio) {
    const std::ptrdiff_t agreeing = std::ranges::upper_bound(ratios, ratio->high, {}, &Bounds::low) - ratio;
    if (agreeing > most) best = *ratio;
    most = std::max(most, agreeing);
  }
  return best;
}

/// An R within `allowed` for a division that measures none of the siblings that others have measured.
Bounds chosen_ratio(std::span<const ShareReading> readings, Bounds allowed) {
  Bounds ratio = most_familiar_ratio(readings);
  if (ratio.high < allowed.low || allowed.high < ratio.low) {
    const Bounds product = std::ranges::find_if(readings, &ShareReading::measures)->product;
    const double weight = simplest_fraction(product.over(allowed));
    ratio = product.over({weight, weight});
  }
  ratio.narrow(allowed);
  return ratio;
}

/// Narrows the weights by one division. R follows from a sibling that another division has measured too.
/// Without one it is chosen, if that gives the weights their unit or relates two of them.
void observe(std::span<Sibling> siblings, ShareOf kind, std::size_t resource) {
  const std::vector<ShareReading> readings = read_shares(siblings, kind, resource);
  const std::ptrdiff_t measured = std::ranges::count_if(readings, &ShareReading::measures);
  if (measured == 0) return;
  Bounds ratio;
  bool is_ratio_known = false;
  for (const auto& [sibling, product, measures] : readings) {
    if (sibling->is_zero) continue;
    ratio.narrow(product.over(sibling->weight));
    is_ratio_known |= measures && sibling->is_measured;
  }
  if (!is_ratio_known && (measured > 1 || std::ranges::none_of(siblings, &Sibling::is_measured))) {
    ratio = chosen_ratio(readings, ratio);
    is_ratio_known = true;
  }
  for (const auto& [sibling, product, measures] : readings) {
    sibling->weight.narrow(product.over(ratio));
    sibling->is_measured |= measures && is_ratio_known;
  }
}

/// A weight is 0 if it earns no memory while a sibling's does, or if the parent has memory left over that the
/// queue's max would let it take.
void find_zero_weights(const SchedulerQueue& parent, std::span<Sibling> siblings) {
  const std::vector<ShareReading> readings = read_shares(siblings, &Sharing::steady_share, kMemory);
  const bool any_earns =
      std::ranges::any_of(readings, [](const ShareReading& reading) { return reading.product.low > 0; });
  auto left_over = static_cast<double>(parent.sharing.steady_share[kMemory]);
  // Each share is rounded down.
  for (const Sibling& sibling : siblings)
    left_over -= static_cast<double>(sibling.queue->sharing.steady_share[kMemory]) + 1;
  for (const auto& [sibling, product, measures] : readings)
    sibling->is_zero = product.low == 0 && ((any_earns && product.high <= 1) || left_over > 0);
}

void weigh_siblings(const SchedulerQueue& parent, std::span<Sibling> siblings) {
  find_zero_weights(parent, siblings);
  // Memory comes first, since it has the most units and so measures best.
  const std::size_t resources = parent.sharing.divides_all_resources ? parent.max.size() : 1;
  for (std::size_t resource = 0; resource < resources; ++resource) {
    for (const ShareOf kind : {&Sharing::steady_share, &Sharing::instantaneous_share})
      observe(siblings, kind, resource);
  }
  for (const Sibling& sibling : siblings) {
    const Bounds& bounds = sibling.weight;
    sibling.queue->sharing.weight = sibling.is_zero && !sibling.is_measured ? 0
                                    : bounds.contains(sibling.earlier)      ? sibling.earlier
                                                                            : simplest_fraction(bounds);
  }
}

/// Its weight will decide how much it gets once a sibling leaves room.
bool borrows_by_a_guess(const Sibling& sibling) {
  const SchedulerQueue& queue = *sibling.queue;
  const Amount min = queue.configured.min[kMemory];
  return !sibling.is_measured && !sibling.is_zero && queue.sharing.steady_share[kMemory] <= min &&
         min < queue.max[kMemory] && queue.pending[kMemory] > 0 &&
         queue.pending[kMemory] > min - std::max<Amount>(queue.used[kMemory], 0);
}

}  // namespace

std::vector<std::string> infer_fair_weights(Scheduler& scheduler, const Scheduler* earlier) {
  std::vector<std::vector<Sibling>> children(scheduler.queues.size());
  for (SchedulerQueue& queue : std::span(scheduler.queues).subspan(1)) {
    const SchedulerQueue* const before = earlier != nullptr ? earlier->find(queue.path) : nullptr;
    children[queue.parent].push_back({&queue, before != nullptr ? before->sharing.weight.value_or(1) : 1});
  }
  CappedWarnings guesses("queues whose weight is a guess");
  for (std::size_t parent = 0; parent < children.size(); ++parent) {
    if (children[parent].empty()) continue;
    weigh_siblings(scheduler.queues[parent], children[parent]);
    for (const Sibling& sibling : children[parent]) {
      if (children[parent].size() == 1 || !borrows_by_a_guess(sibling)) continue;
      guesses.add([&] {
        return fmt::format("minResources hide the weight of {}, so its weight of {:.3g} is a guess",
                           printable(sibling.queue->path), sibling.queue->sharing.weight.value_or(1));
      });
    }
  }
  return guesses.sentences();
}

}  // namespace fedq::yarn
