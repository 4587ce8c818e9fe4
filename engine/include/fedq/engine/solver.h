// A federation that keeps changing, and its solution.
#pragma once

#include <memory>

#include "fedq/engine/solve.h"
#include "fedq/model/delta.h"

namespace fedq {

/// One thread at a time may change it or solve. Any thread may call `latest` at any time.
class Solver {
 public:
  explicit Solver(Federation federation, const SolveOptions& options = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  const Federation& federation() const;
  /// Whole, or not at all: it throws an `InputError` if the delta breaks a rule.
  void apply(const Delta& delta);
  void replace(Federation federation);

  /// Meets the same rules as `fedq::solve`, and may round or place differently. While only load and cells'
  /// settings have changed, it starts from what the last solve learnt, and it passes over
  /// the other partitions that have not changed. Earlier solutions stay valid.
  Solution solve();
  /// The last solution, without waiting for a solve that is under way.
  std::optional<Solution> latest() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedq
