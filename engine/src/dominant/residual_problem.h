// The residual problem of dominant fairness: the bundles whose grants can change, and the room that the
// settled ones leave. A bundle that meets no constraint is settled from the start, since it is granted in the
// end and is in nobody's way before. The rest shrinks with every bottleneck.
#pragma once

#include <cmath>

#include "dominant/bundles.h"
#include "numeric/arithmetic.h"
#include "numeric/linear_program.h"

namespace fedq::detail {

/// One whole share in fixed point. No total is above the number of resources, and sums of reaches are capped.
inline constexpr Narrow::Fixed kWholeShare = Narrow::Fixed{1} << 47;

inline double as_share(Narrow::Fixed total) { return static_cast<double>(total) / kWholeShare; }
/// Rounds up, so that no bundle is too small to be granted.
inline Narrow::Fixed as_total(double share) {
  constexpr double kMoreThanAny = 1 << 13;
  return static_cast<Narrow::Fixed>(std::ceil(std::clamp(share, -kMoreThanAny, kMoreThanAny) * kWholeShare));
}

/// Each resource adds at most 1 to the root's share.
inline Narrow::Fixed out_of_reach(const Bundles& bundles) { return as_total(bundles.resources + 1); }

/// Shares are multiplied by this in a linear program, to lift them far above its tolerance.
inline constexpr double kProgramScale = 1e4;

struct ResidualProblem {
  struct Kind {
    int node;
    /// Its open bundles.
    std::vector<int> bundles;
    double settled = 0;
    /// The running work that it must keep, less what is settled.
    double kept = 0;
  };
  /// A kind's open part, cut to what its bundles can hold.
  struct Need {
    double total;
    double running;
    /// What its open bundles could hold.
    double most_running;
    double most_pending;
  };

  explicit ResidualProblem(const Bundles& all) : bundles(all) {}

  /// Opens all bundles again, or the running ones alone. `kept` is by node, or empty for none.
  void open(bool running_only, std::span<const Narrow::Fixed> kept);

  Need need(const Kind& kind, Narrow::Fixed total) const;
  /// The caller takes the bundle off the kind's list.
  void settle(Kind& kind, int bundle, double grant);
  /// Settles the kinds that are granted all that is open to them, and drops those with nothing open.
  void settle_full_kinds(std::span<const Narrow::Fixed> totals);

  /// By constraint: whether the open bundles can exceed it.
  std::vector<bool> can_bind() const;
  /// Adds a row for each of those. Returns the row of each constraint, or
  /// −1.
  std::vector<int> add_constraint_rows(ProgramDraft& draft) const;
  /// To the draft's last column.
  void add_uses(int bundle, std::span<const int> constraint_rows, ProgramDraft& draft) const;

  const Bundles& bundles;
  std::vector<Kind> kinds;
  /// By constraint.
  std::vector<double> room;
  /// By bundle: the upper bound of an open one, and the grant of a settled one.
  std::vector<double> most;
};

}  // namespace fedq::detail
