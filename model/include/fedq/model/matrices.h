// The numbers of a federation and of its solution: one queue × sub-cluster matrix per resource and quantity.
// This is the only public header that includes Eigen.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Core>

#include "fedq/model/ids.h"
#include "fedq/model/quota.h"

namespace fedq {

/// A row per queue, a column per sub-cluster.
template <typename Entry>
using CellMatrix = Eigen::Array<Entry, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using AmountMatrix = CellMatrix<Amount>;
/// Each entry is a `Quota::word()`.
using QuotaMatrix = CellMatrix<std::int64_t>;

/// What is configured for one resource. Where a queue does not exist, its max is the amount 0 and its
/// guarantee is unstated. Its max is 0 where it is `unlabelled` too. The root's row states nothing.
struct Quotas {
  std::vector<Amount> capacity;  ///< By sub-cluster.
  QuotaMatrix guaranteed;
  QuotaMatrix max;
  /// These three hold only amounts. Each is empty if no cell states one.
  QuotaMatrix min;
  QuotaMatrix applied;
  QuotaMatrix applied_max;
  std::vector<Quota> global_guaranteed;  ///< By queue.
  std::vector<Quota> global_max;         ///< By queue.
};

/// What runs and what waits, in one resource. A parent's row is the sum of its children's.
struct Load {
  AmountMatrix used;
  AmountMatrix pending;
};

/// The answer for one resource. Vectors are by queue, and `used` to `preempt` are sums over sub-clusters.
struct Allocation {
  AmountMatrix ideal_cells;
  std::vector<Amount> guaranteed;
  std::vector<Amount> max;
  std::vector<Amount> used;
  std::vector<Amount> pending;
  std::vector<Amount> ideal;
  std::vector<Amount> preempt;
  /// The guarantee among the sub-clusters that enforce the resource. Empty if all do.
  std::vector<Amount> enforced_guarantee;
};

class Federation;

/// The federation with these local guarantees in force, by resource, in every cell that exists, and with the
/// promised user limits. Ids stay the same.
Federation with_applied(const Federation& federation, std::span<const AmountMatrix> applied);

}  // namespace fedq
