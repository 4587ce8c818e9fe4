#include "plans/partition_moves.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/model/delta.h"
#include "fedq/model/messages.h"

#include "files/fair_shares.h"
#include "plans/max_moves.h"
#include "plans/movable.h"
#include "settings/baseline_rules.h"

namespace fedq::yarn {
namespace {

/// Why no plan can be made from what was read of a sub-cluster.
std::optional<std::string> why_no_plan(const SubClusterMapping& mapping) {
  const SubClusterState& state = mapping.state();
  if (state.frozen) return std::nullopt;
  if (!mapping.agrees()) return "it changed while it was being read; try again";
  if (state.has_allocation_file) return std::nullopt;
  if (const std::optional<std::string> rule = broken_rule(state))
    return *rule + "; --promise puts that right, with --partition if it is on a label";
  return std::nullopt;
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

void add_applied_maxima(const SubClusterMapping& mapping, const Encoding& encoding,
                        SubClusterChange& change) {
  for (CellChange& cell : change.cells) {
    const std::size_t queue = mapping.state().scheduler.positions.at(cell.queue);
    if (encoding.maxima[queue] != mapping.state().max_in_force[queue])
      cell.applied_max = mapping.amount_map(encoding.maxima[queue]);
  }
}

}  // namespace

PartitionMoves::PartitionMoves(const Federation& partition, std::span<const ApplyTarget> targets,
                               std::vector<SubClusterState> states)
    : states_(std::move(states)),
      before_(movable(with_allocation_files(partition, targets, states_), targets, states_)) {
  mappings_.reserve(targets.size());
  for (const ApplyTarget& target : targets)
    mappings_.emplace_back(before_, target.id, states_[mappings_.size()]);
}

std::vector<std::string> PartitionMoves::why_unusable() const {
  std::vector<std::string> reasons;
  for (const SubClusterMapping& mapping : mappings_) {
    if (const std::optional<std::string> reason = why_no_plan(mapping))
      reasons.push_back(fmt::format("{}: {}", printable(before_.name(mapping.id())), *reason));
  }
  return reasons;
}

void PartitionMoves::find(const RebalanceOptions& options) {
  const Federation federation = without_borrowed_work(before_);
  moves_ = find_moves(federation, mappings_, options);
  add_maxima(federation, mappings_, options, moves_->encodings);
}

const Encoding* PartitionMoves::encoding(std::size_t position) const {
  return has_found() && !states_[position].frozen ? &moves_->encodings[position] : nullptr;
}

bool PartitionMoves::has_moves() const {
  for (std::size_t position = 0; position < states_.size(); ++position) {
    const Encoding* const found = encoding(position);
    if (found != nullptr && found->differs_from(states_[position])) return true;
  }
  return false;
}

std::vector<ApplyPlan::Preemptable> PartitionMoves::preemptable(std::size_t position) const {
  const Encoding* const found = encoding(position);
  if (found == nullptr) return {};
  const std::vector<ResourceType>& types = states_[position].scheduler.resources;
  std::vector<ApplyPlan::Preemptable> all = states_[position].preemptable(found->guarantees, found->maxima);
  for (ApplyPlan::Preemptable& work : all) {
    const std::size_t resource = std::ranges::find(types, work.resource, &ResourceType::name) - types.begin();
    work.amount = mappings_[position].to_federation(work.amount, resource);
    work.capacity = mappings_[position].to_federation(work.capacity, resource);
  }
  return all;
}

std::vector<ApplyPlan::SubCluster> PartitionMoves::parts() const {
  std::vector<ApplyPlan::SubCluster> all(states_.size());
  for (std::size_t position = 0; position < all.size(); ++position) {
    ApplyPlan::SubCluster& part = all[position];
    part.id = before_.name(mappings_[position].id());
    part.preemptable = preemptable(position);
    if (const std::optional<std::string>& reason = states_[position].frozen)
      part.notes.push_back("frozen: " + *reason);
    if (has_found())
      part.notes.insert(part.notes.end(), moves_->notes[position].begin(), moves_->notes[position].end());
  }
  return all;
}

Federation PartitionMoves::after(const ApplyPlan& plan) const {
  Delta in_force;
  in_force.sub_clusters.reserve(states_.size());
  for (std::size_t position = 0; position < states_.size(); ++position) {
    const Encoding* const found = encoding(position);
    const ApplyPlan::SubCluster& part = plan.sub_clusters[position];
    SubClusterChange& change = in_force.sub_clusters.emplace_back(
        mappings_[position].change_to(found != nullptr ? found->guarantees : states_[position].in_force));
    if (found != nullptr) add_applied_maxima(mappings_[position], *found, change);
    // All partitions share the factor, so it may change where this one is frozen.
    if (found != nullptr || !part.changes.empty()) add_user_limits(before_, part, change);
  }
  return apply_delta(before_, in_force);
}

}  // namespace fedq::yarn
