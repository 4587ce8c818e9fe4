#include "dominant/own_limits.h"

#include <algorithm>

#include "numeric/tolerances.h"

namespace fedq::detail {
namespace {

using Kinds = std::span<const ResidualProblem::Kind>;

/// Overflow keeps the program feasible whatever the tolerances let through. It is too dear to be of other
/// use.
constexpr double kOverflowCost = 1e4;

class OwnLimitsProgram {
 public:
  OwnLimitsProgram(const ResidualProblem& problem, std::span<const Narrow::Fixed> totals,
                   const std::vector<bool>& can_bind)
      : problem_(problem), totals_(totals), can_bind_(can_bind), rows_(can_bind.size(), -1) {}

  /// Adds the block of one leaf, in which the kind `raised` is to get the most.
  void add(Kinds leaf, const ResidualProblem::Kind& raised) {
    for (const ResidualProblem::Kind& kind : leaf) add_rows(kind);
    for (const ResidualProblem::Kind& kind : leaf) {
      const ResidualProblem::Need need = problem_.need(kind, totals_[kind.node]);
      const int total = draft_.add_row(need.total * kProgramScale, ProgramDraft::kUnbounded);
      const int running = draft_.add_row(need.running * kProgramScale, ProgramDraft::kUnbounded);
      if (&kind == &raised) blocks_.push_back({&kind, {}});
      for (const int id : kind.bundles) {
        const int column = draft_.add_column(0, problem_.most[id] * kProgramScale, &kind == &raised ? -1 : 0);
        problem_.add_uses(id, rows_, draft_);
        draft_.add_entry(total, 1);
        if (problem_.bundles.all[id].running) draft_.add_entry(running, 1);
        if (&kind == &raised) blocks_.back().columns.push_back(column);
      }
    }
  }

  bool empty() const { return blocks_.empty(); }

  void lower(std::span<Narrow::Fixed> reach) const {
    LinearProgram program(draft_);
    program.solve("finding the leaves' own limits");
    for (const auto& [kind, columns] : blocks_) {
      double most = kind->settled;
      for (const int column : columns) most += program.values()[column] / kProgramScale;
      const Narrow::Fixed total = totals_[kind->node];
      const bool can_rise = as_total(most) > total + tolerances::kClosedReachQuanta;
      reach[kind->node] = can_rise ? std::min(reach[kind->node], as_total(most)) : total;
    }
  }

 private:
  struct Block {
    const ResidualProblem::Kind* raised;
    std::vector<int> columns;
  };

  void add_rows(const ResidualProblem::Kind& kind) {
    for (const int id : kind.bundles) {
      for (const auto& [constraint, rate] : problem_.bundles.uses(id)) {
        if (!can_bind_[constraint] || rows_[constraint] >= 0) continue;
        const double room = std::max(problem_.room[constraint], 0.0);
        rows_[constraint] = draft_.add_row(-ProgramDraft::kUnbounded, room * kProgramScale);
        draft_.add_column(0, ProgramDraft::kUnbounded, kOverflowCost);
        draft_.add_entry(rows_[constraint], -1);
      }
    }
  }

  const ResidualProblem& problem_;
  std::span<const Narrow::Fixed> totals_;
  /// These two are by constraint.
  const std::vector<bool>& can_bind_;
  std::vector<int> rows_;
  ProgramDraft draft_;
  std::vector<Block> blocks_;
};

}  // namespace

void lower_to_own_limits(const ResidualProblem& problem, std::span<const Narrow::Fixed> totals,
                         const std::vector<bool>& asked, std::span<Narrow::Fixed> reach) {
  const Bundles& bundles = problem.bundles;
  std::vector<bool> can_bind = problem.can_bind();
  std::vector<bool> is_limited(asked.size());
  for (std::size_t constraint = 0; constraint < can_bind.size(); ++constraint) {
    const int queue = bundles.constraints[constraint].queue;
    can_bind[constraint] = can_bind[constraint] && asked[queue] && bundles.is_of_one_leaf(constraint);
    if (can_bind[constraint]) is_limited[queue] = true;
  }
  std::vector<Kinds> leaves;
  std::size_t most_kinds = 0;
  for (auto first = problem.kinds.begin(); first != problem.kinds.end();) {
    const int queue = bundles.tree.queue(first->node);
    const auto end = std::find_if(first, problem.kinds.end(), [&](const ResidualProblem::Kind& kind) {
      return bundles.tree.queue(kind.node) != queue;
    });
    if (is_limited[queue]) most_kinds = std::max(most_kinds, leaves.emplace_back(first, end).size());
    first = end;
  }
  for (std::size_t position = 0; position < most_kinds; ++position) {
    OwnLimitsProgram program(problem, totals, can_bind);
    for (const Kinds leaf : leaves) {
      if (position < leaf.size() && reach[leaf[position].node] > totals[leaf[position].node])
        program.add(leaf, leaf[position]);
    }
    if (!program.empty()) program.lower(reach);
  }
}

}  // namespace fedq::detail
