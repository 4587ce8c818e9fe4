#include "queues/calculators.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fedq/model/inferred_fairness.h"
#include "fedq/model/matrices.h"

namespace fedq::queues {
namespace {

bool is_marked_memory_only(const Federation& partition, SubClusterId sub_cluster) {
  return partition.details(sub_cluster).schedules_by == SchedulesBy::kMemory;
}

/// Of a sub-cluster without a file: `each` where nothing tells, since all its resources then go on counting.
/// A chosen mode says nothing of the schedulers, but a mark on another sub-cluster does.
std::optional<Fairness> present_calculator(const Federation& partition, SubClusterId sub_cluster) {
  if (is_marked_memory_only(partition, sub_cluster)) return Fairness::kMemory;
  if (!has_chosen_fairness(partition)) return partition.fairness();
  const auto ids = partition.sub_clusters();
  const bool is_mixed = std::any_of(ids.begin(), ids.end(),
                                    [&](SubClusterId id) { return is_marked_memory_only(partition, id); });
  return is_mixed ? std::optional(Fairness::kDominant) : std::nullopt;
}

/// Without any, the mode changes no figure.
bool has_load(const Federation& partition) {
  const auto resources = partition.resources();
  return std::any_of(resources.begin(), resources.end(), [&](ResourceId resource) {
    const Load& load = partition.load(resource);
    return (load.used.row(0) > 0).any() || (load.pending.row(0) > 0).any();
  });
}

Fairness mode_for(const std::set<Fairness>& calculators) {
  if (calculators.size() == 1) return *calculators.begin();
  return calculators.contains(Fairness::kEach) ? Fairness::kEach : Fairness::kDominant;
}

}  // namespace

std::optional<Fairness> follow_calculators(const Federation& partition, Calculators calculators,
                                           FederationBuilder& builder) {
  // Without memory, nothing would limit a sub-cluster that looks at memory alone.
  if (!partition.find_resource(kMemoryResource))
    std::erase_if(calculators, [](const auto& entry) { return entry.second == Fairness::kMemory; });
  if (calculators.empty()) return std::nullopt;
  std::set<Fairness> kinds;
  for (const SubClusterId sub_cluster : partition.sub_clusters()) {
    if (const std::optional<Fairness> present = present_calculator(partition, sub_cluster))
      calculators.try_emplace(sub_cluster, *present);
    if (calculators.contains(sub_cluster)) kinds.insert(calculators.at(sub_cluster));
  }

  const bool is_chosen = has_chosen_fairness(partition);
  for (const auto& [sub_cluster, calculator] : calculators) {
    // One mode cannot suit a mixed fleet, so there each that looks at memory alone says so itself.
    const bool takes_mark = kinds.size() > 1 || (is_chosen && is_marked_memory_only(partition, sub_cluster));
    builder.sub_cluster(partition.name(sub_cluster))
        .schedules_by(calculator == Fairness::kMemory && takes_mark ? SchedulesBy::kMemory
                                                                    : SchedulesBy::kAll);
  }
  const Fairness mode = mode_for(kinds);
  if (is_chosen || mode == partition.fairness()) return std::nullopt;
  if (partition.fairness() != Fairness::kEach || has_load(partition)) {
    builder.warn(
        fmt::format("the files change how resources are weighed; fairness is {} in place of {}, "
                    "unless you choose",
                    to_string(mode), to_string(partition.fairness())));
  }
  return mode;
}

}  // namespace fedq::queues
