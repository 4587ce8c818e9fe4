#include "dominant/lp_oracle.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include <fmt/core.h>

#include "fedq/model/error.h"

#include "dominant/own_limits.h"
#include "numeric/tolerances.h"

namespace fedq::detail {

namespace {

/// Each takes two bytes for each kind and sub-cluster. The late ones change most between solves, and cost
/// least.
constexpr std::size_t kMostWarmBottlenecks = 256;

}  // namespace

LpOracle::LpOracle(const Bundles& bundles, std::span<const double> today, DominantWarmStart* warm_start)
    : bundles_(bundles),
      problem_(bundles),
      program_(problem_, warm_start),
      tolerance_(as_total(tolerances::kShare) + bundles.tree.size()),
      today_(today),
      reached_(bundles.tree.size()),
      queries_left_(1000 + 100 * (std::ssize(bundles.kinds) + std::ssize(bundles.constraints))),
      closed_(warm_start != nullptr ? &warm_start->bottlenecks : nullptr) {
  if (closed_ != nullptr) expected_.swap(*closed_);
  witness_.is_bottleneck.resize(bundles.constraints.size());
  open_all({});
}

void LpOracle::open_all(Totals kept) {
  program_.discard();
  problem_.open(/*running_only=*/false, kept);
  reach_.assign(bundles_.tree.size(), out_of_reach(bundles_));
  for (const Bundles::Kind& kind : bundles_.kinds) {
    double most = 0;
    for (const int id : kind.bundles) most += bundles_.all[id].most;
    reach_[kind.node] = as_total(most);
  }
  is_reach_stale_.assign(bundles_.first_bundle.size(), true);
}

void LpOracle::begin_keep_round() {
  keeping_ = true;
  program_.discard();
  problem_.open(/*running_only=*/true, {});
}

void LpOracle::end_keep_round(Totals kept) {
  assert(keeping_);
  keeping_ = false;
  passed_.clear();
  witness_.kept.assign(kept.begin(), kept.end());
  open_all(kept);
}

/// Tries a part of today's grants, running work first. No kind keeps more than runs in them.
bool LpOracle::fits_as_today(Totals totals) const {
  const auto today = [&](int id) { return std::min(today_[id], bundles_.all[id].most); };
  std::vector<double> load(bundles_.constraints.size());
  for (const Bundles::Kind& kind : bundles_.kinds) {
    double running = 0;
    double all = 0;
    double safe = 0;
    for (const int id : kind.bundles) {
      all += today(id);
      running += bundles_.all[id].running ? today(id) : 0;
      safe += bundles_.all[id].running ? today_[id] : 0;
    }
    const double share = as_share(totals[kind.node]);
    if (totals[kind.node] > as_total(all) || running < std::min(safe, share)) return false;
    const double of_running = share < running ? share / running : 1;
    const double of_pending =
        share > running && all > running ? std::min((share - running) / (all - running), 1.0) : 0;
    for (const int id : kind.bundles) {
      const double grant = today(id) * (bundles_.all[id].running ? of_running : of_pending);
      for (const Bundles::Use& use : bundles_.uses(id)) load[use.constraint] += use.rate * grant;
    }
  }
  return std::ranges::equal(load, bundles_.constraints,
                            [](double used, const Bundles::Constraint& constraint) {
                              return used <= constraint.capacity * (1 + tolerances::kFitted);
                            });
}

bool LpOracle::is_feasible(Totals totals) {
  if (--queries_left_ < 0)
    throw SolverError("the LP solver stalled: its duals keep naming bottlenecks that close no queue");
  if (!fits_as_today(totals)) {
    if (violates_expected_cut(totals) || violates_passed_cut(totals)) return false;
    program_.solve(totals);
    if (violates_cut(program_.duals(), totals)) {
      passed_.push_back(program_.duals());
      return false;
    }
  }
  reached_.assign(totals.begin(), totals.end());
  return true;
}

bool LpOracle::violates_cut(std::span<const double> duals, Totals totals) {
  Cut cut = cut_of(duals);
  if (as_total(cost(cut, totals) - cut.dual_objective) <= tolerance_) return false;
  cut_ = std::move(cut);
  has_cut_ = true;
  return true;
}

/// Tries the cut of the last solve. Violated or not, its basis is a good one to go on from.
bool LpOracle::violates_expected_cut(Totals totals) {
  if (has_cut_ || closed_ == nullptr || closed_->size() >= expected_.size()) return false;
  program_.start_from(expected_[closed_->size()]);
  return violates_cut(program_.duals(), totals);
}

/// The way down to one bottleneck passes the next ones, the nearest last. Starting from there saves the
/// simplex the way back from level 1.
bool LpOracle::violates_passed_cut(Totals totals) {
  for (; !has_cut_ && !passed_.empty(); passed_.pop_back()) {
    if (violates_cut(passed_.back(), totals)) return true;
  }
  return false;
}

LpOracle::Cut LpOracle::cut_of(std::span<const double> duals) const {
  Cut cut{.duals = {duals.begin(), duals.end()}};
  cut.curves.reserve(problem_.kinds.size());
  for (const ResidualProblem::Kind& kind : problem_.kinds) cut.curves.emplace_back(problem_, kind, duals);
  for (std::size_t constraint = 0; constraint < problem_.room.size(); ++constraint) {
    cut.dual_objective += duals[constraint] * std::max(problem_.room[constraint], 0.0);
  }
  // What earlier steps let through within the tolerance is not held against this one.
  cut.dual_objective = std::max(cut.dual_objective, cost(cut, reached_));
  return cut;
}

double LpOracle::cost(const Cut& cut, Totals totals) const {
  double sum = 0;
  double error = 0;
  for (std::size_t i = 0; i < cut.curves.size(); ++i) {
    const ResidualProblem::Kind& kind = problem_.kinds[i];
    if (!cut.curves[i].is_free())
      add_compensated(cut.curves[i].cost(as_share(totals[kind.node]) - kind.settled), sum, error);
  }
  return sum + error;
}

LpOracle::Fixed LpOracle::violation(Totals totals) const {
  return as_total(cost(cut_, totals) - cut_.dual_objective);
}

void LpOracle::close_cut(Totals totals) {
  reached_.assign(totals.begin(), totals.end());
  if (closed_ != nullptr && closed_->size() < kMostWarmBottlenecks)
    closed_->push_back(program_.warm_start(cut_.duals));
  for (std::size_t constraint = 0; !keeping_ && constraint < cut_.duals.size(); ++constraint) {
    if (cut_.duals[constraint] >= tolerances::kLpZeroDual) witness_.is_bottleneck[constraint] = true;
  }
  has_cut_ = false;
  // What closes in the Keep round opens again, so nothing may be settled there.
  if (!keeping_) program_.discard();
  for (std::size_t i = 0; i < cut_.curves.size(); ++i) {
    const CostCurve& curve = cut_.curves[i];
    if (curve.is_free()) continue;
    ResidualProblem::Kind& kind = problem_.kinds[i];
    const Fixed total = totals[kind.node];
    const Fixed free_up_to = std::min(reach_[kind.node], as_total(kind.settled + curve.end_of_free()));
    const bool can_rise = free_up_to > total + tolerances::kClosedReachQuanta;
    reach_[kind.node] = can_rise ? free_up_to : total;
    if (keeping_) continue;
    is_reach_stale_[bundles_.tree.queue(kind.node)] = true;
    std::vector<int> forced;
    for (const auto& [bundle, share] : curve.forced_grants(as_share(total) - kind.settled, can_rise)) {
      problem_.settle(kind, bundle, share);
      forced.push_back(bundle);
    }
    std::sort(forced.begin(), forced.end());
    std::erase_if(kind.bundles,
                  [&](int bundle) { return std::binary_search(forced.begin(), forced.end(), bundle); });
  }
  if (!keeping_) problem_.settle_full_kinds(totals);
  lower_to_own_limits(problem_, totals, is_reach_stale_, reach_);
  is_reach_stale_.assign(is_reach_stale_.size(), false);
}

Witness LpOracle::finish(Totals totals) && {
  program_.discard();
  problem_.settle_full_kinds(totals);
  program_.solve(totals);
  for (std::size_t constraint = 0; constraint < problem_.room.size(); ++constraint) {
    const double overflow = program_.overflows()[constraint];
    if (overflow - std::min(problem_.room[constraint], 0.0) > tolerances::kMostOverflow) {
      throw SolverError(
          fmt::format("the LP solver lost accuracy: its shares exceed a limit by {:.3g} of the federation",
                      overflow - std::min(problem_.room[constraint], 0.0)));
    }
  }
  witness_.grants = program_.grants();
  return std::move(witness_);
}

}  // namespace fedq::detail
