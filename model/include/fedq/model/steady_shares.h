// The Fair Scheduler's guarantees, which are no fixed part of their parent's.
//
// Siblings get clamp(weight × R, min, max), with the R at which they add up to their parent's share. This is
// Hadoop's ComputeFairShares without its rounding to whole units. A sibling without `steady_share` keeps its
// guarantee, and the others divide the rest. A share is stated as a percentage of the parent's, or as an
// amount where a min or max holds it. A max below the min is raised to it. O(n log n) for n siblings.
#pragma once

#include <span>

#include "fedq/model/federation.h"

namespace fedq {

/// States the guarantee of each top-level cell of these sub-clusters that has `steady_share`, from the
/// capacity and the weights, minima and maxima as they are now.
Federation with_steady_shares(const Federation& federation, std::span<const SubClusterId> sub_clusters);
inline Federation with_steady_shares(const Federation& federation, SubClusterId sub_cluster) {
  return with_steady_shares(federation, std::span(&sub_cluster, 1));
}

/// The same, but only among siblings of which one has `steady_share` and states no guarantee. A stated one
/// that is no steady share stays, and its cell loses `steady_share`.
Federation with_missing_steady_shares(const Federation& federation,
                                      std::span<const SubClusterId> sub_clusters);

/// The same in every partition and sub-cluster of `changed`, but only for siblings whose inputs differ from
/// those in `before`. A guarantee that did not follow from its inputs was edited by hand: it stays, and its
/// cell loses `steady_share`. A new queue that states no guarantee takes `steady_share` from its siblings.
Federation with_steady_shares_after(const Federation& changed, const Federation& before);

}  // namespace fedq
