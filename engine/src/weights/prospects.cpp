#include "weights/prospects.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "quota/scheduler_rules.h"
#include "weights/precedence.h"
#include "weights/shareable.h"

namespace fedq::detail {
namespace {

/// The part of what a queue holds that is taken to come free soon.
constexpr double kTurnover = 0.1;
/// The backlog of a whole sub-cluster, as a part of its capacity, that halves every prospect there.
constexpr double kHalvingBacklog = 0.05;

double prospect(double hold, double at_hand, double want) {
  const double turnover = kTurnover * hold;
  if (want <= at_hand) return at_hand - want + turnover;
  return turnover * turnover / (turnover + want - at_hand);
}

class Prospects {
 public:
  /// `capacities` have the guarantees in force.
  Prospects(const Federation& federation, ResourceId resource, const CellRules& rules,
            Capacities<Narrow> capacities)
      : federation_(federation),
        tree_(federation.tree()),
        rules_(rules),
        load_(federation.load(resource)),
        guarantee_(std::move(capacities.local_guarantee)),
        limit_(std::move(capacities.local_max)),
        columns_(static_cast<int>(limit_.cols())),
        idle_(idle_shareable(federation, resource)) {
    idle_.resize(columns_);
    if (rules.user_limits().size() > 0) cut_to_user_limits();
    sum_wants();
  }

  CellMatrix<double> of_all_cells() const {
    const Eigen::Map<const Eigen::Array<double, 1, Eigen::Dynamic>> idle(idle_.data(), columns_);
    const Eigen::Array<double, 1, Eigen::Dynamic> crowding =
        1 + ((want_.row(0) - limit_.row(0)).cast<double>() - idle).max(0) /
                (kHalvingBacklog * (limit_.row(0).cast<double>() + idle).max(1));
    const CellMatrix<double> obtainable =
        rules_.any(CellRules::kUnpreemptable) ? obtainable_now() : CellMatrix<double>();

    CellMatrix<double> result = left_by_others();
    for (int row = 1; row < tree_.size(); ++row) {
      if (!tree_.is_leaf(QueueId{row})) continue;
      for (int column = 0; column < columns_; ++column) {
        double& cell = result(row, column);
        cell = of_leaf(row, column, cell, obtainable) / crowding(column);
      }
    }
    for (int column = 0; column < columns_; ++column) {
      const double capacity = result(0, column) + idle(column);
      result(0, column) = prospect(capacity, capacity, want(0, column)) / crowding(column);
    }
    return result;
  }

 private:
  double want(int row, int column) const { return static_cast<double>(want_(row, column)); }
  double limit(int row, int column) const { return static_cast<double>(limit_(row, column)); }
  double used(int row, int column) const { return static_cast<double>(load_.used(row, column)); }

  /// A queue that is yet to be created has only its parent's limit.
  double within(Amount most, double amount, int row, int column) const {
    const bool is_limited = most > 0 || federation_.exists(QueueId{row}, SubClusterId{column});
    return is_limited ? std::min(amount, static_cast<double>(most)) : amount;
  }
  double within_limit(double amount, int row, int column) const {
    return within(limit_(row, column), amount, row, column);
  }

  void cut_to_user_limits() {
    for (int row = 1; row < tree_.size(); ++row) {
      if (!tree_.is_leaf(QueueId{row})) continue;
      for (int column = 0; column < columns_; ++column) {
        const double factor = rules_.user_limits()(row, column);
        if (factor == CellRules::kUnstated) continue;
        const double guarantee = guarantee_(row, column);
        limit_(row, column) = cut_to_user_limit<Narrow>(limit_(row, column), factor, guarantee, guarantee,
                                                        load_.used(row, column));
      }
    }
  }

  void sum_wants() {
    want_.setZero(tree_.size(), columns_);
    for (int row = tree_.size() - 1; row > 0; --row) {
      if (tree_.is_leaf(QueueId{row})) want_.row(row) = load_.used.row(row) + load_.pending.row(row);
      want_.row(tree_.parents()[row]) += want_.row(row).min(limit_.row(row));
    }
  }

  CellMatrix<double> left_by_others() const {
    const bool has_precedence = rules_.priorities().size() > 0 || rules_.weights().size() > 0;
    CellMatrix<double> left(tree_.size(), columns_);
    left.row(0) = limit_.row(0).cast<double>();
    std::vector<Contender> siblings;
    for (int parent = 0; parent < tree_.size(); ++parent) {
      if (tree_.is_leaf(QueueId{parent})) continue;
      for (const QueueId child : tree_.children(QueueId{parent})) {
        const int row = index(child);
        const Amount* all_want = want_.row(parent).data();
        const Amount* own_want = want_.row(row).data();
        const double* whole = left.row(parent).data();
        double* own = left.row(row).data();
        const Amount* own_limit = limit_.row(row).data();
        for (int column = 0; column < columns_; ++column) {
          const Amount others = all_want[column] - std::min(own_want[column], own_limit[column]);
          own[column] = within(own_limit[column], whole[column] - static_cast<double>(others), row, column);
        }
      }
      for (int column = 0; has_precedence && column < columns_; ++column)
        raise_by_precedence(parent, column, siblings, left);
    }
    return left;
  }

  /// `siblings` is scratch space.
  void raise_by_precedence(int parent, int column, std::vector<Contender>& siblings,
                           CellMatrix<double>& left) const {
    const auto priority = [&](int row) {
      return rules_.priorities().size() > 0 ? rules_.priorities()(row, column) : 0;
    };
    const auto weight = [&](int row) {
      return rules_.weights().size() > 0 ? rules_.weights()(row, column) : CellRules::kUnstated;
    };
    const std::span<const QueueId> children = tree_.children(QueueId{parent});
    const bool is_fair = std::ranges::any_of(
        children, [&](QueueId child) { return weight(index(child)) != CellRules::kUnstated; });
    if (!is_fair && std::ranges::all_of(children, [&](QueueId child) {
          return priority(index(child)) == priority(index(children.front()));
        }))
      return;

    siblings.clear();
    for (const QueueId child : children) {
      const int row = index(child);
      const double wanted = std::min(want(row, column), limit(row, column));
      const double fair_weight = weight(row) == CellRules::kUnstated ? 1 : weight(row);
      siblings.push_back({.queue = row,
                          .priority = priority(row),
                          .weight = is_fair ? fair_weight : guarantee_(row, column),
                          .want = wanted,
                          .floor = std::min(wanted, guarantee_(row, column))});
    }
    divide_by_precedence(siblings, std::max(left(parent, column), guarantee_(parent, column)), is_fair);
    for (const Contender& sibling : siblings) {
      double& own = left(sibling.queue, column);
      own = std::max(own, within_limit(sibling.due, sibling.queue, column));
    }
  }

  /// The most that each queue could hold before any container ends by itself. Preemption takes nothing from a
  /// queue that has it switched off, and from the others only what they use beyond their guarantees.
  CellMatrix<double> obtainable_now() const {
    CellMatrix<double> firm(tree_.size(), columns_);
    CellMatrix<double> firm_below = CellMatrix<double>::Zero(tree_.size(), columns_);
    for (int row = tree_.size() - 1; row > 0; --row) {
      for (int column = 0; column < columns_; ++column) {
        const double guaranteed = std::min({used(row, column), want(row, column), guarantee_(row, column)});
        firm(row, column) = rules_.has(CellRules::kUnpreemptable, row, column)
                                ? used(row, column)
                                : std::max(guaranteed, firm_below(row, column));
      }
      firm_below.row(tree_.parents()[row]) += firm.row(row);
    }

    CellMatrix<double> obtainable(tree_.size(), columns_);
    obtainable.row(0) = limit_.row(0).cast<double>();
    for (int row = 1; row < tree_.size(); ++row) {
      const int parent = tree_.parents()[row];
      for (int column = 0; column < columns_; ++column) {
        const double others = firm_below(parent, column) - firm(row, column);
        obtainable(row, column) = within_limit(obtainable(parent, column) - others, row, column);
      }
    }
    return obtainable;
  }

  /// `obtainable` is empty if every queue can be preempted.
  double of_leaf(int row, int column, double left, const CellMatrix<double>& obtainable) const {
    const double most = limit(row, column);
    const double running = std::min(used(row, column), most);
    if (rules_.any(CellRules::kHeldBack) && rules_.has(CellRules::kHeldBack, row, column))
      return prospect(running, running, std::max(want(row, column), 2 * running));
    const double hold = std::max({left, std::min(guarantee_(row, column), most), running});
    const double at_hand = obtainable.size() > 0 ? std::clamp(obtainable(row, column), running, hold) : hold;
    const double lent = idle_[column] > 0 ? left_of_idle_nodes(row, column, at_hand) : 0;
    return prospect(hold + lent, at_hand + lent, want(row, column));
  }

  /// No max holds on shareable nodes, so all that the others cannot start in the partition goes there first.
  double left_of_idle_nodes(int row, int column, double at_hand) const {
    const double all_want = used(0, column) + static_cast<double>(load_.pending(0, column));
    const double all_waiting =
        all_want - std::max(used(0, column), std::min(want(0, column), limit(0, column)));
    const double own_waiting = std::max(want(row, column) - at_hand, 0.0);
    return std::max(idle_[column] - std::max(all_waiting - own_waiting, 0.0), 0.0);
  }

  const Federation& federation_;
  const QueueTree& tree_;
  const CellRules& rules_;
  const Load& load_;
  CellMatrix<double> guarantee_;
  AmountMatrix limit_;
  int columns_;
  /// By sub-cluster: the idle nodes of shareable labels.
  std::vector<double> idle_;
  /// What a queue's children can take together, or what a leaf wants.
  AmountMatrix want_;
};

}  // namespace

CellMatrix<double> prospects(const Federation& federation, ResourceId resource, const CellRules& rules,
                             Capacities<Narrow> capacities) {
  put_applied_in_force(federation, resource, capacities);
  return Prospects(federation, resource, rules, std::move(capacities)).of_all_cells();
}

}  // namespace fedq::detail
