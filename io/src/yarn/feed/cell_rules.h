// The settings of each cell: the scheduler's rules as the tree gave them, brought up to date by the beans.
#pragma once

#include <span>
#include <vector>

#include "fedq/io/yarn/scheduler.h"
#include "fedq/model/settings.h"

#include "yarn/feed/closures.h"

namespace fedq::yarn {

/// By position. `at_tree` was read just before the scheduler, and `now` at this poll.
std::vector<CellSettings> cell_rules(const Scheduler& scheduler, std::span<const Applications> applications,
                                     const std::vector<bool>& closed, const ActivityByQueue& at_tree,
                                     const ActivityByQueue& now);

}  // namespace fedq::yarn
