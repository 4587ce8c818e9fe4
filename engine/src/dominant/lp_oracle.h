// The LP oracle: totals are feasible if a linear program (elastic_lp.h) finds grants for them in all
// resources and sub-clusters at once.
//
// A cut is a feasibility cut (Benders 1962), given by a dual y ≥ 0 for every constraint:
//
//   Σ over kinds of the least cost of its total under y (cost_curve.h)  ≤  Σ y × room, the dual objective
//
// That holds for any y, so the LP solver only has to propose the duals, and its tolerance cannot make a cut
// wrong. Once a cut is tight, every kind pays its least for good: most grants are settled, and the residual
// problem shrinks.
//
// Complexity: a query costs one dual simplex from the last basis, and a sort of each open kind's bundles.
#pragma once

#include "dominant/cost_curve.h"
#include "dominant/elastic_lp.h"
#include "dominant/witness.h"
#include "rounds/oracle.h"

namespace fedq::detail {

class LpOracle final : public FeasibilityOracle<Narrow> {
 public:
  /// `today` are grants that are likely to fit, by bundle. If there is a `warm_start`, each of its
  /// bottlenecks is tried in its turn, and they are replaced by the new ones.
  LpOracle(const Bundles& bundles, std::span<const double> today, DominantWarmStart* warm_start);

  Totals reach() const override { return reach_; }
  bool is_feasible(Totals totals) override;
  Fixed violation(Totals totals) const override;
  Fixed tolerance() const override { return tolerance_; }
  void close_cut(Totals totals) override;
  void begin_keep_round() override;
  void end_keep_round(Totals kept) override;

  /// Throws a `SolverError` if the final totals exceed a limit by more than the tolerances explain.
  Witness finish(Totals totals) &&;

 private:
  struct Cut {
    /// By open kind.
    std::vector<CostCurve> curves;
    std::vector<double> duals;
    double dual_objective = 0;
  };

  void open_all(Totals kept);
  bool fits_as_today(Totals totals) const;
  Cut cut_of(std::span<const double> duals) const;
  bool violates_cut(std::span<const double> duals, Totals totals);
  bool violates_passed_cut(Totals totals);
  bool violates_expected_cut(Totals totals);
  double cost(const Cut& cut, Totals totals) const;

  const Bundles& bundles_;
  ResidualProblem problem_;
  ElasticLp program_;
  Fixed tolerance_;
  bool keeping_ = false;
  std::vector<Fixed> reach_;
  std::span<const double> today_;
  /// By queue: what its own limits allow its kinds may be less than their reach says.
  std::vector<bool> is_reach_stale_;
  /// The totals that were last found feasible or closed at.
  std::vector<Fixed> reached_;
  Cut cut_;
  /// Whether there was a refusal since the last bottleneck.
  bool has_cut_ = false;
  /// The duals of earlier refusals.
  std::vector<std::vector<double>> passed_;
  std::int64_t queries_left_;
  std::vector<LpWarmStart> expected_;
  std::vector<LpWarmStart>* closed_;
  Witness witness_;
};

}  // namespace fedq::detail
