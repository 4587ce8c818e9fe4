#include "dominant/elastic_lp.h"

namespace fedq::detail {

ElasticLp::ElasticLp(const ResidualProblem& problem, DominantWarmStart* warm_start)
    : problem_(problem),
      duals_(problem.bundles.constraints.size()),
      overflows_(duals_.size()),
      bundle_status_(problem.bundles.count(), Status::kAtLower),
      overflow_status_(duals_.size(), Status::kAtLower),
      constraint_status_(duals_.size(), Status::kBasic),
      total_status_(problem.bundles.tree.size(), Status::kBasic),
      running_status_(problem.bundles.tree.size(), Status::kBasic) {
  if (warm_start == nullptr) return;
  slots_.resize(problem.bundles.tree.size());
  for (const Bundles::Kind& kind : problem.bundles.kinds) {
    const Bundles::Bundle& any = problem.bundles.all[*kind.bundles.begin()];
    slots_[kind.node] =
        warm_start->slots.try_emplace({any.queue, any.resources}, warm_start->slots.size()).first->second;
  }
  slot_count_ = warm_start->slots.size();
}

template <typename Visit>
void ElasticLp::for_each_status(Visit visit) {
  int column = 0;
  for (std::size_t constraint = 0; constraint < constraint_rows_.size(); ++constraint) {
    if (constraint_rows_[constraint] < 0) continue;
    visit(constraint_status_[constraint], true, constraint_rows_[constraint]);
    visit(overflow_status_[constraint], false, column++);
  }
  int row = first_kind_row_;
  for (const ResidualProblem::Kind& kind : problem_.kinds) {
    visit(total_status_[kind.node], true, row++);
    visit(running_status_[kind.node], true, row++);
    for (const int id : kind.bundles) visit(bundle_status_[id], false, column++);
  }
}

void ElasticLp::save_statuses() {
  if (!program_) return;
  for_each_status([&, &program = *program_](Status& status, bool is_row, int position) {
    status = is_row ? program.row_status(position) : program.column_status(position);
  });
}

void ElasticLp::load_statuses() {
  if (!program_) return;
  for_each_status([&program = *program_](Status status, bool is_row, int position) {
    is_row ? program.set_row_status(position, status) : program.set_column_status(position, status);
  });
}

void ElasticLp::discard() {
  save_statuses();
  program_.reset();
}

template <typename Start, typename Visit>
void ElasticLp::pair_statuses(Start& warm_start, Visit visit) {
  const Bundles& bundles = problem_.bundles;
  for (const ResidualProblem::Kind& kind : problem_.kinds) {
    const std::size_t slot = slots_[kind.node];
    if (2 * slot >= warm_start.kinds.size()) continue;
    visit(total_status_[kind.node], warm_start.kinds[2 * slot]);
    visit(running_status_[kind.node], warm_start.kinds[2 * slot + 1]);
    for (const int id : kind.bundles) {
      visit(bundle_status_[id], warm_start.bundles[2 * (slot * bundles.columns + bundles.all[id].column) +
                                                   (bundles.all[id].running ? 1 : 0)]);
    }
  }
}

LpWarmStart ElasticLp::warm_start(std::span<const double> duals) {
  save_statuses();
  const Bundles& bundles = problem_.bundles;
  LpWarmStart warm_start{{},
                         std::vector(2 * slot_count_ * bundles.columns, Status::kAtLower),
                         std::vector(2 * slot_count_, Status::kBasic)};
  pair_statuses(warm_start, [](Status ours, Status& theirs) { theirs = ours; });
  for (std::size_t constraint = 0; constraint < constraint_rows_.size(); ++constraint) {
    if (constraint_rows_[constraint] >= 0 || duals[constraint] > 0)
      warm_start.constraints[bundles.constraints[constraint].key] = {
          duals[constraint], constraint_status_[constraint], overflow_status_[constraint]};
  }
  return warm_start;
}

void ElasticLp::start_from(const LpWarmStart& warm_start) {
  pair_statuses(warm_start, [](Status& ours, Status theirs) { ours = theirs; });
  for (std::size_t constraint = 0; constraint < duals_.size(); ++constraint) {
    const auto known = warm_start.constraints.find(problem_.bundles.constraints[constraint].key);
    const auto [dual, row, overflow] = known != warm_start.constraints.end()
                                           ? known->second
                                           : LpWarmStart::Constraint{0, Status::kBasic, Status::kAtLower};
    std::tie(duals_[constraint], constraint_status_[constraint], overflow_status_[constraint]) =
        std::tie(dual, row, overflow);
  }
  load_statuses();
}

void ElasticLp::build() {
  ProgramDraft draft;
  constraint_rows_ = problem_.add_constraint_rows(draft);
  first_kind_row_ = 0;
  for (const int row : constraint_rows_) {
    if (row < 0) continue;
    draft.add_column(0, ProgramDraft::kUnbounded, 1);
    draft.add_entry(row, -1);
    ++first_kind_row_;
  }
  for (const ResidualProblem::Kind& kind : problem_.kinds) {
    const int total = draft.add_row(0, 0);
    const int running = draft.add_row(0, ProgramDraft::kUnbounded);
    for (const int id : kind.bundles) {
      draft.add_column(0, problem_.most[id] * kProgramScale, 0);
      problem_.add_uses(id, constraint_rows_, draft);
      draft.add_entry(total, 1);
      if (problem_.bundles.all[id].running) draft.add_entry(running, 1);
    }
  }
  program_.emplace(draft);
  load_statuses();
}

void ElasticLp::solve(std::span<const Narrow::Fixed> totals) {
  if (!program_) build();
  std::fill(duals_.begin(), duals_.end(), 0);
  std::fill(overflows_.begin(), overflows_.end(), 0);
  if (problem_.kinds.empty()) return;
  LinearProgram& program = program_.value();
  int row = first_kind_row_;
  for (const ResidualProblem::Kind& kind : problem_.kinds) {
    const ResidualProblem::Need need = problem_.need(kind, totals[kind.node]);
    program.bound_row(row++, need.total * kProgramScale, need.total * kProgramScale);
    program.bound_row(row++, need.running * kProgramScale, ProgramDraft::kUnbounded);
  }
  program.solve("finding a bottleneck");
  for (std::size_t constraint = 0; constraint < constraint_rows_.size(); ++constraint) {
    // A constraint's row and its overflow column have the same position.
    const int position = constraint_rows_[constraint];
    if (position < 0) continue;
    duals_[constraint] = std::max(-program.row_duals()[position], 0.0);
    overflows_[constraint] = std::max(program.values()[position], 0.0) / kProgramScale;
  }
}

std::vector<double> ElasticLp::grants() const {
  std::vector<double> grants = problem_.most;
  // There is an overflow column for each row above the kinds'.
  int column = first_kind_row_;
  for (const ResidualProblem::Kind& kind : problem_.kinds) {
    for (const int id : kind.bundles)
      grants[id] = std::clamp(program_.value().values()[column++] / kProgramScale, 0.0, problem_.most[id]);
  }
  return grants;
}

}  // namespace fedq::detail
