#pragma once

#include <iosfwd>
#include <vector>

#include "fedq/io/yarn/apply.h"

namespace fedq::cli {

/// The sub-cluster's changes, without those that one of the plan's `partitions` shows.
std::vector<yarn::SettingChange> top_level_changes(const yarn::ApplyPlan& plan, std::size_t sub_cluster);

/// Every setting that changes, and what a rebalancing gains and leaves unplaced. Refusals are not printed.
void print_plan(const yarn::ApplyPlan& plan, std::ostream& out);

}  // namespace fedq::cli
