#include "settings/sub_cluster_state.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "fedq/io/yarn/configuration.h"
#include "fedq/json/decimal.h"
#include "fedq/json/document.h"
#include "fedq/model/messages.h"

#include "targets.h"

namespace fedq::yarn {
namespace {

/// One that the sub-cluster lacks has only a root, and no capacity.
Partition partition_among(const std::vector<Partition>& partitions, const std::string& label) {
  const auto found = std::ranges::find(partitions, label, &Partition::label);
  if (found != partitions.end()) return *found;
  const Scheduler& any = partitions.front().scheduler;
  const Amounts none(any.resources.size());
  Scheduler lacking;
  lacking.kind = any.kind;
  lacking.resources = any.resources;
  lacking.has_partition = false;
  lacking.capacity = none;
  SchedulerQueue& root = lacking.queues.emplace_back();
  root.path = "root";
  root.guaranteed = root.max = root.used = root.pending = root.configured.min = root.configured.max = none;
  return {std::move(lacking), {}, {}, label};
}

void find_units(SubClusterState& state) {
  const std::vector<SchedulerQueue>& queues = state.scheduler.queues;
  for (std::size_t queue = 0; queue < queues.size(); ++queue) {
    const std::size_t parent = queues[queue].parent;
    state.is_inside_unit[queue] = queue > 0 && (state.is_unit[parent] || state.is_inside_unit[parent]);
    state.is_unit[queue] =
        !state.is_inside_unit[queue] &&
        (state.has_leaf_template(queue) || state.is_on(queue, "auto-queue-creation-v2.enabled") ||
         std::ranges::any_of(state.children[queue],
                             [&](std::size_t child) { return queues[child].dynamic; }));
  }
}

/// The engine takes what no queue can use for room to move guarantees into. But shares that must add up leave
/// no such room.
std::optional<std::string> why_label_is_unusable(const SubClusterState& state, std::size_t parent) {
  if (state.label.empty() || state.is_absolute || state.baseline[parent][kMemory] == 0) return std::nullopt;
  const std::vector<std::size_t>& family = state.children[parent];
  const auto has_share = [&](std::size_t queue) { return !state.promised[queue].is_zero(); };
  if (state.is_legacy && std::ranges::none_of(family, has_share))
    return fmt::format("no queue below {} has a capacity on this label", printable(state.path(parent)));
  for (const std::size_t queue : family) {
    if (has_share(queue) && state.scheduler.queues[queue].max[kMemory] == 0)
      return fmt::format("{} has a capacity on this label, but may not use it", printable(state.path(queue)));
  }
  return std::nullopt;
}

std::optional<std::string> why_frozen(const SubClusterState& state) {
  if (state.is_unit[0]) return "queues are auto-created right below its root, so it is all one unit";
  const auto is_odd = [&](const CapacityValue& value) {
    return value.mode == QueueMode::kMixed ||
           (!value.is_zero() && (value.mode == QueueMode::kAbsolute) != state.is_absolute);
  };
  for (std::size_t parent = 0; parent < state.children.size(); ++parent) {
    if (!state.is_divided(parent)) continue;
    const std::vector<std::size_t>& family = state.children[parent];
    const std::string path = printable(state.path(parent));
    if (std::ranges::any_of(family, [&](std::size_t child) {
          return is_odd(state.values[child]) || is_odd(state.promised[child]);
        }))
      return fmt::format("the queues below {} mix ways of stating a capacity", path);
    // The scheduler then cuts one of them short, and the order of a hash table decides which.
    if (sum_of_shares(family, state.values, QueueMode::kPercentage) > 100 + kPercentTolerance)
      return fmt::format("the percentages below {} add up to more than 100", path);
    if (std::optional<std::string> reason = why_label_is_unusable(state, parent)) return reason;
  }
  for (const ResourceType& type : state.scheduler.resources) {
    if (state.is_absolute && !type.unit.empty() && type.unit != "Mi") {
      return fmt::format("the scheduler misreads absolute amounts of {}, which is counted in {}",
                         printable(type.name), printable(type.unit));
    }
  }
  if (!state.is_understood()) return "the guarantees that it reports do not follow from its configuration";
  return std::nullopt;
}

/// Work beyond a guarantee is preemptable already, but only for another queue's sake. Beyond a max, a
/// scheduler that preempts kills it in any case.
Amount exposed_work(const Scheduler& scheduler, std::span<const Amounts> guarantees,
                    std::span<const Amounts> maxima, std::size_t resource) {
  const bool is_checked = resource == kMemory || scheduler.weighs_all_resources;
  std::vector<Amount> exposed(guarantees.size());
  std::vector<Amount> killable(guarantees.size());
  for (std::size_t position = guarantees.size() - 1; position > 0; --position) {
    const SchedulerQueue& queue = scheduler.queues[position];
    const Amount used = queue.used[resource];
    const Amount max = maxima[position][resource];
    Amount above_max = is_checked ? std::max<Amount>(std::min(used, queue.max[resource]) - max, 0) : 0;
    if (!queue.has_children && queue.sharing.preemptable) killable[position] = used;
    above_max = std::min(above_max, killable[position]);
    if (queue.has_children) {
      exposed[position] = std::max(exposed[position], above_max);
    } else {
      const Amount covered = std::min(used, queue.guaranteed[resource]);
      exposed[position] = above_max + std::max<Amount>((above_max > 0 ? std::min(covered, max) : covered) -
                                                           guarantees[position][resource],
                                                       0);
    }
    exposed[queue.parent] += exposed[position];
    killable[queue.parent] += killable[position];
  }
  return exposed.front();
}

Properties daemon_settings(Source& source) try {
  return read_settings(source, {});
} catch (const TurnedAway& error) {
  throw ClusterError(fmt::format(
      "{}; queues' limits depend on the settings in /conf, so let fedq's user read that page, through any "
      "gateway too, or mark the sub-cluster frozen in the config",
      error.what()));
}

}  // namespace

SubClusterReading read_sub_cluster(const ApplyTarget& target, const std::optional<std::string>& partition,
                                   bool is_changeable) {
  return read_from(target, [&] {
    Source& source = *target.source;
    source.begin_poll({});
    SubClusterReading read{partition.value_or("")};
    if (partition && !is_changeable) {
      read.schedulers[*partition] = read_scheduler(source, *partition, {});
    } else {
      read.schedulers = read_schedulers(source, {});
    }
    if (is_changeable && read.schedulers.contains(read.partition)) read.daemon = daemon_settings(source);
    return read;
  });
}

SubClusterState::Partitions SubClusterState::partitions_of(const SubClusterReading& reading,
                                                           const Properties& stored) {
  const Records read = read_records(stored);
  std::vector<Partition> partitions;
  partitions.reserve(reading.schedulers.size());
  for (const auto& [name, each] : reading.schedulers) partitions.emplace_back(each, stored, read, name);
  return std::make_shared<const std::vector<Partition>>(std::move(partitions));
}

SubClusterState::SubClusterState(const SubClusterReading& reading, const Properties& stored)
    : SubClusterState(partitions_of(reading, stored), reading.partition, stored, reading.daemon) {}

SubClusterState::SubClusterState(const Partitions& partitions, const std::string& own_label,
                                 Properties stored, Properties settings)
    : Partition(partition_among(*partitions, own_label)),
      properties(std::move(stored)),
      daemon(std::move(settings)),
      records(read_records(properties)),
      is_unit(children.size()),
      is_inside_unit(children.size()),
      partitions_(partitions) {
  find_units(*this);
  is_absolute = has_amounts(*this);
  if (scheduler.kind == SchedulerKind::kFair && (scheduler.has_partition || properties.empty())) {
    frozen = "the Fair Scheduler has no API to change its queues; name its file with --queues";
  } else if (properties.empty()) {
    frozen = "its queues are kept in a file; name that with --queues";
  } else if (!scheduler.has_partition) {
    frozen = "it does not have this partition";
  } else {
    frozen = why_frozen(*this);
  }
}

SubClusterState SubClusterState::in_partition(const std::string& other_label) const {
  return {partitions_, other_label, properties, daemon};
}

std::vector<const Partition*> SubClusterState::other_partitions() const {
  std::vector<const Partition*> others;
  for (const Partition& partition : *partitions_) {
    if (scheduler.has_partition && partition.label != label) others.push_back(&partition);
  }
  return others;
}

bool SubClusterState::has_amounts(const Partition& partition) const {
  for (std::size_t queue = 1; queue < children.size(); ++queue) {
    if (!is_inside_unit[queue] && partition.values[queue].mode == QueueMode::kAbsolute) return true;
  }
  return false;
}

bool SubClusterState::is_on(std::size_t queue, std::string_view key) const {
  return equal_ignoring_case(json::trimmed(setting(properties, path(queue), key)), "true");
}

bool SubClusterState::has_leaf_template(std::size_t queue) const {
  return is_on(queue, "auto-create-child-queue.enabled");
}

bool SubClusterState::is_scaled() const {
  for (std::size_t queue = 1; queue < values.size(); ++queue) {
    if (!is_inside_unit[queue] && !values[queue].amounts.empty() && values[queue].amounts != in_force[queue])
      return true;
  }
  return false;
}

std::optional<double> SubClusterState::original_number(const std::string& queue,
                                                       const std::string& key) const {
  std::string text = original(properties, records, queue, key);
  if (text.empty()) text = setting(daemon, queue, key);
  if (text.empty()) return std::nullopt;
  return json::to_number(json::trimmed(text)).value_or(std::numeric_limits<double>::quiet_NaN());
}

std::vector<ApplyPlan::Preemptable> SubClusterState::preemptable(std::span<const Amounts> guarantees,
                                                                 std::span<const Amounts> maxima) const {
  assert(guarantees.size() == scheduler.queues.size());
  std::vector<ApplyPlan::Preemptable> found;
  for (std::size_t resource = 0; resource < scheduler.resources.size(); ++resource) {
    const Amount exposed = exposed_work(scheduler, guarantees, maxima, resource);
    if (exposed > 0 && scheduler.capacity[resource] > 0)
      found.push_back({scheduler.resources[resource].name, exposed, scheduler.capacity[resource]});
  }
  return found;
}

}  // namespace fedq::yarn
