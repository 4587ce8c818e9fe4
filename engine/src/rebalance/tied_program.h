// The local guarantees in tied sub-clusters, where a cell's resources move together.
//
// A variable is a cell's move from its baseline, as a fraction of its sub-cluster's capacity. A tied cell has
// one for all resources, and any other has one for each, so that it can make up for the tied ones. Equations
// keep children within their parent, and each queue's sum in every resource. These couple the resources, so
// it is a linear program and no flow. The rules are penalties of falling weight.
//
// Complexity: one dual simplex, with a few columns per cell and resource.
#pragma once

#include <vector>

#include "rebalance/rules.h"

namespace fedq::detail {

/// By resource: the exact amounts, of which only those in tied sub-clusters are set. The matrices are empty
/// if there is no such sub-cluster.
using TiedAmounts = std::vector<CellMatrix<double>>;

TiedAmounts place_tied_cells(const Rules& rules, const Aims& aims);

}  // namespace fedq::detail
