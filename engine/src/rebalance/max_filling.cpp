#include "rebalance/max_filling.h"

#include <algorithm>

namespace fedq::detail {

MaxLevels MaxProblem::levels_of(const QueueCells& amounts) const {
  MaxLevels levels(std::ssize(variables));
  for (int id = 0; id < levels.size(); ++id)
    levels[id] = amounts(variables[id].resource, variables[id].sub_cluster);
  return levels;
}

MaxLevels MaxProblem::covering_all(const QueueCells& amounts) const {
  MaxLevels levels = levels_of(amounts.min(top));
  for (int id = 0; id < levels.size(); ++id) {
    const auto [finest, column, is_tied] = variables[id];
    for (int resource = 0; is_tied && resource < amounts.rows(); ++resource) {
      const Amount amount = std::min(amounts(resource, column), top(resource, column));
      if (amount <= low(resource, column)) continue;
      const Amount whole = capacity(resource, column);
      // What is left rounds down, so the part that is taken rounds up.
      levels[id] = std::max(
          levels[id], capacity(finest, column) - same_part(whole - amount, whole, capacity(finest, column)));
    }
  }
  return levels;
}

void MaxProblem::raise_low(const MaxLevels& levels) {
  for (int id = 0; id < levels.size(); ++id) {
    const Variable& own = variables[id];
    Amount& least = low(own.resource, own.sub_cluster);
    least = std::max(least, std::min(levels[id], high(own.resource, own.sub_cluster)));
  }
}

MaxFilling::MaxFilling(const MaxProblem& problem) : problem_(problem), amounts_(problem.low) {
  left_ = problem.budget - problem.counts.select(amounts_, 0).rowwise().sum();
  const MaxLevels lowest = levels();
  for (int variable = 0; variable < lowest.size(); ++variable) set(variable, lowest[variable]);
}

void MaxFilling::for_each_cell(int variable, Amount level, const auto& visit) const {
  const auto [finest, column, is_tied] = problem_.variables[variable];
  visit(finest, column, level);
  for (int resource = 0; is_tied && resource < amounts_.rows(); ++resource) {
    if (resource == finest) continue;
    const Amount amount =
        level == problem_.top(finest, column)
            ? problem_.top(resource, column)
            : same_part(level, problem_.capacity(finest, column), problem_.capacity(resource, column));
    visit(resource, column,
          std::clamp(amount, problem_.low(resource, column), problem_.high(resource, column)));
  }
}

void MaxFilling::set(int variable, Amount level) {
  for_each_cell(variable, level, [&](int resource, int column, Amount amount) {
    if (problem_.counts(resource, column)) left_[resource] -= amount - amounts_(resource, column);
    amounts_(resource, column) = amount;
  });
}

bool MaxFilling::fits(const MaxLevels& levels) const {
  Eigen::ArrayX<Amount> more = Eigen::ArrayX<Amount>::Zero(left_.size());
  for (int variable = 0; variable < levels.size(); ++variable) {
    for_each_cell(variable, levels[variable], [&](int resource, int column, Amount amount) {
      if (problem_.counts(resource, column)) more[resource] += amount - amounts_(resource, column);
    });
  }
  return (more <= left_.max(0)).all();
}

bool MaxFilling::fits(int variable, Amount level) const {
  bool all_fit = true;
  for_each_cell(variable, level, [&](int resource, int column, Amount amount) {
    all_fit &= !problem_.counts(resource, column) ||
               amount - amounts_(resource, column) <= std::max<Amount>(left_[resource], 0);
  });
  return all_fit;
}

void MaxFilling::raise_alone(int variable, Amount most) {
  const MaxProblem::Variable& own = problem_.variables[variable];
  Amount least = amounts_(own.resource, own.sub_cluster);
  while (least < most) {
    const Amount middle = most - (most - least) / 2;
    if (fits(variable, middle)) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  set(variable, least);
}

void MaxFilling::raise(const MaxLevels& target, const MaxLevels& base, const MaxLevels& slope) {
  constexpr int kHalvings = 48;
  MaxLevels goal = target.min(problem_.levels_of(problem_.high)).max(levels());
  // Each round spends a budget. Tied variables may creep on below the next unit of it, which the last loop
  // sees to.
  for (int round = 0; round <= left_.size() && !fits(goal); ++round) {
    const MaxLevels now = levels();
    const auto at = [&](double part) -> MaxLevels {
      return (base + (slope.cast<double>() * part).cast<Amount>().min(goal - base)).max(now);
    };
    double reached = 0;
    double missed = 1;
    for (int halving = 0; halving < kHalvings; ++halving) {
      const double middle = (reached + missed) / 2;
      (fits(at(middle)) ? reached : missed) = middle;
    }
    const MaxLevels common = at(reached);
    const MaxLevels beyond = at(missed);
    for (int variable = 0; variable < goal.size(); ++variable) set(variable, common[variable]);
    for (int variable = 0; variable < goal.size(); ++variable) raise_alone(variable, beyond[variable]);
    const MaxLevels raised = levels();
    for (int variable = 0; variable < goal.size(); ++variable) {
      if (raised[variable] < goal[variable] && !fits(variable, raised[variable] + 1))
        goal[variable] = raised[variable];
    }
  }
  for (int variable = 0; variable < goal.size(); ++variable) {
    if (fits(variable, goal[variable])) set(variable, goal[variable]);
    raise_alone(variable, goal[variable]);
  }
}

void MaxFilling::raise_in_proportion(const MaxLevels& target) {
  raise(target, MaxLevels::Zero(target.size()), target);
}

void MaxFilling::raise_with_even_room(const MaxLevels& target, const MaxLevels& base) {
  raise(target, base, problem_.levels_of(problem_.top));
}

}  // namespace fedq::detail
