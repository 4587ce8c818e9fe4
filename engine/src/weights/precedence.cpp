#include "weights/precedence.h"

#include <algorithm>
#include <utility>

namespace fedq::detail {
namespace {

std::pair<bool, std::int32_t> rank_of(const Contender& sibling) {
  return {sibling.weight > 0, sibling.priority};
}

/// Siblings of weight 0 divide what is left to them evenly.
double counted_weight(const Contender& sibling) { return sibling.weight > 0 ? sibling.weight : 1; }

/// `free` is what these siblings can have beyond their floors. Returns how much of it they want.
double divide_within_rank(std::span<Contender> equals, double free, bool has_fair_weights) {
  double floors = 0;
  double beyond_floors = 0;
  double active_weight = 0;
  for (const Contender& sibling : equals) {
    floors += sibling.floor;
    beyond_floors += sibling.want - sibling.floor;
    if (sibling.want > 0) active_weight += counted_weight(sibling);
  }
  for (Contender& sibling : equals) {
    sibling.due = sibling.want + free - beyond_floors;
    if (!has_fair_weights) continue;
    const double weight = counted_weight(sibling);
    const double fair_share = (floors + free) * weight / (active_weight + (sibling.want > 0 ? 0 : weight));
    sibling.due = std::max(sibling.due, std::min(fair_share, sibling.floor + free));
  }
  return beyond_floors;
}

}  // namespace

void divide_by_precedence(std::span<Contender> siblings, double whole, bool has_fair_weights) {
  std::ranges::sort(siblings, [](const Contender& one, const Contender& other) {
    return std::pair(rank_of(other), one.queue) < std::pair(rank_of(one), other.queue);
  });
  double free = whole;
  for (const Contender& sibling : siblings) free -= sibling.floor;
  for (auto first = siblings.begin(); first != siblings.end();) {
    const auto last = std::find_if(first, siblings.end(),
                                   [&](const Contender& next) { return rank_of(next) != rank_of(*first); });
    free -= divide_within_rank({first, last}, free, has_fair_weights);
    first = last;
  }
}

}  // namespace fedq::detail
