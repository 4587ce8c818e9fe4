#include "rebalance/coverage.h"

#include <algorithm>

#include "fedq/model/baseline.h"

namespace fedq::detail {
namespace {

constexpr int kMostTrials = 5;
/// A move must gain at least this part of `min_gain`, summed over the resources.
constexpr double kLeastGain = 0.1;

/// By resource.
using Delivered = Eigen::ArrayX<Amount>;

Delivered delivered_by(const Solution& solution) {
  Delivered delivered(solution.federation().resources().size());
  for (const ResourceId resource : solution.federation().resources())
    delivered[index(resource)] = honoured(solution, resource).delivered;
  return delivered;
}

struct Trial {
  Aims aims;
  Guarantees guarantees;
  Solution alone;
  Delivered delivered;
};

class Coverage {
 public:
  explicit Coverage(const Rules& rules)
      : rules_(rules),
        federation_(rules.federation()),
        resources_(federation_.resources().size()),
        by_ideal_(delivered_by(rules.ideal())),
        by_baseline_(delivered_by(solve_alone(without_applied(federation_), rules.options()))) {
    is_short_.setConstant(federation_.queues().size(), resources_, false);
  }

  Guarantees place() {
    Trial home = attempt({.cover = Guarantees(resources_)});
    const bool is_baseline = is_rounded_baseline(home.guarantees);
    if (is_baseline && (home.delivered < by_baseline_).any())
      home = attempt({.cover = Guarantees(resources_), .rounds_to_ideal = true});
    least_ = by_baseline_.min(home.delivered);
    const bool stays = is_near_ideal(home.delivered) || (is_baseline && is_near_ideal(by_baseline_));
    return step_towards(stays ? home : search(home), home);
  }

 private:
  Trial attempt(Aims aims) const {
    Guarantees guarantees = place_all_resources(rules_, aims);
    Solution alone = solve_alone(with_applied(federation_, guarantees), rules_.options());
    Delivered delivered = delivered_by(alone);
    return {std::move(aims), std::move(guarantees), std::move(alone), std::move(delivered)};
  }

  bool is_rounded_baseline(const Guarantees& guarantees) const {
    return std::all_of(
        federation_.resources().begin(), federation_.resources().end(), [&](ResourceId resource) {
          return ((guarantees[index(resource)] - rules_.local(resource).baseline).abs() <= 1).all();
        });
  }

  bool is_near_ideal(const Delivered& delivered) const {
    return ((by_ideal_ - delivered).cast<double>() <= rules_.options().min_gain * by_ideal_.cast<double>())
        .all();
  }

  double gain(const Trial& trial, const Trial& over) const {
    return ((trial.delivered - over.delivered).cast<double>() / by_ideal_.max(1).cast<double>()).sum();
  }

  Trial search(const Trial& home) {
    find_contention(home.alone);
    mark_short_leaves(home.alone);
    Trial best = home;
    ResourceSet held_back = 0;
    for (int count = 1; count <= kMostTrials; ++count) {
      const Trial trial =
          attempt({.cover = amounts_to_cover(held_back), .rounds_to_ideal = home.aims.rounds_to_ideal});
      const bool loses = (trial.delivered < least_).any();
      if (!loses && gain(trial, best) > kLeastGain * rules_.options().min_gain) best = trial;
      if (is_near_ideal(best.delivered)) break;
      if ((!loses || count == 1) && mark_short_leaves(trial.alone)) continue;
      if (loses && mark_all_leaves()) continue;
      // The other resources may still gain without those that lose.
      const ResourceSet before = held_back;
      for (const ResourceId resource : federation_.resources()) {
        if (trial.delivered[index(resource)] < least_[index(resource)]) held_back |= only(resource);
      }
      if (held_back == before) break;
    }
    return best;
  }

  /// Under a step limit the way may lead through a loss. Such a step is not taken.
  Guarantees step_towards(const Trial& destination, const Trial& home) const {
    const bool is_baseline_in_force =
        std::all_of(federation_.resources().begin(), federation_.resources().end(), [&](ResourceId resource) {
          return (rules_.local(resource).in_force == rules_.local(resource).baseline).all();
        });
    if (is_baseline_in_force && !rules_.options().max_step) return destination.guarantees;
    const auto next_step = [&](Aims aims) {
      aims.is_next_step = true;
      return attempt(std::move(aims));
    };
    Trial step = next_step(destination.aims);
    if ((step.delivered >= least_).all()) return std::move(step.guarantees);
    if (!rules_.options().max_step) return destination.guarantees;
    Trial homeward = next_step(home.aims);
    return std::move((step.delivered >= least_.min(homeward.delivered)).all() ? step : homeward).guarantees;
  }

  /// Where every leaf gets all that it can take, guarantees decide nothing.
  void find_contention(const Solution& alone) {
    is_contended_.setConstant(federation_.sub_clusters().size(), resources_, false);
    for (const ResourceId resource : federation_.resources()) {
      const Load& load = federation_.load(resource);
      const CellMatrix<bool> waits =
          alone.allocation(resource).ideal_cells < (load.used + load.pending).min(rules_.local(resource).max);
      for (const QueueId leaf : federation_.queues()) {
        if (!federation_.tree().is_leaf(leaf)) continue;
        is_contended_.col(index(resource)) =
            is_contended_.col(index(resource)) || waits.row(index(leaf)).transpose();
      }
    }
    share_between_resources(is_contended_);
  }

  /// Returns whether there was a new one.
  bool mark_short_leaves(const Solution& alone) {
    const auto before = is_short_.count();
    for (const QueueId leaf : federation_.queues()) {
      if (!federation_.tree().is_leaf(leaf)) continue;
      for (const ResourceId resource : federation_.resources()) {
        if (honoured(alone, resource, leaf).delivered < honoured(rules_.ideal(), resource, leaf).delivered)
          is_short_(index(leaf), index(resource)) = true;
      }
    }
    share_between_resources(is_short_);
    return is_short_.count() > before;
  }

  bool mark_all_leaves() {
    const bool is_new = !is_short_.all();
    is_short_.setConstant(true);
    return is_new;
  }

  /// Where work needs all its resources at once, what holds for one of them holds for all.
  void share_between_resources(CellMatrix<bool>& marks) const {
    if (rules_.ideal().fairness() != Fairness::kEach)
      marks = marks.rowwise().any().replicate(1, resources_).eval();
  }

  /// A leaf that is short aims at its ideal. Any other keeps what its baseline covers of that.
  Guarantees amounts_to_cover(ResourceSet held_back) const {
    Guarantees cover(resources_);
    for (const ResourceId resource : federation_.resources()) {
      if ((held_back & only(resource)) != 0) continue;
      AmountMatrix& amounts = cover[index(resource)] = rules_.ideal().allocation(resource).ideal_cells;
      for (int queue = 0; queue < amounts.rows(); ++queue) {
        if (!is_short_(queue, index(resource)))
          amounts.row(queue) = amounts.row(queue).min(rules_.local(resource).baseline.row(queue));
        amounts.row(queue) *= is_contended_.col(index(resource)).transpose().cast<Amount>();
      }
    }
    return cover;
  }

  const Rules& rules_;
  const Federation& federation_;
  int resources_;
  Delivered by_ideal_;
  Delivered by_baseline_;
  /// What the result must deliver: as much as the baseline, unless the rules alone cost some of that.
  Delivered least_;
  /// A column per resource, and a row per sub-cluster or per queue.
  CellMatrix<bool> is_contended_;
  CellMatrix<bool> is_short_;
};

}  // namespace

Guarantees place_for_coverage(const Rules& rules) { return Coverage(rules).place(); }

Solution solve_alone(const Federation& federation, const RebalanceOptions& options) {
  SolveOptions alone = options.solve;
  alone.isolated = true;
  return solve(federation, alone);
}

}  // namespace fedq::detail
