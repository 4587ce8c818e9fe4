// Gives a partition the fairness that a snapshot would, once some of its sub-clusters have other files.
#pragma once

#include <map>

#include "fedq/model/federation_builder.h"

namespace fedq::queues {

/// `memory` or `dominant`, for each sub-cluster whose file tells.
using Calculators = std::map<SubClusterId, Fairness>;

/// States which sub-clusters schedule by memory alone, and returns the partition's new mode. That is empty if
/// the mode stays, as a chosen one always does.
std::optional<Fairness> follow_calculators(const Federation& partition, Calculators calculators,
                                           FederationBuilder& builder);

}  // namespace fedq::queues
