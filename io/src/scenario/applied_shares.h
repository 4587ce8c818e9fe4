// What an overlay of capacity does to the guarantees and maxima in force.
#pragma once

#include "fedq/model/federation_builder.h"

namespace fedq::scenario {

/// `applied` and `appliedMax` are amounts, but a tied sub-cluster's scheduler holds them as fractions, so
/// they follow its capacity as its baseline does. Call it when `resource` gets a new `capacity`, before the
/// overlay's own queues are read. `builder` has gone on from `base`.
void scale_applied_shares(const Federation& base, SubClusterId sub_cluster, FederationBuilder& builder,
                          ResourceKey resource, Amount capacity);

}  // namespace fedq::scenario
