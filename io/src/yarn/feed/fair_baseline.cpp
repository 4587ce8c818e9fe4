#include "yarn/feed/fair_baseline.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "fedq/io/yarn/allocation_file.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

namespace fedq::yarn {
namespace {

/// Whether they differ only in how a scheduler rounds. A max may be a percentage.
bool are_alike(const Scheduler& scheduler, const LocalShares& first, const LocalShares& second) {
  const std::string& memory = scheduler.resources[kMemory].name;
  const Amount rounding = std::ssize(second) + (scheduler.capacity[kMemory] / 10'000);
  const auto is_near = [](const auto& left, const auto& right) {
    return std::abs(left.second - right.second) <= 1;
  };
  return std::ranges::equal(first, second, [&](const auto& left, const auto& right) {
    return left.first == right.first && left.second.min == right.second.min &&
           std::ranges::equal(left.second.max, right.second.max, is_near) &&
           std::abs(left.second.guaranteed.at(memory) - right.second.guaranteed.at(memory)) <= rounding;
  });
}

}  // namespace

bool take_fair_baseline(Tree& tree, const FileStore& file, std::vector<std::string>& warnings) {
  const std::string name = printable(file.path().string());
  if (file.kind() != SchedulerKind::kFair)
    throw InputError(name +
                     " is for the Capacity Scheduler, and its ResourceManager runs the Fair Scheduler");
  Scheduler& scheduler = tree.scheduler;
  const LocalShares promised = shares_under(scheduler, file.queues());
  const LocalShares reported = reported_shares(scheduler);
  const LocalShares in_file = shares_under(scheduler, file.queues_in_force());
  if (!are_alike(scheduler, in_file, reported)) {
    const bool is_rebalanced = !are_alike(scheduler, in_file, promised);
    warnings.push_back(fmt::format("it has not loaded {}: {}; {}", name,
                                   queue_difference(in_file, reported).value_or("its shares differ"),
                                   is_rebalanced ? "the baseline is the file's" : "the file is not used"));
    if (!is_rebalanced) return false;
  }
  Baseline baseline;
  baseline.guarantees.reserve(scheduler.queues.size());
  baseline.maxima.reserve(scheduler.queues.size());
  for (SchedulerQueue& queue : scheduler.queues) {
    const auto found = promised.find(queue.path);
    if (found == promised.end()) {
      baseline.guarantees.push_back(queue.guaranteed);
      baseline.maxima.push_back(queue.max);
      continue;
    }
    const LocalShare& share = found->second;
    const Amounts max = placed_amounts(scheduler, share.max);
    if (share.max != reported.at(queue.path).max)
      baseline.max_capacities[baseline.maxima.size()] = {QueueMode::kAbsolute, 0, max};
    baseline.guarantees.push_back(placed_amounts(scheduler, share.guaranteed));
    baseline.maxima.push_back(max);
    queue.configured.min = placed_amounts(scheduler, share.min);
    queue.sharing.weight = share.weight;
  }
  const bool has_own_maxima = std::ranges::equal(promised, in_file, [](const auto& left, const auto& right) {
    return left.second.max == right.second.max;
  });
  if (!has_own_maxima || !are_alike(scheduler, promised, reported)) tree.baseline = std::move(baseline);
  return true;
}

}  // namespace fedq::yarn
