#include "yarn/feed/cell_rules.h"

#include <algorithm>

namespace fedq::yarn {
namespace {

/// Only the tree lists the users. Until it is read again, each further user who asks is given a weight of 1.
double present_user_limit(const UserLimit& limit, const std::optional<Activity>& at_tree,
                          const std::optional<Activity>& now) {
  if (!now || (at_tree && at_tree->asking_users == now->asking_users)) return limit.of_all;
  const std::int64_t newcomers = now->asking_users - limit.askers;
  if (newcomers <= 0) return limit.of_all;
  // Without askers, the limit has already counted everyone who was there, or the first to come.
  return limit.askers > 0 ? limit.of_all + static_cast<double>(newcomers) * limit.of_one
                          : std::max(limit.of_all, static_cast<double>(newcomers) * limit.of_one);
}

/// The Fair Scheduler does not count an unmanaged master towards the masters' share.
bool waits_only_unmanaged(const std::optional<Activity>& leaf, const Applications& applications) {
  return leaf && leaf->waiting_unmanaged >= applications.waiting;
}

}  // namespace

std::vector<CellSettings> cell_rules(const Scheduler& scheduler, std::span<const Applications> applications,
                                     const std::vector<bool>& closed, const ActivityByQueue& at_tree,
                                     const ActivityByQueue& now) {
  const bool is_fair = scheduler.kind == SchedulerKind::kFair;
  std::vector<CellSettings> rules(scheduler.queues.size());
  std::vector<bool> runs_too_many(rules.size());
  for (std::size_t position = 0; position < rules.size(); ++position) {
    const SchedulerQueue& queue = scheduler.queues[position];
    const Applications& count = applications[position];
    CellSettings& cell = rules[position];
    cell.closed = closed[position];
    cell.auto_create = queue.auto_create;
    cell.priority = queue.sharing.priority;
    cell.weight = queue.sharing.weight;
    if (is_fair && position > 0) {
      const bool divides_all = scheduler.queues[queue.parent].sharing.divides_all_resources;
      cell.steady_share = divides_all ? SchedulesBy::kAll : SchedulesBy::kMemory;
    }
    runs_too_many[position] = runs_too_many[queue.parent] || count.held_back > 0;
    if (queue.has_children) continue;

    cell.preemptable = queue.sharing.preemptable;
    if (const std::optional<UserLimit>& limit = queue.sharing.user_limit) {
      cell.user_limit = present_user_limit(*limit, at_tree[position], now[position]);
      if (limit->raise != 1) cell.applied_user_limit = *cell.user_limit * limit->raise;
    }
    if (!is_fair) {
      const double users = present_user_limit(queue.sharing.users, at_tree[position], now[position]);
      if (users != 1) cell.users = users;
    }
    // The counts are of all partitions, and a waiting master is pending in its own.
    const bool waits_elsewhere = !scheduler.partitions.empty() && queue.pending[kMemory] <= 0;
    if (count.waiting <= 0 || waits_elsewhere) continue;
    const Applications& in_tree = queue.admission.applications;
    cell.at_application_limit = runs_too_many[position] || in_tree.accepted > in_tree.runnable;
    cell.at_am_limit = queue.admission.is_at_am_limit;
    if (!is_fair) continue;
    cell.at_am_limit |= now[position] && now[0] && starts_no_master(*now[position], *now[0]);
    cell.at_am_limit &= count.waiting > count.held_back && !waits_only_unmanaged(now[position], count);
  }
  return rules;
}

}  // namespace fedq::yarn
