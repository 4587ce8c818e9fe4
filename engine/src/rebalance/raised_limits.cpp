#include "rebalance/raised_limits.h"

#include <algorithm>

#include "fedq/model/delta.h"
#include "fedq/model/scheduler_rules.h"

namespace fedq::detail {
namespace {

/// Gives each cell that states an applied user limit the one that `limit_of(queue, sub_cluster)` returns.
Delta restating_applied_user_limits(const Federation& federation, const auto& limit_of) {
  Delta delta;
  if (!stated_rules(federation).user_limit) return delta;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    SubClusterChange change{.id = federation.name(sub_cluster)};
    for (const QueueId queue : federation.queues()) {
      if (!federation.settings(queue, sub_cluster).applied_user_limit ||
          federation.tree().name(queue) == QueueTree::kSelf)
        continue;
      change.cells.push_back({.queue = federation.path(queue)});
      change.cells.back().applied_user_limit.emplace(limit_of(queue, sub_cluster));
    }
    if (!change.cells.empty()) delta.sub_clusters.push_back(std::move(change));
  }
  return delta;
}

}  // namespace

std::optional<Federation> with_promised_user_limits(const Federation& federation) {
  const Delta delta = restating_applied_user_limits(
      federation, [](QueueId, SubClusterId) { return std::optional<double>(); });
  if (delta.sub_clusters.empty()) return std::nullopt;
  return apply_delta(federation, delta);
}

Federation with_guarantees(const Rules& rules, const Guarantees& guarantees) {
  const Federation& federation = rules.federation();
  const Delta delta = restating_applied_user_limits(federation, [&](QueueId queue, SubClusterId sub_cluster) {
    double part = 1;
    for (const ResourceId resource : federation.resources()) {
      const Amount before = rules.local(resource).in_force(index(queue), index(sub_cluster));
      const Amount after = guarantees[index(resource)](index(queue), index(sub_cluster));
      if (after > before) part = std::min(part, static_cast<double>(before) / static_cast<double>(after));
    }
    const CellSettings& settings = federation.settings(queue, sub_cluster);
    const double limit = *settings.applied_user_limit * part;
    return part == 1 || limit > settings.user_limit.value_or(limit) ? std::optional(limit) : std::nullopt;
  });
  const Federation result = with_applied(federation, guarantees);
  return delta.sub_clusters.empty() ? result : apply_delta(result, delta);
}

}  // namespace fedq::detail
