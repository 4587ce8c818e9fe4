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

UserLimit limit_at(double factor, const Fractions& guarantee, const QueueFields& fields,
                   const SchedulerQueue& leaf, const Scheduler& scheduler) {
  const double dominant = std::ranges::max(guarantee);
  UserLimit limit{.of_one = std::min(factor, kLargestUserFactor),
                  .askers = std::ranges::count_if(fields.users, &UserFields::asks)};
  if (limit.askers == 0 || dominant <= 0) {
    double weights = fields.users.empty() ? 1 : 0;
    for (const UserFields& user : fields.users)
      weights += user.asks || limit.askers == 0 ? weight_of(user) : 0;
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

}  // namespace

std::optional<UserLimit> read_user_limit(const QueueFields& fields, const SchedulerQueue& leaf,
                                         const Scheduler& scheduler) {
  if (!(fields.user_limit_factor >= 0)) return std::nullopt;
  const Fractions guarantee = guarantee_of(leaf, scheduler);
  // Without nodes every guarantee is 0, but a what-if may bring some.
  const Configured& configured = leaf.configured;
  const bool awaits_nodes = scheduler.capacity[kMemory] == 0 && configured.may_use_partition &&
                            (configured.percent > 0 || configured.weight > 0 || configured.min[kMemory] > 0 ||
                             !configured.entries.empty());
  if (std::ranges::max(guarantee) <= 0 && !awaits_nodes) return std::nullopt;
  return limit_at(fields.user_limit_factor.value_or(1), guarantee, fields, leaf, scheduler);
}

UserLimit count_users(const QueueFields& fields, const SchedulerQueue& leaf, const Scheduler& scheduler) {
  if (fields.users.empty()) return {};
  const std::optional<UserLimit>& limit = leaf.sharing.user_limit;
  if (!limit || limit->of_one <= 0)
    return limit_at(1, guarantee_of(leaf, scheduler), fields, leaf, scheduler);
  const double users = limit->of_all / limit->of_one;
  const double round = std::round(users * 100) / 100;
  return {.of_all = std::abs(users - round) * limit->of_one < 1e-6 ? round : users, .askers = limit->askers};
}

}  // namespace fedq::yarn
