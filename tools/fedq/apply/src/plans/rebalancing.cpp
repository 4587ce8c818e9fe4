#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fedq/io/yarn/apply.h"
#include "fedq/model/delta.h"
#include "fedq/model/messages.h"

#include "guards/guards.h"
#include "guards/health.h"
#include "plans/moves.h"
#include "plans/opening.h"
#include "settings/baseline_rules.h"
#include "settings/encoding.h"
#include "targets.h"

namespace fedq::yarn {
namespace {

/// Throws a `ClusterError` unless every target can be read.
Federation read_federation(std::span<const ApplyTarget> targets, const ApplyOptions& options) {
  FeedOptions feeds = options.feeds;
  FederationSettings settings = options.federation;
  feeds.partition = settings.partition = options.partition.value_or("");
  const Snapshot snapshot = take_snapshot(make_feeds(sources_of(targets), feeds), settings);
  for (const Snapshot::Reading& reading : snapshot.readings) {
    if (reading.error)
      throw ClusterError(fmt::format("cannot read sub-cluster {}: {}", reading.sub_cluster, *reading.error));
  }
  if (!snapshot.federation) throw InputError("a rebalancing needs sub-clusters");
  return *snapshot.federation;
}

/// Makes a leaf of a queue, with all the load that is below it.
void fold(const Federation& federation, SubClusterId sub_cluster, QueueId queue, SubClusterChange& change) {
  for (const QueueId child : federation.tree().children(queue)) {
    if (federation.exists(child, sub_cluster) && federation.tree().name(child) != QueueTree::kSelf)
      change.removed_queues.push_back(federation.path(child));
  }
  AmountMap used;
  AmountMap pending;
  for (const ResourceId resource : federation.resources()) {
    used[federation.name(resource)] = federation.used(queue, sub_cluster, resource);
    pending[federation.name(resource)] = federation.pending(queue, sub_cluster, resource);
  }
  change.cells.push_back({.queue = federation.path(queue), .used = used, .pending = pending});
}

/// The snapshot with its units folded, tied where resources move together, and frozen wherever nothing can be
/// written.
Federation movable(const Federation& snapshot, const ApplyPlan& plan,
                   const std::vector<SubClusterState>& states) {
  std::set<std::string> units;
  for (const SubClusterState& state : states) {
    for (std::size_t queue = 1; queue < state.is_unit.size() && !state.frozen; ++queue) {
      if (state.is_unit[queue]) units.insert(state.path(queue));
    }
  }
  Delta delta;
  for (std::size_t position = 0; position < states.size(); ++position) {
    const SubClusterState& state = states[position];
    SubClusterChange& change =
        delta.sub_clusters.emplace_back(SubClusterChange{.id = plan.sub_clusters[position].id});
    change.frozen = state.frozen.has_value();
    if (!state.frozen) change.tied = !state.is_absolute;
    std::vector<bool> is_folded(state.is_unit.size());
    for (std::size_t queue = 1; queue < is_folded.size(); ++queue) {
      is_folded[queue] = is_folded[state.scheduler.queues[queue].parent];
      if (is_folded[queue] || !(state.frozen ? units.contains(state.path(queue)) : state.is_unit[queue]))
        continue;
      is_folded[queue] = true;
      if (const std::optional<QueueId> id = snapshot.find_queue(state.path(queue)))
        fold(snapshot, snapshot.sub_cluster(change.id), *id, change);
    }
  }
  return apply_delta(snapshot, delta);
}

/// Why no plan can be made from what was read of a sub-cluster.
std::optional<std::string> why_unusable(const SubClusterMapping& mapping) {
  const SubClusterState& state = mapping.state();
  if (state.frozen) return std::nullopt;
  if (!mapping.agrees()) return "it changed while it was being read; try again";
  if (const std::optional<std::string> rule = broken_rule(state))
    return *rule + "; --promise puts that right";
  return std::nullopt;
}

void record_run(ApplyPlan& plan) {
  RunRecord run{.time_ms = plan.time.time_since_epoch().count()};
  for (const ApplyPlan::SubCluster& part : plan.sub_clusters) {
    run.members.push_back(part.id);
    if (!part.changes.empty()) run.changed.push_back(part.id);
  }
  for (ApplyPlan::SubCluster& part : plan.sub_clusters) {
    if (part.changes.empty()) continue;
    part.changes.push_back(
        {"root", std::string(kRunKey), setting(part.properties, "root", kRunKey), to_text(run)});
  }
}

/// States on each cell of `change` the user limit that the planned settings put in force.
void add_user_limits(const Federation& before, const ApplyPlan::SubCluster& part, SubClusterChange& change) {
  const Properties properties = changed(part.properties, part.changes);
  const Records records = read_records(properties);
  const SubClusterId sub_cluster = before.sub_cluster(part.id);
  for (CellChange& cell : change.cells) {
    const std::optional<double> promised = before.settings(before.queue(cell.queue), sub_cluster).user_limit;
    const std::optional<RaisedFactor> factor =
        raised_factor(properties, records, cell.queue, "user-limit-factor");
    cell.applied_user_limit.emplace();
    if (promised && factor) cell.applied_user_limit = *promised * (factor->in_force / factor->promised);
  }
}

void plan_moves(ApplyPlan& plan, const Federation& before, const std::vector<SubClusterState>& states,
                const RebalanceOptions& options) {
  plan.before = before;
  const std::size_t refusals = plan.refusals.size();
  std::vector<SubClusterMapping> mappings;
  for (ApplyPlan::SubCluster& part : plan.sub_clusters) {
    const SubClusterState& state = states[mappings.size()];
    if (state.frozen) part.notes.push_back("frozen: " + *state.frozen);
    if (const std::optional<std::string> reason = why_unusable(mappings.emplace_back(before, part.id, state)))
      plan.refusals.push_back(fmt::format("{}: {}", printable(part.id), *reason));
  }
  if (plan.refusals.size() > refusals) return;

  const Moves moves = find_moves(before, mappings, options);
  Delta in_force;
  for (std::size_t position = 0; position < states.size(); ++position) {
    ApplyPlan::SubCluster& part = plan.sub_clusters[position];
    part.notes.insert(part.notes.end(), moves.notes[position].begin(), moves.notes[position].end());
    if (!states[position].frozen) {
      plan_changes(states[position], moves.encodings[position], part);
      add_missing_promises(part);
    }
    for (ApplyPlan::Preemptable& work : part.preemptable) {
      const std::vector<ResourceType>& types = states[position].scheduler.resources;
      const std::size_t resource =
          std::ranges::find(types, work.resource, &ResourceType::name) - types.begin();
      work.amount = mappings[position].to_federation(work.amount, resource);
      work.capacity = mappings[position].to_federation(work.capacity, resource);
    }
    in_force.sub_clusters.push_back(mappings[position].change_to(moves.encodings[position].guarantees));
    if (!states[position].frozen) add_user_limits(before, part, in_force.sub_clusters.back());
  }
  plan.after = apply_delta(before, in_force);
  record_run(plan);
}

}  // namespace

ApplyPlan plan_rebalancing(std::span<const ApplyTarget> targets, const ApplyOptions& options,
                           const std::function<void(const Federation&)>& on_reading) {
  ApplyPlan plan = open_plan(ApplyPlan::Action::kRebalance, targets, options);
  if (plan.is_recovery()) return plan;
  HealthCheck health(plan, targets, options);

  // The audit may have waited for the metrics to settle. The numbers that count are read from here on.
  plan.time = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const Federation snapshot = read_federation(targets, options);
  if (on_reading) on_reading(snapshot);
  std::vector<SubClusterState> states;
  for (std::size_t target = 0; target < targets.size(); ++target) {
    const ApplyPlan::SubCluster& part = plan.sub_clusters[target];
    const bool is_marked = targets[target].frozen || snapshot.details(snapshot.sub_cluster(part.id)).frozen;
    states.emplace_back(read_sub_cluster(targets[target], options.partition.value_or(""),
                                         !is_marked && !part.properties.empty()),
                        part.properties);
    if (is_marked) states.back().frozen = "the config says so";
  }
  health.freeze_unfit(states);
  std::vector<bool> is_frozen;
  is_frozen.reserve(states.size());
  for (const SubClusterState& state : states) is_frozen.push_back(state.frozen.has_value());
  report_edits(plan, options, is_frozen);
  RebalanceOptions rules = options.rebalance;
  rules.max_step = rules.max_step.value_or(ApplyOptions::kDefaultMaxStep);
  plan_moves(plan, movable(snapshot, plan, states), states, rules);
  health.conclude();
  check_last_run(plan, options);
  check_preemptable(plan, options);
  check_stores(plan, targets, options);
  return plan;
}

}  // namespace fedq::yarn
