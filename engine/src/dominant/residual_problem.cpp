#include "dominant/residual_problem.h"

#include "numeric/tolerances.h"

namespace fedq::detail {

void ResidualProblem::open(bool running_only, std::span<const Narrow::Fixed> kept) {
  room.clear();
  for (const Bundles::Constraint& constraint : bundles.constraints) room.push_back(constraint.capacity);
  most.resize(bundles.count());
  kinds.clear();
  for (const Bundles::Kind& whole : bundles.kinds) {
    Kind kind{.node = whole.node, .kept = kept.empty() ? 0 : as_share(kept[whole.node])};
    for (const int id : whole.bundles) {
      most[id] = running_only && !bundles.all[id].running ? 0 : bundles.all[id].most;
      most[id] == 0 || bundles.uses(id).empty() ? settle(kind, id, most[id]) : kind.bundles.push_back(id);
    }
    if (!kind.bundles.empty()) kinds.push_back(std::move(kind));
  }
}

ResidualProblem::Need ResidualProblem::need(const Kind& kind, Narrow::Fixed total) const {
  Need need{};
  for (const int id : kind.bundles)
    (bundles.all[id].running ? need.most_running : need.most_pending) += most[id];
  need.running = std::clamp(kind.kept, 0.0, need.most_running);
  need.total =
      std::clamp(as_share(total) - kind.settled, need.running, need.most_running + need.most_pending);
  return need;
}

void ResidualProblem::settle(Kind& kind, int bundle, double grant) {
  most[bundle] = grant;
  kind.settled += grant;
  if (bundles.all[bundle].running) kind.kept -= grant;
  for (const Bundles::Use& use : bundles.uses(bundle)) room[use.constraint] -= use.rate * grant;
}

void ResidualProblem::settle_full_kinds(std::span<const Narrow::Fixed> totals) {
  for (Kind& kind : kinds) {
    const Need open = need(kind, totals[kind.node]);
    if (open.total < (open.most_running + open.most_pending) * (1 - tolerances::kShare)) continue;
    for (const int id : kind.bundles) settle(kind, id, most[id]);
    kind.bundles.clear();
  }
  std::erase_if(kinds, [](const Kind& kind) { return kind.bundles.empty(); });
}

std::vector<bool> ResidualProblem::can_bind() const {
  std::vector<double> asked(room.size());
  for (const Kind& kind : kinds) {
    for (const int id : kind.bundles) {
      for (const Bundles::Use& use : bundles.uses(id)) asked[use.constraint] += use.rate * most[id];
    }
  }
  std::vector<bool> binds(room.size());
  for (std::size_t constraint = 0; constraint < room.size(); ++constraint)
    binds[constraint] = asked[constraint] > std::max(room[constraint], 0.0);
  return binds;
}

std::vector<int> ResidualProblem::add_constraint_rows(ProgramDraft& draft) const {
  const std::vector<bool> binds = can_bind();
  std::vector<int> rows(room.size(), -1);
  for (std::size_t constraint = 0; constraint < room.size(); ++constraint) {
    if (!binds[constraint]) continue;
    rows[constraint] =
        draft.add_row(-ProgramDraft::kUnbounded, std::max(room[constraint], 0.0) * kProgramScale);
  }
  return rows;
}

void ResidualProblem::add_uses(int bundle, std::span<const int> constraint_rows, ProgramDraft& draft) const {
  for (const Bundles::Use& use : bundles.uses(bundle)) {
    if (constraint_rows[use.constraint] >= 0) draft.add_entry(constraint_rows[use.constraint], use.rate);
  }
}

}  // namespace fedq::detail
