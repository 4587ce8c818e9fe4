#include "fedq/engine/solver.h"

#include <map>
#include <span>

#include <fmt/core.h>

#include "fedq/engine/weights.h"
#include "fedq/io/scenario.h"

#include "names.h"
#include "settings.h"
#include "solution.h"
#include "status.h"

struct fedq_solver {
  fedq::Solver solver;
  /// `Solver::latest` has no weights, and a reader must get both from the same solve.
  std::shared_ptr<const fedq::c::Solved> latest;
  mutable std::mutex latest_mutex;
};

namespace fedq::c {
namespace {

SolveOptions solve_options(const fedq_options* given) {
  if (given == nullptr) return {};
  if (given->size != sizeof(fedq_options)) {
    throw InputError("the options do not start from FEDQ_OPTIONS_INIT, or are of a later release");
  }
  if (given->threads < 0)
    throw InputError(fmt::format("threads is {}; it must be 0 or more", given->threads));
  SolveOptions options{.keep_running = given->keep_running, .isolated = given->isolated};
  if (given->threads > 0) options.threads = given->threads;
  if (given->fairness != nullptr) {
    options.fairness = parse_fairness(given->fairness);
    if (!options.fairness) {
      throw InputError(
          fmt::format("fairness is {}; it must be each, memory or dominant", in_quotes(given->fairness)));
    }
  }
  return options;
}

/// A change that leaves the cell as it is, since a change replaces all resources at once.
CellChange present_load(const Federation& federation, QueueId leaf, SubClusterId sub_cluster) {
  AmountMap used;
  AmountMap pending;
  for (const ResourceId resource : federation.resources()) {
    used[federation.name(resource)] = federation.used(leaf, sub_cluster, resource);
    pending[federation.name(resource)] = federation.pending(leaf, sub_cluster, resource);
  }
  return {.queue = federation.path(submitted_as(federation.tree(), leaf)),
          .used = std::move(used),
          .pending = std::move(pending)};
}

Delta delta_of(const Federation& federation, std::span<const fedq_load> loads) {
  std::map<SubClusterId, std::map<QueueId, CellChange>> changes;
  for (const fedq_load& load : loads) {
    if (load.sub_cluster == nullptr || load.queue == nullptr || load.resource == nullptr)
      throw InputError("a name in a load is NULL");
    const SubClusterId sub_cluster = sub_cluster_named(federation, load.sub_cluster);
    const QueueId leaf = leaf_named(federation, load.queue);
    const std::string& resource = federation.name(resource_named(federation, load.resource));
    if (!federation.tree().is_leaf(leaf) || !federation.exists(leaf, sub_cluster)) {
      throw InputError(
          fmt::format("{} is not a leaf in {}", printable(load.queue), printable(load.sub_cluster)));
    }
    const auto [entry, is_new] = changes[sub_cluster].try_emplace(leaf);
    CellChange& cell = entry->second;
    if (is_new) cell = present_load(federation, leaf, sub_cluster);
    (*cell.used)[resource] = load.used;
    (*cell.pending)[resource] = load.pending;
  }
  Delta delta{.partition = federation.partition()};
  for (auto& [sub_cluster, cells] : changes) {
    delta.sub_clusters.push_back({.id = federation.name(sub_cluster)});
    for (auto& [leaf, cell] : cells) delta.sub_clusters.back().cells.push_back(std::move(cell));
  }
  return delta;
}

}  // namespace
}  // namespace fedq::c

using namespace fedq;
using namespace fedq::c;

const char* fedq_version() { return FEDQ_VERSION; }

fedq_status fedq_solver_read(const char* path, const fedq_options* options, fedq_solver** solver) {
  const auto work = [&] { *solver = new fedq_solver{Solver(read_scenario(path), solve_options(options))}; };
  return guarded(work, path, solver);
}

fedq_status fedq_solver_parse(const char* scenario, size_t length, const fedq_options* options,
                              fedq_solver** solver) {
  const auto work = [&] {
    *solver = new fedq_solver{Solver(parse_scenario({scenario, length}), solve_options(options))};
  };
  return guarded(work, scenario, solver);
}

void fedq_solver_free(fedq_solver* solver) { delete solver; }

fedq_status fedq_solver_set_loads(fedq_solver* solver, const fedq_load* loads, size_t count) {
  if (count == 0) return guarded([] {}, solver);
  const auto work = [&] { solver->solver.apply(delta_of(solver->solver.federation(), {loads, count})); };
  return guarded(work, solver, loads);
}

fedq_status fedq_solver_set_partition_loads(fedq_solver* solver, const char* label, const fedq_load* loads,
                                            size_t count) {
  const auto work = [&] {
    solver->solver.apply(delta_of(partition_named(solver->solver.federation(), label), {loads, count}));
  };
  return count == 0 ? guarded(work, solver, label) : guarded(work, solver, label, loads);
}

fedq_status fedq_solver_set_settings(fedq_solver* solver, const fedq_setting* settings, size_t count) {
  if (count == 0) return guarded([] {}, solver);
  const auto work = [&] {
    solver->solver.replace(with_settings(solver->solver.federation(), {settings, count}));
  };
  return guarded(work, solver, settings);
}

fedq_status fedq_solver_overlay(fedq_solver* solver, const char* overlay, size_t length) {
  const auto work = [&] {
    solver->solver.replace(parse_overlay(solver->solver.federation(), {overlay, length}));
  };
  return guarded(work, solver, overlay);
}

fedq_status fedq_solver_replace(fedq_solver* solver, const char* scenario, size_t length) {
  return guarded([&] { solver->solver.replace(parse_scenario({scenario, length})); }, solver, scenario);
}

fedq_status fedq_solver_solve(fedq_solver* solver, fedq_solution** solution) {
  const auto work = [&] {
    auto solved =
        std::make_shared<const Solved>(solver->solver.solve(), router_weights(solver->solver.federation()));
    if (solution != nullptr) *solution = new fedq_solution{solved};
    // The earlier solution is freed after the lock is released.
    const std::lock_guard lock(solver->latest_mutex);
    solver->latest.swap(solved);
  };
  return guarded(work, solver);
}

fedq_status fedq_solver_latest(const fedq_solver* solver, fedq_solution** solution) {
  const auto work = [&] {
    auto handle = std::make_unique<fedq_solution>();
    const std::lock_guard lock(solver->latest_mutex);
    if (!solver->latest) return fail(FEDQ_NOT_SOLVED, "nothing has been solved yet");
    handle->solved = solver->latest;
    *solution = handle.release();
    return FEDQ_OK;
  };
  return guarded(work, solver, solution);
}
