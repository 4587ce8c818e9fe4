// The elastic LP, which asks whether totals fit:
//
//   minimise    Σ overflow
//   subject to  Σ rate × grant − overflow ≤ room    for each constraint
//               Σ grant = total,  Σ running grant ≥ kept    for each kind
//               0 ≤ grant ≤ most,  overflow ≥ 0
//
// It is always feasible, and the duals of its constraints say which of them are in the way. Only the kinds'
// totals change from one query to the next, so the dual simplex goes on from its last basis, also when the
// program is rebuilt for a smaller residual problem.
#pragma once

#include <optional>

#include "dominant/residual_problem.h"
#include "dominant/warm_start.h"

namespace fedq::detail {

class ElasticLp {
 public:
  /// `warm_start` gives kinds their slots, and may be null if no warm start is asked for.
  ElasticLp(const ResidualProblem& problem, DominantWarmStart* warm_start);

  /// Call it before the residual problem changes.
  void discard();
  void solve(std::span<const Narrow::Fixed> totals);

  /// The last solve's basis with these duals, and the way to start from them. After `start_from`, `duals` are
  /// the warm start's.
  LpWarmStart warm_start(std::span<const double> duals);
  void start_from(const LpWarmStart& warm_start);

  /// By constraint, after `solve`. A dual is from 0 to 1.
  const std::vector<double>& duals() const { return duals_; }
  const std::vector<double>& overflows() const { return overflows_; }
  /// By bundle, after `solve`, with the settled ones.
  std::vector<double> grants() const;

 private:
  using Status = LinearProgram::Status;

  void build();
  void save_statuses();
  void load_statuses();
  /// Calls `visit(own status, status in warm_start)` for every open kind and bundle.
  template <typename Start, typename Visit>
  void pair_statuses(Start& warm_start, Visit visit);
  /// Calls `visit(status, is_row, position)` for every row and column.
  template <typename Visit>
  void for_each_status(Visit visit);

  const ResidualProblem& problem_;
  /// By node, for kinds.
  std::vector<std::size_t> slots_;
  std::size_t slot_count_ = 0;
  std::optional<LinearProgram> program_;
  std::vector<int> constraint_rows_;
  /// The rows of a kind follow: its total, then its running work.
  int first_kind_row_ = 0;
  std::vector<double> duals_;
  std::vector<double> overflows_;

  std::vector<Status> bundle_status_;
  std::vector<Status> overflow_status_;
  std::vector<Status> constraint_status_;
  std::vector<Status> total_status_;
  std::vector<Status> running_status_;
};

}  // namespace fedq::detail
