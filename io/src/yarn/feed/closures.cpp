#include "yarn/feed/closures.h"

#include <algorithm>
#include <cassert>

namespace fedq::yarn {
namespace {

/// The default of `yarn.scheduler.minimum-allocation-mb`.
constexpr Amount kSmallestMasterMb = 1024;

bool is_reached(std::optional<std::int64_t> limit, std::int64_t count) { return limit && count >= *limit; }

}  // namespace

bool starts_no_master(const Activity& leaf, const Activity& root) {
  if (leaf.waiting <= leaf.waiting_unmanaged || leaf.containers.used > 0 || leaf.containers.pending <= 0)
    return false;
  const Amount master_mb = leaf.pending_mb / leaf.containers.pending;
  const Amount master_vcores = leaf.pending_vcores / leaf.containers.pending;
  return leaf.fair_share_mb > 0 && leaf.master_share_mb < std::min(master_mb, kSmallestMasterMb) &&
         root.available_mb >= master_mb && root.available_vcores >= master_vcores;
}

ActivityByQueue activity_by_queue(const Scheduler& scheduler, const std::optional<QueueBeans>& beans) {
  ActivityByQueue activity(scheduler.queues.size());
  if (!beans) return activity;
  for (const QueueBean& bean : beans->beans) {
    const auto position = scheduler.positions.find(bean.path);
    if (position != scheduler.positions.end()) activity[position->second] = bean.activity;
  }
  return activity;
}

std::vector<Applications> count_applications(const Scheduler& scheduler, const ActivityByQueue& at_tree,
                                             const ActivityByQueue& now) {
  assert(at_tree.size() == scheduler.queues.size() && now.size() == scheduler.queues.size());
  std::vector<Applications> counts(scheduler.queues.size());
  for (std::size_t position = counts.size(); position-- > 0;) {
    const SchedulerQueue& queue = scheduler.queues[position];
    Applications& count = counts[position];
    if (!queue.has_children) {
      const std::optional<Activity>& bean = now[position];
      const std::optional<Activity>& before = at_tree[position];
      const bool has_moved = bean && (!before || bean->submitted != before->submitted ||
                                      bean->waiting != before->waiting || bean->running != before->running);
      count = has_moved && bean->running >= 0 && bean->waiting >= 0
                  ? Applications{bean->applications(), bean->applications(), bean->waiting}
                  : queue.admission.applications;
    }
    // What a queue's own limit holds back does not count towards its ancestors' limits.
    if (const std::optional<std::int64_t>& most = queue.admission.most_runnable)
      count.held_back = count.runnable - std::clamp<std::int64_t>(*most, 0, count.runnable);
    count.runnable -= count.held_back;
    if (position == 0) break;
    counts[queue.parent].accepted += count.accepted;
    counts[queue.parent].runnable += count.runnable;
  }
  return counts;
}

std::vector<bool> closed_queues(const Scheduler& scheduler, std::span<const Applications> applications,
                                const ActivityByQueue& activity, std::optional<std::int64_t> system_limit) {
  const bool is_fair = scheduler.kind == SchedulerKind::kFair;
  const std::size_t size = scheduler.queues.size();
  assert(applications.size() == size && activity.size() == size);
  std::vector<bool> closed(size);
  // The count never passes the limit, so a larger one shows that the limit is not the stock one.
  closed[0] = !is_fair && (system_limit ? applications[0].accepted >= *system_limit
                                        : applications[0].accepted == kStockSystemLimit);
  for (std::size_t position = 0; position < size; ++position) {
    const SchedulerQueue& queue = scheduler.queues[position];
    const Admission& admission = queue.admission;
    closed[position] = closed[queue.parent] || admission.is_stopped ||
                       is_reached(admission.most_accepted, applications[position].accepted) ||
                       is_reached(admission.most_runnable, applications[position].runnable) ||
                       (is_fair && !queue.has_children && activity[position] && activity[0] &&
                        starts_no_master(*activity[position], *activity[0]));
  }
  // A parent whose new children would be closed stays open for as long as one of its present children is.
  std::vector<bool> has_open_child(size);
  for (std::size_t position = size; position-- > 0;) {
    const SchedulerQueue& queue = scheduler.queues[position];
    if (queue.admission.creates_closed_children && !has_open_child[position]) closed[position] = true;
    if (!closed[position]) has_open_child[queue.parent] = true;
  }
  return closed;
}

std::map<std::string, std::int64_t> application_room(const Scheduler& scheduler,
                                                     std::span<const Applications> applications,
                                                     const std::vector<bool>& closed,
                                                     std::optional<std::int64_t> system_limit) {
  // More than a Router sends to one queue between two polls.
  constexpr std::int64_t kPlenty = 1000;
  std::vector<std::int64_t> room(scheduler.queues.size(), kPlenty);
  if (scheduler.kind == SchedulerKind::kCapacity) {
    if (system_limit) room[0] = std::min(kPlenty, *system_limit - applications[0].accepted);
    if (closed[0]) room[0] = 0;
  }
  std::map<std::string, std::int64_t> by_path;
  for (std::size_t position = 0; position < room.size(); ++position) {
    const SchedulerQueue& queue = scheduler.queues[position];
    std::int64_t& own = room[position];
    own = queue.admission.is_stopped ? 0 : room[queue.parent];
    if (const auto& most = queue.admission.most_accepted)
      own = std::min(own, *most - applications[position].accepted);
    const bool is_leaf = position > 0 && !queue.has_children && !queue.auto_create;
    if (is_leaf && own > 0 && (own < kPlenty || closed[position])) by_path[queue.path] = own;
  }
  return by_path;
}

}  // namespace fedq::yarn
