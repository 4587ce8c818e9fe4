#include "yarn/replies/user_limit.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace fedq::yarn {
namespace {

/// No cluster is this many times a guarantee. It keeps the sums finite.
constexpr double kLargestUserFactor = 1e12;

/// Of each resource that the calculator looks at, a fraction of the partition.
using Fractions = std::vector<double>;

Fractions fractions_of(const Amounts& amounts, const Scheduler& scheduler) {
  Fractions fractions(scheduler.weighs_all_resources ? scheduler.capacity.size() : 1);
  for (std::size_t resource = 0; resource < std::min(fractions.size(), amounts.size()); ++resource) {
    if (scheduler.capacity[resource] > 0 && amounts[resource] > 0)
      fractions[resource] =
          static_cast<double>(amounts[resource]) / static_cast<double>(scheduler.capacity[resource]);
  }
  return fractions;
}

/// A guarantee that is one fraction of every resource arrives with each amount rounded down. This undoes
/// that.
Fractions guarantee_of(const SchedulerQueue& leaf, const Scheduler& scheduler) {
  Fractions fractions = fractions_of(leaf.guaranteed, scheduler);
  const double dominant = std::ranges::max(fractions);
  for (std::size_t resource = 0; resource < fractions.size(); ++resource) {
    const double missing =
        (dominant - fractions[resource]) * static_cast<double>(scheduler.capacity[resource]);
    if (fractions[resource] > 0 && missing < 1.001) fractions[resource] = dominant;
  }
  return fractions;
}

/// In what proportions a user's resources would grow, with the largest as 1. No reply says whose the pending
/// containers are, so each of the `askers` is given an equal part.
Fractions growth_of(const Fractions& used, const Fractions& pending, std::int64_t askers) {
  Fractions growth = used;
  for (std::size_t resource = 0; resource < growth.size(); ++resource)
    growth[resource] += pending[resource] / static_cast<double>(askers);
  const double dominant = std::ranges::max(growth);
  for (double& part : growth) part = dominant > 0 ? part / dominant : 1;
  return growth;
}

double weight_of(const UserFields& user) { return std::clamp(user.weight, 0.0, kLargestUserFactor); }

/// The noise of the arithmetic should not look like a change.
double without_noise(double multiple) {
  return std::round(std::min(multiple, kLargestUserFactor) * 1e6) / 1e6;
}

}  // namespace

std::optional<UserLimit> read_user_limit(const QueueFields& fields, const SchedulerQueue& leaf,
                                         const Scheduler& scheduler) {
  const Fractions guarantee = guarantee_of(leaf, scheduler);
  const double dominant = std::ranges::max(guarantee);
  if (!(fields.user_limit_factor >= 0) || dominant <= 0) return std::nullopt;
  UserLimit limit{.of_one = std::min(*fields.user_limit_factor, kLargestUserFactor),
                  .askers = std::ranges::count_if(fields.users, &UserFields::asks)};
  if (limit.askers == 0) {
    double weights = fields.users.empty() ? 1 : 0;
    for (const UserFields& user : fields.users) weights += weight_of(user);
    limit.of_all = without_noise(limit.of_one * weights);
    return limit;
  }

  // The dominant resource calculator holds a user's largest fraction to the guarantee's largest, whichever
  // resources those are.
  const Fractions pending = fractions_of(leaf.pending, scheduler);
  Fractions allowed(guarantee.size());
  for (const UserFields& user : fields.users) {
    const auto held = user.used.find(scheduler.partition);
    const Fractions used = fractions_of(held == user.used.end() ? Amounts() : held->second, scheduler);
    const Fractions growth = growth_of(used, pending, limit.askers);
    const double cap = limit.of_one * weight_of(user) * dominant;
    for (std::size_t resource = 0; resource < allowed.size(); ++resource)
      allowed[resource] += user.asks ? cap * growth[resource] : used[resource];
  }
  double multiple = 0;
  for (std::size_t resource = 0; resource < allowed.size(); ++resource) {
    if (guarantee[resource] > 0) multiple = std::max(multiple, allowed[resource] / guarantee[resource]);
  }
  limit.of_all = without_noise(multiple);
  return limit;
}

}  // namespace fedq::yarn
