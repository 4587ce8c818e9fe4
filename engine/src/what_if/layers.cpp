#include "what_if/layers.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <utility>

#include "fedq/model/apportion.h"

namespace fedq::detail {
namespace {

/// The weights of all sub-clusters still add up to an `Amount`.
constexpr double kLargestDealingWeight = 0x1p50;
/// A part this near to a whole number of pieces misses it only by the rounding of the weights.
constexpr double kNearlyWhole = 1e-6;

/// None is 0, so that work which fits nowhere is spread evenly.
std::vector<Amount> whole_weights(std::span<const Dealer::Taker> takers) {
  const double largest = std::ranges::max(takers, {}, &Dealer::Taker::weight).weight;
  std::vector<Amount> weights(takers.size(), 1);
  for (std::size_t at = 0; largest > 0 && at < takers.size(); ++at)
    weights[at] = std::max<Amount>(std::llround(takers[at].weight / largest * kLargestDealingWeight), 1);
  return weights;
}

/// The highest claims are rounded up.
double claim_to_round_up(double remainder, double owed) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (remainder < kNearlyWhole) return -kInfinity;
  return remainder > 1 - kNearlyWhole ? kInfinity : owed;
}

std::vector<Amount> amounts_in_cell(const Federation& federation, Cell cell, AmountMatrix Load::*bundle) {
  std::vector<Amount> amounts(federation.resources().size());
  for (const ResourceId resource : federation.resources())
    amounts[index(resource)] =
        (federation.load(resource).*bundle)(index(cell.queue), index(cell.sub_cluster));
  return amounts;
}

}  // namespace

ResourceSet Work::asked() const {
  ResourceSet found = 0;
  for (int resource = 0; resource < std::ssize(amounts); ++resource) {
    if (amounts[resource] > 0) found |= only(ResourceId{resource});
  }
  return found;
}

Amount Work::pieces() const {
  if (containers > 0) return containers;
  Amount least = 0;
  for (const Amount amount : amounts) {
    if (amount > 0 && (least == 0 || amount < least)) least = amount;
  }
  return least;
}

Work Work::in_terms_of(const Federation& other, const Federation& own) const {
  Work same{std::vector<Amount>(other.resources().size()), containers};
  for (const ResourceId resource : own.resources()) {
    if (const Amount amount = amounts[index(resource)]; amount > 0)
      same.amounts[index(other.resource(own.name(resource)))] = amount;
  }
  return same;
}

Work used_work(const Federation& federation, Cell cell) {
  return {amounts_in_cell(federation, cell, &Load::used),
          federation.containers(cell.queue, cell.sub_cluster).used};
}

Work pending_work(const Federation& federation, Cell cell) {
  return {amounts_in_cell(federation, cell, &Load::pending),
          federation.containers(cell.queue, cell.sub_cluster).pending};
}

std::vector<Work> cut_into_layers(const Work& bundle) {
  if (bundle.asked() == 0) return {};
  if (bundle.containers == 0) return {bundle};
  // A resource with fewer units than there are containers is held by only the first that many.
  const auto holders = [&](Amount amount) { return std::min(amount, bundle.containers); };
  const auto held_by_first = [&](Amount count, Amount amount) {
    return count >= holders(amount) ? amount : static_cast<Amount>(Int128{amount} * count / holders(amount));
  };
  std::set<Amount> ends;
  for (const Amount amount : bundle.amounts) ends.insert(holders(amount));
  ends.erase(0);

  std::vector<Work> layers;
  layers.reserve(ends.size());
  Amount start = 0;
  for (const Amount end : ends) {
    Work& layer = layers.emplace_back(Work{bundle.amounts, end - start});
    for (Amount& amount : layer.amounts) amount = held_by_first(end, amount) - held_by_first(start, amount);
    start = end;
  }
  return layers;
}

std::vector<Amount> Dealer::deal_pieces(const Work& layer, std::span<const Taker> takers) {
  const std::vector<Amount> weights = whole_weights(takers);
  const Amount total = std::accumulate(weights.begin(), weights.end(), Amount{0});
  const Amount count = layer.pieces();
  std::map<int, double>& owed = owed_[layer.asked()];
  std::vector<Amount> pieces(takers.size());
  std::vector<std::pair<double, std::size_t>> order(takers.size());
  Amount left = count;
  for (std::size_t at = 0; at < takers.size(); ++at) {
    const Int128 scaled = Int128{count} * weights[at];
    const double remainder = static_cast<double>(scaled % total) / static_cast<double>(total);
    pieces[at] = static_cast<Amount>(scaled / total);
    left -= pieces[at];
    order[at] = {-claim_to_round_up(remainder, owed[takers[at].id] += remainder), at};
  }
  std::ranges::sort(order);
  for (const auto& [claim, at] : std::span(order).first(left)) {
    ++pieces[at];
    owed[takers[at].id] -= 1;
  }
  return pieces;
}

std::vector<Work> Dealer::deal(const Work& layer, std::span<const Taker> takers) {
  const std::vector<Amount> pieces = deal_pieces(layer, takers);
  std::vector<Work> parts(takers.size(), Work{std::vector<Amount>(layer.amounts.size())});
  for (std::size_t resource = 0; resource < layer.amounts.size(); ++resource) {
    if (layer.amounts[resource] == 0) continue;
    const std::vector<Amount> amounts = split_by_largest_remainder(layer.amounts[resource], pieces);
    for (std::size_t at = 0; at < parts.size(); ++at) parts[at].amounts[resource] = amounts[at];
  }
  for (std::size_t at = 0; layer.containers > 0 && at < parts.size(); ++at) parts[at].containers = pieces[at];
  return parts;
}

}  // namespace fedq::detail
