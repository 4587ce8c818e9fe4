// The one definition of *short*, which the dashboard, the metrics and the alert all show.
//
// A leaf is short of the waiting containers that fit, whole, within its ideal, its guarantee and its
// local maxima in every resource, whether or not the scheduler would start them now. So it is not short of
// memory when GPUs hold it back, nor of half a container. Where a parent is the holder, what that lacks of
// its guarantee counts for its leaves, the first ones first. A parent is short of what its leaves are.
#pragma once

#include <optional>
#include <vector>

#include "fedq/model/solution.h"

namespace fedq {

/// By queue and then resource. An entry is empty where no guarantee is enforced for any leaf: neither it nor
/// its holder has one, or fairness is `memory` and the resource is another.
std::vector<std::vector<std::optional<Amount>>> shortfalls(const Solution& solution);

}  // namespace fedq
