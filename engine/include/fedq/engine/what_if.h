// What a federation looks like once it has lost sub-clusters.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/model/federation.h"

namespace fedq {

/// Removes these sub-clusters from every partition. What each leaf used and had pending in them becomes
/// pending, in whole containers, where the Router could send that work, in proportion to its local maxima.
/// Work with nowhere to go is added to `unroutable_work()`. The order of `lost` does not matter, and no work
/// passes through one of them. Ids change. Throws an `InputError` if an id is unknown or none would remain.
/// `progress` is called for each cell whose work moves, and may throw to end it.
Federation without(const Federation& federation, std::span<const std::string> lost,
                   const std::function<void()>& progress = {});
/// The same for one. The id may be that of a sub-cluster that only another partition has.
Federation without(const Federation& federation, std::string_view lost);
Federation without(const Federation& federation, SubClusterId lost);

/// The ids that `without` takes, those of the top level first.
std::vector<std::string> sub_clusters_of_all_partitions(const Federation& federation);

/// Sets `guaranteed` in the unroutable work that a what-if has added since `before`, in every partition.
/// `without` does so itself.
Federation with_former_guarantees(const Federation& after, const Federation& before);

}  // namespace fedq
