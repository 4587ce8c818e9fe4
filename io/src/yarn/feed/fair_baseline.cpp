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

/// Whether the scheduler runs on the baseline, and differs from it only in how it rounds.
bool runs_on_baseline(const Scheduler& scheduler, const LocalShares& promised, const LocalShares& reported) {
  const std::string& memory = scheduler.resources[kMemory].name;
  const Amount rounding = std::ssize(reported) + (scheduler.capacity[kMemory] / 10'000);
  return std::ranges::equal(promised, reported, [&](const auto& left, const auto& right) {
    return left.first == right.first && left.second.min == right.second.min &&
           left.second.max == right.second.max &&
           std::abs(left.second.guaranteed.at(memory) - right.second.guaranteed.at(memory)) <= rounding;
  });
}

}  // namespace

std::optional<std::string> take_fair_baseline(Tree& tree, const FileStore& file) {
  const std::string name = printable(file.path().string());
  if (file.kind() != SchedulerKind::kFair)
    throw InputError(name +
                     " is for the Capacity Scheduler, and its ResourceManager runs the Fair Scheduler");
  Scheduler& scheduler = tree.scheduler;
  const LocalShares promised = shares_under(scheduler, file.queues());
  const LocalShares reported = reported_shares(scheduler);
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
  if (!runs_on_baseline(scheduler, promised, reported)) tree.baseline = std::move(baseline);
  const std::optional<std::string> difference = queue_difference(promised, reported);
  if (!difference) return std::nullopt;
  return fmt::format("its baseline is from {}, which it has not loaded: {}", name, *difference);
}

}  // namespace fedq::yarn
