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
  const auto number = [](const std::string& text) { return json::to_number(json::trimmed(text)); };
  const double of_every_queue = number(setting(properties, "", "user-limit-factor")).value_or(1);
  for (SchedulerQueue& queue : scheduler.queues) {
    std::optional<UserLimit>& limit = queue.sharing.user_limit;
    const std::string& holder = queue.dynamic ? scheduler.queues[queue.parent].path : queue.path;
    const std::string key = queue.dynamic ? "leaf-queue-template.user-limit-factor" : "user-limit-factor";
    const auto record = records.find(holder);
    if (!limit || limit->of_one <= 0 || record == records.end() || !record->second.contains(key)) continue;
    const Replaced& replaced = record->second.at(key);
    const double promised = number(replaced.was).value_or(of_every_queue);
    // A factor that someone else has set since is theirs.
    if (promised < 0 || promised > limit->of_one || setting(properties, holder, key) != replaced.set)
      continue;
    limit->of_all = limit->of_all / limit->of_one * promised;
    limit->of_one = promised;
  }
}

}  // namespace fedq::yarn
