// Divides each global max into local maxima, top down, once the guarantees are placed.
//
// A queue's cells start at their guarantees, and at what honours those (honoured_cells.h). A tied cell also
// starts at each resource's ideal, as far as that resource's own global max allows. The rest of the global
// max is spent on these in turn (max_filling.h): running work within the ideal, the ideal, the floor, and
// even room above all that. Each turn first serves what is in force, so a max falls only to pay for an
// earlier turn, and a result is its own next result. Every other cell goes home.
//
// Complexity: a walk is linear in the cells, with some ten fillings for each queue whose max is divided.
// `next` takes three walks and two isolated solves, and up to twenty more of each while a leaf is short.
#pragma once

#include <optional>
#include <span>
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
  /// The federation with no maxima in force but those of frozen cells.
  Federation with_frozen_maxima(const Federation& federation) const;
  /// Both are as `with_applied_maxima` takes them. These depend on the load alone, and on frozen cells.
  /// Without `honoured` cells they keep the global max even where that costs a leaf its guarantee.
  std::vector<QuotaMatrix> destination(const Guarantees& guarantees,
                                       std::span<const AmountMatrix> honoured = {}) const;
  /// These cost no leaf more of its guarantee than its floors do, are nearest to those in force, and keep the
  /// step limit.
  std::vector<QuotaMatrix> next(const Guarantees& guarantees) const;

 private:
  std::vector<AmountMatrix> honoured_cells(const Guarantees& guarantees) const;

  const Rules& rules_;
  Federation stated_;
  /// Empty if there is neither a global max nor one in force.
  std::optional<GlobalMaxima> global_;
};

}  // namespace fedq::detail
