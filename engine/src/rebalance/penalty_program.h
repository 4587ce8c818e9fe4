// A linear program with equations, and with penalties in place of an objective: a variable pays for its
// distance from a range. The sum of such penalties is convex and piecewise linear, so each piece becomes a
// column. Every variable starts at its cheapest point, which the dual simplex needs no first phase for.
#pragma once

#include <limits>
#include <string_view>
#include <utility>
#include <vector>

namespace fedq::detail {

class PenaltyProgram {
 public:
  static constexpr double kUnbounded = std::numeric_limits<double>::infinity();

  /// The bounds are finite.
  int add_variable(double lower, double upper);
  /// The sum of its terms is `value`.
  int add_equation(double value);
  void add_term(int equation, int variable, double coefficient);
  /// The variable pays `weight` per unit below `low` or above `high`. Either may be unbounded.
  void penalise(int variable, double low, double high, double weight);

  /// By variable. Throws a `SolverError` that names `purpose` if it finds no optimum.
  std::vector<double> solve(std::string_view purpose) &&;

 private:
  struct Variable {
    double lower;
    double upper;
    /// Of its penalties, at its lower bound.
    double first_slope = 0;
    /// The points between its bounds at which the slope rises, and by how much.
    std::vector<std::pair<double, double>> bends;
    std::vector<std::pair<int, double>> terms;

    void bend(double point, double rise);
  };

  std::vector<Variable> variables_;
  std::vector<double> values_;  ///< By equation.
};

}  // namespace fedq::detail
