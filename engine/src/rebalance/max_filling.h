// Progressive filling (Bertsekas and Gallager, Data Networks, 6.5.2) of one queue's local maxima, under one
// budget for each resource.
//
// A variable is one cell of one resource. In a tied sub-cluster it is the cell of the finest resource, and
// the others follow that as the same fraction, rounded down. Variables rise together, and each stops at its
// target or when a budget that it draws on is spent.
//
// Invariant: no sum rises past its budget. After a call, no variable that is short of its target can rise.
// Complexity: a call is at most one bisection for each resource, and each try of that is linear in the cells.
#pragma once

#include <vector>

#include "fedq/model/matrices.h"

namespace fedq::detail {

/// One queue's amounts: a row per resource, a column per sub-cluster.
using QueueCells = AmountMatrix;
/// By variable.
using MaxLevels = Eigen::ArrayX<Amount>;

/// `amount` of `from`, as the same part of `to`, rounded down. Precondition: `from` is above 0.
inline Amount same_part(Amount amount, Amount from, Amount to) {
  return static_cast<Amount>(static_cast<__int128>(amount) * to / from);
}

struct MaxProblem {
  struct Variable {
    int resource;
    int sub_cluster;
    bool is_tied;
  };

  std::vector<Variable> variables;
  QueueCells capacity;
  /// The promised max, within the parent's new one.
  QueueCells top;
  /// These are equal in a cell that no variable moves.
  QueueCells low;
  QueueCells high;
  /// The cells that draw on their resource's budget.
  CellMatrix<bool> counts;
  Eigen::ArrayX<Amount> budget;

  /// Each variable's own cell.
  MaxLevels levels_of(const QueueCells& amounts) const;
  /// The least levels that give every cell that counts its amount.
  MaxLevels covering(const QueueCells& amounts) const { return covering_all(counts.select(amounts, 0)); }
  /// The same for all cells.
  MaxLevels covering_all(const QueueCells& amounts) const;
  /// Raises each variable's `low`, whatever the budgets are.
  void raise_low(const MaxLevels& levels);
};

class MaxFilling {
 public:
  /// It starts at the problem's `low`. The problem must outlive it.
  explicit MaxFilling(const MaxProblem& problem);

  /// Every variable reaches the same part of its target.
  void raise_in_proportion(const MaxLevels& target);
  /// Every variable gets the same room above `base`, as a part of its `top`.
  void raise_with_even_room(const MaxLevels& target, const MaxLevels& base);

  MaxLevels levels() const { return problem_.levels_of(amounts_); }
  const QueueCells& amounts() const { return amounts_; }

 private:
  void raise(const MaxLevels& target, const MaxLevels& base, const MaxLevels& slope);
  void raise_alone(int variable, Amount most);
  /// Calls `visit(resource, sub_cluster, amount)` for each cell that the variable moves.
  void for_each_cell(int variable, Amount level, const auto& visit) const;
  bool fits(const MaxLevels& levels) const;
  bool fits(int variable, Amount level) const;
  void set(int variable, Amount level);

  const MaxProblem& problem_;
  QueueCells amounts_;
  /// By resource: what is left of its budget.
  Eigen::ArrayX<Amount> left_;
};

}  // namespace fedq::detail
