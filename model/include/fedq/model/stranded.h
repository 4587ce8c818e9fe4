#pragma once

#include <vector>

#include "fedq/model/solution.h"

namespace fedq {

/// How much of each resource is handed out that no work can use, for lack of another resource to go with it.
/// By resource, in its own unit.
///
/// It is the sum over the leaf cells under `top` of the ideal less the most of the cell's running and pending
/// bundles, by size, that fits inside that ideal. Where several mixes have that size, the one with the most
/// running work counts. If a bundle states more containers than it has units of a resource, the containers
/// that hold those units are fitted first, and the rest do without it. A sub-cluster that schedules by memory
/// strands nothing.
std::vector<double> stranded(const Solution& solution, QueueId top = kRoot);

/// One entry of the above, at the cost of them all.
double stranded(const Solution& solution, ResourceId resource);

}  // namespace fedq
