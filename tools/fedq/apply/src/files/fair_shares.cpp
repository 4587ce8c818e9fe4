#include "files/fair_shares.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/io/yarn/allocation_file.h"
#include "fedq/model/messages.h"

#include "files/capacity_differences.h"
#include "plans/mapping.h"

namespace fedq::yarn {
namespace {

QuotaMap as_quotas(const AmountMap& amounts) {
  QuotaMap quotas;
  for (const auto& [name, amount] : amounts) quotas[name] = Quota::of(amount);
  return quotas;
}

/// A weight shows only in the share that it earns, and best in memory. A max that fedq has not written may be
/// a percentage, which rounds.
std::optional<std::string> fair_share_difference(const std::string& path, const LocalShare& in_file,
                                                 const LocalShare& reported, Amount memory_rounding,
                                                 Amount max_rounding) {
  for (const auto& [resource, min] : in_file.min) {
    if (min != reported.min.at(resource))
      return describe_difference("min", path, resource, min, reported.min.at(resource));
    const Amount max = in_file.max.at(resource);
    if (std::abs(max - reported.max.at(resource)) > max_rounding)
      return describe_difference("max", path, resource, max, reported.max.at(resource));
  }
  const std::string memory = "memory-mb";
  const Amount share = in_file.guaranteed.at(memory);
  if (std::abs(share - reported.guaranteed.at(memory)) <= memory_rounding) return std::nullopt;
  return describe_difference("guarantee", path, memory, share, reported.guaranteed.at(memory));
}

bool has_record(const Records& records, const std::string& path, std::string_view key) {
  return records.contains(path) && records.at(path).contains(std::string(key));
}

bool is_declared(const Properties& settings, const std::string& path) {
  return !setting(settings, path, kDeclaredKey).empty();
}

/// The position of the first child that the file does not declare.
std::optional<std::size_t> undeclared_child(const SubClusterState& state, std::size_t parent) {
  for (const std::size_t queue : state.children[parent]) {
    if (!is_declared(state.properties, state.path(queue))) return queue;
  }
  return std::nullopt;
}

void find_fair_units(SubClusterState& state) {
  state.is_absolute = true;
  for (std::size_t queue = 0; queue < state.children.size(); ++queue) {
    const SchedulerQueue& reported = state.scheduler.queues[queue];
    state.is_inside_unit[queue] =
        queue > 0 && (state.is_unit[reported.parent] || state.is_inside_unit[reported.parent]);
    state.is_unit[queue] = !state.is_inside_unit[queue] && undeclared_child(state, queue).has_value();
    // Every other policy divides memory alone, and the other resources follow.
    if (state.is_divided(queue) && !reported.sharing.divides_all_resources) state.is_absolute = false;
  }
}

std::string why_undeclared_freezes(const SubClusterState& state, const std::string& path,
                                   const FileStore& file) {
  const bool is_pinned = std::ranges::any_of(state.children[0], [&](std::size_t queue) {
    return has_record(state.records, state.path(queue), kMinResourcesKey);
  });
  const std::string cure =
      fmt::format(R"(add <queue name="{}"/> beside the other top queues in {}, deploy that and apply again)",
                  printable(path.substr(path.find('.') + 1)), printable(file.path().string()));
  if (!is_pinned)
    return fmt::format("its file does not declare {}, so that queue cannot be given a min; {}",
                       printable(path), cure);
  return fmt::format(
      "{} was created on demand, and fedq's minima leave it no share while its siblings are busy; "
      "{}, or run apply --restore and deploy all files",
      printable(path), cure);
}

}  // namespace

std::optional<std::string> fair_difference(const FileStore& file, const Properties& settings,
                                           const Scheduler& scheduler) {
  const LocalShares reported = reported_shares(scheduler);
  const LocalShares in_file = shares_under(scheduler, file.queues_in_force());
  if (auto difference = queue_difference(in_file, reported)) return difference;
  const Records records = read_records(settings);
  const Amount memory_rounding = std::ssize(reported) + (scheduler.capacity[kMemory] / 10'000);
  for (const auto& [path, share] : in_file) {
    const bool has_written_max = has_record(records, path, kMaxResourcesKey);
    if (auto difference =
            fair_share_difference(path, share, reported.at(path), memory_rounding, has_written_max ? 0 : 1))
      return difference;
  }
  return std::nullopt;
}

void take_allocation_file(SubClusterState& state, const FileStore& file) {
  const Scheduler& scheduler = state.scheduler;
  if (!scheduler.has_partition) return;
  const LocalShares promised = shares_under(scheduler, file.queues());
  const LocalShares in_force =
      state.records.empty() ? promised : shares_under(scheduler, file.queues_in_force());
  state.has_allocation_file = true;
  state.promised_minima = state.baseline;
  state.weights.resize(state.children.size());
  for (std::size_t queue = 1; queue < state.children.size(); ++queue) {
    const std::string& path = state.path(queue);
    if (!promised.contains(path) || !in_force.contains(path))
      throw ClusterError("it changed while it was being read; try again");
    state.baseline[queue] = placed_amounts(scheduler, promised.at(path).guaranteed);
    state.in_force[queue] = placed_amounts(scheduler, in_force.at(path).guaranteed);
    state.scheduler.queues[queue].guaranteed = state.in_force[queue];
    state.max_baseline[queue] = placed_amounts(scheduler, promised.at(path).max);
    state.max_in_force[queue] = placed_amounts(scheduler, in_force.at(path).max);
    state.promised[queue] = {QueueMode::kAbsolute, 0, state.baseline[queue]};
    state.values[queue] = {QueueMode::kAbsolute, 0, state.in_force[queue]};
    state.promised_max[queue] = {QueueMode::kAbsolute, 0, state.max_baseline[queue]};
    state.max_values[queue] = {QueueMode::kAbsolute, 0, state.max_in_force[queue]};
    // A max of fedq's that changes nothing any more is still to be taken out.
    if (has_record(state.records, path, kMaxResourcesKey)) state.max_values[queue].mode = QueueMode::kMixed;
    state.promised_minima[queue] = placed_amounts(scheduler, promised.at(path).min);
    state.weights[queue] = promised.at(path).weight;
  }
  find_fair_units(state);
  state.frozen.reset();
  state.scheduler.queues[0].auto_create = file.creates_top_queues();
  if (const std::optional<std::size_t> queue = undeclared_child(state, 0))
    state.frozen = why_undeclared_freezes(state, state.path(*queue), file);
}

Federation with_allocation_files(const Federation& partition, std::span<const ApplyTarget> targets,
                                 std::span<const SubClusterState> states) {
  Delta delta;
  for (std::size_t position = 0; position < states.size(); ++position) {
    const SubClusterState& state = states[position];
    if (!state.has_allocation_file) continue;
    const SubClusterMapping mapping(partition, targets[position].id, state);
    SubClusterChange& change = delta.sub_clusters.emplace_back(SubClusterChange{.id = targets[position].id});
    for (std::size_t queue = 1; queue < state.children.size(); ++queue) {
      if (!mapping.queue(queue)) continue;
      const bool is_away = state.in_force[queue] != state.baseline[queue];
      const bool has_own_max = has_record(state.records, state.path(queue), kMaxResourcesKey);
      change.cells.push_back(
          {.queue = state.path(queue),
           .guaranteed = as_quotas(mapping.amount_map(state.baseline[queue])),
           .max = as_quotas(mapping.amount_map(state.max_baseline[queue])),
           .min = mapping.amount_map(state.promised_minima[queue]),
           .applied = is_away ? mapping.amount_map(state.in_force[queue]) : AmountMap(),
           .applied_max = has_own_max ? mapping.amount_map(state.max_in_force[queue]) : AmountMap(),
           .weight = state.weights[queue]});
    }
  }
  return delta.sub_clusters.empty() ? partition : apply_delta(partition, delta);
}

}  // namespace fedq::yarn
