// Which queues would reject a new application, or would not let it start.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fedq/io/yarn/scheduler.h"

#include "yarn/replies/queue_beans.h"

namespace fedq::yarn {

/// By position in the scheduler: what each queue's bean says about applications. Empty where there is none.
using ActivityByQueue = std::vector<std::optional<Activity>>;

ActivityByQueue activity_by_queue(const Scheduler& scheduler, const std::optional<QueueBeans>& beans);

/// No reply states the Fair Scheduler's `maxAMShare`. One that is too small for any master shows once a
/// master waits in an empty queue, though the cluster has room for it.
bool starts_no_master(const Activity& leaf, const Activity& root);

/// Each queue's applications, its descendants' included. `at_tree` was read just before the scheduler, so the
/// scheduler's counts are the fresher ones until a bean moves.
std::vector<Applications> count_applications(const Scheduler& scheduler, const ActivityByQueue& at_tree,
                                             const ActivityByQueue& now);

/// By position. Every queue below a closed one is closed. `system_limit` is the most applications that the
/// whole Capacity Scheduler takes, if that is known.
std::vector<bool> closed_queues(const Scheduler& scheduler, std::span<const Applications> applications,
                                const ActivityByQueue& activity, std::optional<std::int64_t> system_limit);

/// For `Health::application_room`.
std::map<std::string, std::int64_t> application_room(const Scheduler& scheduler,
                                                     std::span<const Applications> applications,
                                                     const std::vector<bool>& closed,
                                                     std::optional<std::int64_t> system_limit);

}  // namespace fedq::yarn
