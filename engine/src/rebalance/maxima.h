// Divides each global max into local maxima, top down, once the guarantees are placed.
//
// A queue's cells start at their guarantees, and the global max is spent on these in turn (max_filling.h):
// running work within the ideal, the ideal, the floor, and even room above all that. Each turn first serves
// what is in force, so a max falls only to pay for an earlier turn, and a result is its own next result.
// Every other cell goes home.
//
// Complexity: linear in the cells, and some ten fillings for each queue whose max is divided.
#pragma once

#include <optional>
#include <vector>

#include "rebalance/all_resources.h"
#include "rebalance/global_maxima.h"

namespace fedq::detail {

class MaximaDivider {
 public:
  /// `stated` has the maxima in force, and the ids of the rules' federation, which has none. The rules must
  /// outlive the divider.
  MaximaDivider(const Rules& rules, Federation stated);

  bool divides_any() const { return global_ && global_->is_divided.any(); }
  /// Both are as `with_applied_maxima` takes them. These depend on the load alone, and on frozen cells.
  std::vector<QuotaMatrix> destination(const Guarantees& guarantees) const;
  /// These are nearest to those in force, and within the step limit.
  std::vector<QuotaMatrix> next(const Guarantees& guarantees) const;

 private:
  const Rules& rules_;
  Federation stated_;
  /// Empty if there is neither a global max nor one in force.
  std::optional<GlobalMaxima> global_;
};

}  // namespace fedq::detail
