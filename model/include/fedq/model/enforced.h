#pragma once

#include <vector>

#include "fedq/model/federation.h"

namespace fedq {

/// The sub-clusters that schedule by memory alone.
std::vector<SubClusterId> scheduled_by_memory(const Federation& federation);

/// What the schedulers enforce: in those sub-clusters, every resource but memory has no capacity and no load.
/// Ids stay the same. It is a view for solving, and must not be changed or written.
Federation as_enforced(const Federation& federation);

}  // namespace fedq
