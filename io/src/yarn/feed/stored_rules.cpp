#include "yarn/feed/stored_rules.h"

#include <algorithm>

#include "fedq/json/decimal.h"
#include "fedq/json/document.h"

namespace fedq::yarn {

/// A parent that states no ordering has its own parent's.
void take_priorities(Scheduler& scheduler, const Properties& properties) {
  std::vector<bool> by_priority(scheduler.queues.size());
  for (std::size_t position = 0; position < by_priority.size(); ++position) {
    SchedulerQueue& queue = scheduler.queues[position];
    const auto stated = [&](std::string_view key) {
      return std::string(json::trimmed(setting(properties, queue.path, key)));
    };
    if (by_priority[queue.parent]) {
      queue.sharing.priority = static_cast<std::int32_t>(
          std::clamp<std::int64_t>(json::to_integer(stated("priority")).value_or(0), INT32_MIN, INT32_MAX));
    }
    const std::string ordering = stated("ordering-policy");
    by_priority[position] = ordering.empty() ? by_priority[queue.parent] : ordering == kPriorityOrdering;
  }
}

void take_promised_user_limits(Scheduler& scheduler, const Properties& properties, const Records& records) {
  for (SchedulerQueue& queue : scheduler.queues) {
    std::optional<UserLimit>& limit = queue.sharing.user_limit;
    const std::optional<RaisedFactor> factor =
        queue.dynamic ? raised_factor(properties, records, scheduler.queues[queue.parent].path,
                                      "leaf-queue-template.user-limit-factor")
                      : raised_factor(properties, records, queue.path, "user-limit-factor");
    // The tree and the store are read at different moments, so only the tree tells what is in force.
    if (!limit || !factor || factor->promised > limit->of_one) continue;
    limit->raise = limit->of_one / factor->promised;
    limit->of_all = limit->of_all / limit->of_one * factor->promised;
    limit->of_one = factor->promised;
  }
}

}  // namespace fedq::yarn
