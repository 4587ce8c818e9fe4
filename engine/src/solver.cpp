#include "fedq/engine/solver.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "modes/dispatch.h"
#include "modes/warm_start.h"

namespace fedq {
namespace {

/// A change of load or of cells' settings leaves the quotas where they are in memory, and anything else
/// builds them anew.
bool shares_quotas(const Federation& before, const Federation& after) {
  return before.resources().size() == after.resources().size() &&
         std::ranges::all_of(after.resources(),
                             [&](ResourceId r) { return &before.quotas(r) == &after.quotas(r); });
}

}  // namespace

struct Solver::State {
  Federation federation;
  SolveOptions options;
  detail::WarmStart warm_start;
  mutable std::mutex latest_mutex;
  std::optional<Solution> latest;
};

Solver::Solver(Federation federation, const SolveOptions& options)
    : state_(new State{std::move(federation), options}) {}
Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

const Federation& Solver::federation() const { return state_->federation; }
void Solver::apply(const Delta& delta) { replace(apply_delta(state_->federation, delta)); }

void Solver::replace(Federation federation) {
  if (!shares_quotas(state_->federation, federation)) state_->warm_start = {};
  state_->federation = std::move(federation);
}

Solution Solver::solve() {
  // A solve that fails may leave the warm start half written, so it is put back only after a success.
  detail::WarmStart warm_start = std::exchange(state_->warm_start, {});
  Solution solution =
      detail::dispatch_solve(state_->federation, state_->options, {.warm_start = &warm_start});
  state_->warm_start = std::move(warm_start);
  std::optional<Solution> published = solution;
  const std::lock_guard lock(state_->latest_mutex);
  state_->latest.swap(published);
  return solution;
}

std::optional<Solution> Solver::latest() const {
  const std::lock_guard lock(state_->latest_mutex);
  return state_->latest;
}

}  // namespace fedq
