// The least that a kind must pay for a share, when each unit of a constraint costs its dual.
//
// The kind first takes its cheapest running bundles, up to the running work that it keeps, and then the
// cheapest of whatever is left: a fractional knapsack. So the cost is convex and piecewise linear in the
// share.
//
// Complexity: one sort of the kind's bundles.
#pragma once

#include "dominant/residual_problem.h"

namespace fedq::detail {

class CostCurve {
 public:
  CostCurve(const ResidualProblem& problem, const ResidualProblem::Kind& kind, std::span<const double> duals);

  bool is_free() const { return pieces_.back().unit_cost == 0; }
  /// Shares here are the kind's open part.
  double cost(double share) const;
  /// The share beyond which each further one costs something.
  double end_of_free() const;

  struct Grant {
    int bundle;
    double share;
  };
  /// The grants that every cheapest way of getting `share` has in common. Near ties are left open. If the
  /// kind `can_rise`, so are the bundles that cost nothing.
  std::vector<Grant> forced_grants(double share, bool can_rise) const;

 private:
  struct Piece {
    int bundle;
    bool running;
    double unit_cost;
    /// Taken for the running work that is kept.
    double kept;
    double rest;
  };

  /// The cheapest first.
  std::vector<Piece> pieces_;
  double kept_ = 0;
  double kept_cost_ = 0;
};

}  // namespace fedq::detail
