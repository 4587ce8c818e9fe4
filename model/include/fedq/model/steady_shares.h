// The Fair Scheduler's guarantees, which are no fixed part of their parent's.
#pragma once

#include "fedq/model/federation.h"

namespace fedq {

/// States the guarantee of each cell of the top level that has `steady_share`, from the capacity and the
/// weights, minima and maxima as they are now.
Federation with_steady_shares(const Federation& federation, SubClusterId sub_cluster);

}  // namespace fedq
