#include "settings/baseline_rules.h"

#include <algorithm>
#include <cassert>
#include <vector>

#include <fmt/core.h>

#include "fedq/model/messages.h"

#include "settings/maxima.h"

namespace fedq::yarn {
namespace {

std::optional<std::string> broken_by_shares(const SubClusterState& state, const Partition& partition,
                                            std::size_t parent) {
  const std::vector<std::size_t>& family = partition.children[parent];
  const double sum = sum_of_shares(family, partition.promised, QueueMode::kPercentage);
  const bool has_weights = std::ranges::any_of(
      family, [&](std::size_t child) { return partition.promised[child].mode == QueueMode::kWeight; });
  const CapacityValue& own = partition.promised[parent];
  const bool is_strict = partition.is_legacy && !state.is_on(parent, "allow-zero-capacity-sum") &&
                         (parent == 0 || own.mode == QueueMode::kPercentage);
  const bool is_empty = parent > 0 && own.is_zero();
  const std::string path = printable(partition.path(parent));
  if (partition.is_legacy && has_weights) {
    if (sum == 0) return std::nullopt;
    return fmt::format("the promises below {} mix percentages and weights", path);
  }
  if (is_strict && is_empty && sum > 0)
    return fmt::format("{} is promised nothing, but the queues below it are", path);
  const bool may_be_less = !partition.is_legacy || (sum == 0 && (!is_strict || is_empty));
  if (sum <= 100 + kPercentTolerance && (may_be_less || sum >= 100 - kPercentTolerance)) return std::nullopt;
  return fmt::format("the promises below {} add up to {}%, not 100%", path, decimal_text(sum, 4));
}

std::optional<std::string> broken_by_amounts(const Partition& partition, std::size_t parent) {
  Amounts sum(partition.scheduler.resources.size());
  for (const std::size_t child : partition.children[parent]) {
    const Amounts max = promised_absolute_max(partition, child);
    if (!max.empty() && partition.is_less(max, partition.promised[child].amounts))
      return fmt::format("{} is promised more than its maximum-capacity", printable(partition.path(child)));
    for (std::size_t resource = 0; resource < sum.size(); ++resource)
      sum[resource] += partition.promised[child].amount(resource);
  }
  if (parent == 0 || !partition.is_legacy || !partition.is_less(partition.promised[parent].amounts, sum))
    return std::nullopt;
  return fmt::format("the promises below {} add up to {}, which is more than its own",
                     printable(partition.path(parent)), absolute_text(sum, partition.scheduler.resources));
}

std::string in_partition(const Partition& partition, const std::string& rule) {
  return partition.label.empty() ? rule : fmt::format("in {}, {}", in_quotes(partition.label), rule);
}

std::optional<std::string> broken_rule(const SubClusterState& state, const Partition& partition) {
  const auto differs = [&](std::size_t queue) {
    return partition.promised[queue] != partition.values[queue];
  };
  const bool is_absolute = state.has_amounts(partition);
  for (std::size_t parent = 0; parent < state.children.size(); ++parent) {
    // The scheduler has taken what is in force.
    if (!state.is_divided(parent) ||
        (!differs(parent) && std::ranges::none_of(state.children[parent], differs)))
      continue;
    if (auto rule =
            is_absolute ? broken_by_amounts(partition, parent) : broken_by_shares(state, partition, parent)) {
      return in_partition(partition, *rule);
    }
  }
  return std::nullopt;
}

std::optional<std::string> above_maximum(const Partition& before, const Partition& after) {
  const Amounts& capacity = after.scheduler.capacity;
  const std::vector<float> promised = after.absolute_capacities(after.promised, capacity);
  const std::vector<float> earlier = before.absolute_capacities(before.promised, capacity);
  const std::vector<float> in_force = before.absolute_capacities(before.values, capacity);
  // The root's has room for the rounding of 32-bit floats.
  std::vector<double> max(promised.size(), 1 + 5e-7);
  for (std::size_t queue = 1; queue < max.size(); ++queue) {
    const SchedulerQueue& stated = after.scheduler.queues[queue];
    const CapacityValue& own = after.promised_max[queue];
    const bool is_lowered = own.mode == QueueMode::kPercentage && own != after.max_values[queue];
    max[queue] = max[stated.parent] * (is_lowered ? own.share : stated.configured.max_percent) / 100;
    if (!stated.dynamic && promised[queue] > max[queue] &&
        std::max(earlier[queue], in_force[queue]) <= max[queue]) {
      return in_partition(
          after, fmt::format("{} is promised {}% of the sub-cluster, and its maximum-capacity is {}% of it",
                             printable(stated.path), decimal_text(100.0 * promised[queue], 4),
                             decimal_text(100 * max[queue], 4)));
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> broken_rule(const SubClusterState& state) {
  std::optional<std::string> rule = broken_rule(state, state);
  for (const Partition* const other : state.other_partitions()) {
    if (!rule) rule = broken_rule(state, *other);
  }
  return rule;
}

std::optional<std::string> broken_maximum(const SubClusterState& before, const SubClusterState& after) {
  if (after.is_absolute) return std::nullopt;
  const std::vector<const Partition*> earlier = before.other_partitions();
  const std::vector<const Partition*> later = after.other_partitions();
  assert(earlier.size() == later.size());
  std::optional<std::string> rule = above_maximum(before, after);
  for (std::size_t other = 0; other < later.size() && !rule; ++other)
    rule = above_maximum(*earlier[other], *later[other]);
  return rule;
}

}  // namespace fedq::yarn
