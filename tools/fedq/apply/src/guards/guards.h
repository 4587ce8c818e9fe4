// When a rebalancing must wait. Each `check_` function adds its reasons to the plan's refusals.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fedq/io/yarn/apply.h"

namespace fedq::yarn {

/// Checks the cool-down, and that no member of the last run is left out.
void check_last_run(ApplyPlan& plan, const ApplyOptions& options);
/// A sentence for each resource of which too much running work in one partition would lose its guarantee.
std::vector<std::string> too_much_preemptable(std::span<const ApplyPlan::SubCluster> parts,
                                              const ApplyOptions& options);
/// Checks that no `zk` store would fill up. Throws a `ClusterError` if a store that is to change does not
/// tell.
void check_stores(ApplyPlan& plan, std::span<const ApplyTarget> targets, const ApplyOptions& options);

/// The time from `time_ms` to the plan. Never negative, though clocks differ.
std::chrono::milliseconds since(const ApplyPlan& plan, std::int64_t time_ms);
/// A time for a sentence, such as "90 s" or "30 min".
std::string rounded_time(std::chrono::milliseconds time);

}  // namespace fedq::yarn
