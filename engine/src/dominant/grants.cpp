#include "dominant/grants.h"

#include <algorithm>
#include <array>

#include "dominant/residual_problem.h"
#include "numeric/tolerances.h"

namespace fedq::detail {
namespace {

/// The part of its share that a kind may give up, and the part of what it is owed.
constexpr double kGive = 1e-3;
constexpr double kGiveOfOwed = 2e-6;
/// All kinds together, in shares.
constexpr double kMostGiven = 5e-5;
constexpr double kShareWorth = 100;
constexpr double kRunningWorth = 1;
/// A bundle is three columns: up to half its even part, up to all of it, and beyond.
constexpr std::array kSpreadWorth{1e-4, 0.5e-4, 0.0};

constexpr int kNoBundle = -1;

class GrantChooser {
 public:
  GrantChooser(const Bundles& bundles, const Witness& witness, std::span<const double> owed)
      : bundles_(bundles),
        witness_(witness),
        problem_(bundles),
        is_whole_(bundles.tree.size()),
        share_(is_whole_.size()),
        owed_(share_.size()) {
    for (const Bundles::Kind& kind : bundles.kinds) {
      for (const int id : kind.bundles) {
        share_[kind.node] += witness.grants[id];
        owed_[kind.node] += owed[id];
      }
      is_whole_[kind.node] = kind.is_whole_at(share_[kind.node]);
    }
    problem_.open(/*running_only=*/false, witness.kept);
  }

  std::vector<double> choose() {
    settle_what_needs_no_choice();
    if (problem_.kinds.empty()) return problem_.most;
    add_constraint_rows();
    const int given = draft_.add_row(0, kMostGiven * kProgramScale);
    for (const ResidualProblem::Kind& kind : problem_.kinds) add_kind(kind, given);
    LinearProgram program(draft_);
    program.solve("choosing the least preemption");
    std::vector<double> grants = problem_.most;
    for (const ResidualProblem::Kind& kind : problem_.kinds) {
      for (const int id : kind.bundles) grants[id] = 0;
    }
    for (std::size_t column = 0; column < bundle_of_.size(); ++column) {
      if (bundle_of_[column] != kNoBundle)
        grants[bundle_of_[column]] += program.values()[column] / kProgramScale;
    }
    return grants;
  }

 private:
  /// By constraint.
  std::vector<double> load_of_open_bundles() const {
    std::vector<double> load(problem_.room.size());
    for (const ResidualProblem::Kind& kind : problem_.kinds) {
      for (const int id : kind.bundles) {
        for (const Bundles::Use& use : bundles_.uses(id))
          load[use.constraint] += use.rate * witness_.grants[id];
      }
    }
    return load;
  }

  /// A kind that has all its work keeps it, and so does a bundle that waits for nothing.
  void settle_what_needs_no_choice() {
    const std::vector<double> load = load_of_open_bundles();
    const auto is_full = [&](int id) {
      return witness_.grants[id] >= problem_.most[id] * (1 - tolerances::kWholeKind);
    };
    const auto is_in_the_way = [&](const Bundles::Use& use) {
      return witness_.is_bottleneck[use.constraint] ||
             (bundles_.is_of_one_leaf(use.constraint) &&
              load[use.constraint] >= problem_.room[use.constraint] - tolerances::kFinestBundle);
    };
    for (ResidualProblem::Kind& kind : problem_.kinds) {
      const bool has_all = is_whole_[kind.node];
      std::erase_if(kind.bundles, [&](int id) {
        if (!has_all && (!is_full(id) || std::ranges::any_of(bundles_.uses(id), is_in_the_way))) return false;
        problem_.settle(kind, id, problem_.most[id]);
        return true;
      });
    }
    std::erase_if(problem_.kinds, [](const ResidualProblem::Kind& kind) { return kind.bundles.empty(); });
  }

  /// The bounds admit the witness, whatever the tolerances have let through.
  void add_constraint_rows() {
    const std::vector<double> load = load_of_open_bundles();
    const std::vector<bool> can_bind = problem_.can_bind();
    rows_.assign(load.size(), -1);
    for (std::size_t constraint = 0; constraint < load.size(); ++constraint) {
      const bool stays_full = witness_.is_bottleneck[constraint] && load[constraint] > 0;
      if (!stays_full && !can_bind[constraint]) continue;
      const double lower =
          stays_full ? load[constraint] * kProgramScale - tolerances::kLpValue : -ProgramDraft::kUnbounded;
      rows_[constraint] =
          draft_.add_row(lower, std::max(problem_.room[constraint], load[constraint]) * kProgramScale);
    }
  }

  void add_kind(const ResidualProblem::Kind& kind, int given_row) {
    ResidualProblem::Need need{};
    for (const int id : kind.bundles) {
      const bool running = bundles_.all[id].running;
      (running ? need.most_running : need.most_pending) += problem_.most[id];
      need.total += witness_.grants[id];
      need.running += running ? witness_.grants[id] : 0;
    }
    const int total_row = draft_.add_row(need.total * kProgramScale, need.total * kProgramScale);
    const int kept_row =
        draft_.add_row(std::clamp(kind.kept, 0.0, need.running) * kProgramScale, ProgramDraft::kUnbounded);
    const double share = share_[kind.node];
    const double give = std::clamp(share - owed_[kind.node], kGiveOfOwed * share, kGive * share);
    draft_.add_column(0, give * kProgramScale, kShareWorth);
    for (const int row : {given_row, total_row, kept_row}) draft_.add_entry(row, 1);
    bundle_of_.push_back(kNoBundle);
    for (const int id : kind.bundles) {
      const bool running = bundles_.all[id].running;
      const double even = std::clamp(
          running ? need.total / need.most_running : (need.total - need.most_running) / need.most_pending,
          0.0, 1.0);
      const std::array parts{even / 2, even / 2, 1 - even};
      for (std::size_t part = 0; part < parts.size(); ++part) {
        if (parts[part] == 0) continue;
        draft_.add_column(0, parts[part] * problem_.most[id] * kProgramScale,
                          -((running ? kRunningWorth : 0) + kSpreadWorth[part]));
        problem_.add_uses(id, rows_, draft_);
        draft_.add_entry(total_row, 1);
        if (running) draft_.add_entry(kept_row, 1);
        bundle_of_.push_back(id);
      }
    }
  }

  const Bundles& bundles_;
  const Witness& witness_;
  ResidualProblem problem_;
  /// By node.
  std::vector<bool> is_whole_;
  std::vector<double> share_;
  std::vector<double> owed_;
  ProgramDraft draft_;
  /// By constraint, and by column.
  std::vector<int> rows_;
  std::vector<int> bundle_of_;
};

}  // namespace

std::vector<double> choose_grants(const Bundles& bundles, const Witness& witness,
                                  std::span<const double> owed) {
  return GrantChooser(bundles, witness, owed).choose();
}

}  // namespace fedq::detail
