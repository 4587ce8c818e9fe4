// What a federation looks like once it has lost sub-clusters.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "fedq/model/federation.h"

namespace fedq {

/// Removes these sub-clusters from every partition. What each leaf used and had pending in them becomes
/// pending, in whole containers, where the Router could send that work, in proportion to its local maxima.
/// Work with nowhere to go is added to `unroutable_work()`. The order of `lost` does not matter, and no work
/// passes through one of them. Ids change. Throws an `InputError` if an id is unknown or none would remain.
Federation without(const Federation& federation, std::span<const std::string> lost);
/// The same for one. The id may be that of a sub-cluster that only another partition has.
Federation without(const Federation& federation, std::string_view lost);
Federation without(const Federation& federation, SubClusterId lost);

}  // namespace fedq
