#pragma once

#include <vector>

#include "fedq/model/federation.h"
#include "fedq/model/matrices.h"

namespace fedq {

/// What the stated quotas of one resource come to in each sub-cluster.
struct LocalCapacity {
  CellMatrix<double> guaranteed;
  AmountMatrix max;
};

LocalCapacity local_capacity(const Federation& federation, ResourceId resource);

/// By queue, with the fractions that a solution rounds away.
std::vector<double> global_guarantees(const Federation& federation, ResourceId resource);

}  // namespace fedq
