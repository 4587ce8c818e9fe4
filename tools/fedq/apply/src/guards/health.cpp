#include "guards/health.h"

#include <algorithm>
#include <cassert>

#include <fmt/format.h>

#include "fedq/io/yarn/audit.h"
#include "fedq/io/yarn/configuration.h"
#include "fedq/io/yarn/status.h"
#include "fedq/model/messages.h"

#include "guards/guards.h"
#include "targets.h"

namespace fedq::yarn {
namespace {

/// With more events waiting, what a scheduler reports is behind its cluster.
constexpr std::int64_t kLongestBacklog = 10'000;

/// Without `scheduler-conf/version`, which came with 3.1.4 and 3.2.2, nobody would notice a change.
std::optional<std::string> why_too_old(Source& source, const RmEpoch& epoch, const Properties& properties) {
  if (!epoch.release) return std::nullopt;
  const Release release = *epoch.release;
  if (release >= Release{3, 2, 2} || (release >= Release{3, 1, 4} && release < Release{3, 2, 0}))
    return std::nullopt;
  std::string reason =
      fmt::format("Hadoop {} is too old for its queues to be changed", fmt::join(release, "."));
  if (properties.empty()) return reason;
  try {
    // A vendor's build may have the page all the same.
    read_configuration_version(source, {});
    return std::nullopt;
  } catch (const TurnedAway&) {
    return reason;
  }
}

std::optional<std::string> why_too_young(const ApplyPlan& plan, const RmEpoch& epoch,
                                         const ApplyOptions& options) {
  if (options.min_uptime.count() <= 0) return std::nullopt;
  if (!epoch.started_ms) return "its ResourceManager does not say when it started, as --min-uptime needs";
  if (since(plan, *epoch.started_ms) >= options.min_uptime) return std::nullopt;
  return fmt::format("its ResourceManager started {} ago, and --min-uptime is {}",
                     rounded_time(since(plan, *epoch.started_ms)), rounded_time(options.min_uptime));
}

bool has_two_unfrozen(std::span<const SubClusterState> states) {
  return std::ranges::count_if(states, [](const SubClusterState& state) { return !state.frozen; }) >= 2;
}

bool has_load(const SubClusterState& state) {
  return std::ranges::any_of(state.scheduler.queues, [](const SchedulerQueue& queue) {
    return queue.used[kMemory] > 0 || queue.pending[kMemory] > 0;
  });
}

}  // namespace

HealthCheck::HealthCheck(ApplyPlan& plan, std::span<const ApplyTarget> targets, const ApplyOptions& options)
    : plan_(plan) {
  for (const ApplyTarget& target : targets) {
    const Properties& properties = plan.sub_clusters[findings_.size()].properties;
    Findings& found = findings_.emplace_back();
    found.is_marked = target.frozen;
    const RmEpoch epoch = read_from(target, [&] { return read_epoch(*target.source, {}); });
    if (!target.file)
      found.too_old = read_from(target, [&] { return why_too_old(*target.source, epoch, properties); });
    found.too_young = why_too_young(plan, epoch, options);
    const HealthReading reading = read_health(*target.source, {});
    for (const std::string& failure : reading.warnings) found.faults.push_back(": " + failure);
    // Hadoop 3.3 does not report a backlog.
    if (const std::int64_t backlog = reading.health.event_backlog.value_or(0); backlog > kLongestBacklog)
      found.faults.push_back(
          fmt::format(": its numbers are stale, since {} events wait to be handled", backlog));
  }
  for (const Finding& finding : audit(sources_of(targets), {options.partition, options.jmx_cache}).findings) {
    if (finding.severity == Severity::kError) take(finding, options.partition.value_or(""));
  }
}

void HealthCheck::take(const Finding& error, const std::string& own_partition) {
  const std::string fault = " fails the audit: " + error.message;
  const bool is_of_label = !error.partition.empty() && error.partition != own_partition;
  const auto part = std::ranges::find(plan_.sub_clusters, error.sub_cluster, &ApplyPlan::SubCluster::id);
  if (part != plan_.sub_clusters.end()) {
    Findings& found = findings_[part - plan_.sub_clusters.begin()];
    if (is_of_label) {
      found.label_faults.emplace(error.partition, fault);
    } else {
      found.faults.push_back(fault);
    }
  } else if (is_of_label) {
    label_faults_.emplace(error.partition, "the federation" + fault);
  } else {
    plan_.refusals.push_back("the federation" + fault);
  }
}

std::optional<std::string> HealthCheck::freeze_if_unfit(SubClusterState& state, const Findings& found) {
  if (found.too_old && state.scheduler.kind != SchedulerKind::kFair) state.frozen = found.too_old;
  const bool is_empty = state.scheduler.has_partition && state.scheduler.capacity[kMemory] == 0;
  if (!found.too_young && !is_empty) return std::nullopt;
  // Without nodes, whatever else is odd about its guarantees follows from that.
  const bool has_store = !state.properties.empty() && !found.too_old;
  if (found.is_marked || (state.frozen && !(is_empty && has_store))) return std::nullopt;
  return state.frozen = found.too_young.value_or("it has no nodes");
}

void HealthCheck::freeze_unfit(std::span<SubClusterState> states) {
  assert(states.size() == findings_.size());
  for (std::size_t position = 0; position < states.size(); ++position) {
    if (const std::optional<std::string> wait = freeze_if_unfit(states[position], findings_[position]))
      waits_.push_back(fmt::format("{}: {}", printable(plan_.sub_clusters[position].id), *wait));
    findings_[position].is_frozen = states[position].frozen.has_value();
  }
  has_two_to_move_ = has_two_unfrozen(states);
  has_own_nodes_ = std::ranges::any_of(
      states, [](const SubClusterState& state) { return state.scheduler.capacity[kMemory] > 0; });
}

std::optional<std::string> HealthCheck::freeze_unfit_on_label(std::span<SubClusterState> states) {
  assert(!states.empty() && states.size() == findings_.size());
  const std::string& label = states.front().label;
  std::optional<std::string> reason;
  if (label_faults_.contains(label)) reason = label_faults_.at(label);
  for (std::size_t position = 0; position < states.size(); ++position) {
    SubClusterState& state = states[position];
    const Findings& found = findings_[position];
    freeze_if_unfit(state, found);
    if (state.frozen) continue;
    // Its faults do not stop the run, so nothing may be written to it.
    if (found.is_frozen && !found.faults.empty()) {
      state.frozen = "its numbers cannot be trusted";
    } else if (!reason && found.label_faults.contains(label)) {
      reason = printable(plan_.sub_clusters[position].id) + found.label_faults.at(label);
    }
  }
  // An idle label must not hide that the plan's own partition cannot move.
  has_two_to_move_ |=
      !reason && has_two_unfrozen(states) && (!has_own_nodes_ || std::ranges::any_of(states, has_load));
  return reason;
}

void HealthCheck::conclude() {
  for (std::size_t position = 0; position < findings_.size(); ++position) {
    ApplyPlan::SubCluster& part = plan_.sub_clusters[position];
    CappedWarnings faults(fmt::format("errors in {}, which \"fedq audit\" lists", printable(part.id)));
    for (const std::string& fault : findings_[position].faults)
      faults.add([&] { return printable(part.id) + fault; });
    faults.append_to(findings_[position].is_frozen ? part.notes : plan_.refusals);
  }
  // It takes two sub-clusters to move a guarantee, so this is not a plan with nothing to gain.
  if (!plan_.has_changes() && !has_two_to_move_)
    plan_.refusals.insert(plan_.refusals.end(), waits_.begin(), waits_.end());
}

}  // namespace fedq::yarn
