// The Fair Scheduler's percentage of a max is of the cluster, so it does not follow the parent's max.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "fedq/model/federation.h"

namespace fedq::scenario {

/// The maxima that an overlay states in one sub-cluster: resources' names by path. An empty one is all.
using StatedMaxima = std::multimap<std::string, std::string, std::less<>>;
/// By sub-cluster.
using OverlaysMaxima = std::map<std::string, StatedMaxima>;

/// Restates the percentages below a max that the overlay has changed, so that each is the same part of the
/// cluster as in `before`. It leaves the overlay's own, and the sub-clusters without `steady_share`.
Federation with_fair_maxima_kept(Federation changed, const Federation& before, const OverlaysMaxima& stated);

}  // namespace fedq::scenario
