#include "settings/encoding.h"

#include <algorithm>
#include <cassert>
#include <iterator>

#include <fmt/core.h>

#include "fedq/io/yarn/file_store.h"
#include "fedq/json/decimal.h"
#include "fedq/model/messages.h"

#include "files/fair_encoding.h"
#include "settings/amounts.h"
#include "settings/limits.h"
#include "settings/maxima.h"
#include "settings/shares.h"

namespace fedq::yarn {
namespace {

/// The memory in MiB that a queue keeps of its guarantee, which is enough to outlast rounding. A leaf with no
/// memory has no user limit and no other guarantee.
constexpr Amount kTrace = 4;
/// A limit that could be higher by less than this is not worth a write of its own.
constexpr double kNegligibleRaise = 1.01;

/// Gives each leaf its trace, and takes it from the largest sibling. Returns how much that was.
Amount leave_traces(const SubClusterState& state, std::vector<Amounts>& wanted) {
  std::vector<Amount> added(wanted.size());
  std::vector<Amount> added_below(wanted.size());
  for (std::size_t queue = wanted.size() - 1; queue > 0; --queue) {
    if (state.is_inside_unit[queue]) continue;
    Amounts& amounts = wanted[queue];
    Amount least = std::min({kTrace, state.baseline[queue][kMemory], state.in_force[queue][kMemory]});
    if (state.is_absolute && amounts != state.baseline[queue] && amounts != state.in_force[queue] &&
        std::ranges::max(amounts) > 0) {
      least = kTrace;
    }
    added[queue] = state.is_divided(queue) ? added_below[queue] : 0;
    added[queue] = std::max(added[queue], least - amounts[kMemory]);
    // A parent that has enough keeps its children's traces to itself.
    if (amounts[kMemory] > 2 * added[queue] + kTrace) added[queue] = 0;
    amounts[kMemory] += added[queue];
    added_below[state.scheduler.queues[queue].parent] += added[queue];
  }
  Amount all = 0;
  for (std::size_t parent = 0; parent < wanted.size(); ++parent) {
    const Amount owed = added_below[parent] - added[parent];
    if (!state.is_divided(parent) || owed <= 0) continue;
    const std::size_t giver = *std::ranges::max_element(state.children[parent], {}, [&](std::size_t queue) {
      return wanted[queue][kMemory] - state.baseline[queue][kMemory];
    });
    const Amount given = std::clamp<Amount>(wanted[giver][kMemory] - kTrace, 0, owed);
    wanted[giver][kMemory] -= given;
    added[giver] -= given;
    all += owed;
  }
  return all;
}

/// A unit's leaves have fixed amounts. Its present leaves must still fit, and so must a first one.
bool unit_can_take(const SubClusterState& state, std::size_t queue, const Amounts& amounts) {
  const CapacityValue first = parse_capacity(
      setting(state.properties, state.path(queue), "leaf-queue-template." + state.capacity_key()),
      state.scheduler.resources);
  for (std::size_t resource = 0; resource < amounts.size(); ++resource) {
    Amount held = 0;
    for (const std::size_t child : state.children[queue]) held += state.values[child].amount(resource);
    if (amounts[resource] <
        std::min({std::max(held, first.amount(resource)), state.values[queue].amount(resource),
                  state.promised[queue].amount(resource)})) {
      return false;
    }
  }
  return true;
}

/// The scheduler scales a guarantee while nodes are away, but not a max.
bool passes_its_max(const SubClusterState& state, std::size_t queue, const Amounts& amounts) {
  const Amounts max = promised_absolute_max(state, queue);
  const std::size_t resources = state.scheduler.weighs_all_resources ? amounts.size() : 1;
  for (std::size_t resource = 0; resource < std::min(resources, max.size()); ++resource) {
    if (amounts[resource] > std::max({max[resource], state.values[queue].amount(resource),
                                      state.promised[queue].amount(resource)})) {
      return true;
    }
  }
  return false;
}

/// On a label, a snapshot raises the max of a queue that holds more, so the engine may not know the real one.
bool rises_past_its_max(const SubClusterState& state, std::size_t queue, const Amounts& wanted) {
  const Scheduler& scheduler = state.scheduler;
  const std::size_t resources = state.is_absolute && scheduler.weighs_all_resources ? wanted.size() : 1;
  for (std::size_t resource = 0; resource < resources && !state.label.empty(); ++resource) {
    const Amount max = state.max_baseline[queue][resource];
    const Amount rounding = resource == kMemory && max > 0 ? kTrace : 0;
    if (wanted[resource] >
        std::max({max + rounding, state.in_force[queue][resource], state.baseline[queue][resource]})) {
      return true;
    }
  }
  return false;
}

/// Whether fedq sets the key for its own sake, and not as a limit that follows.
bool is_quota(std::string_view key) { return is_capacity(key) || is_maximum(key); }

/// Whether these settings only raise, by under 1%, limits that fedq has raised before.
bool is_negligible(const SubClusterState& state, const Settings& settings) {
  return std::ranges::all_of(settings, [&](const auto& entry) {
    const auto& [queue, key] = entry.first;
    const std::string now = setting(state.properties, queue, key);
    const std::string was = original(state.properties, state.records, queue, key);
    if (now == entry.second) return true;
    const double times = json::to_number(entry.second).value_or(0) / json::to_number(now).value_or(-1);
    return !is_quota(key) && now != was && entry.second != was && times > 1 && times < kNegligibleRaise;
  });
}

/// These settings with their records.
Settings with_their_records(const SubClusterState& state, Settings settings) {
  Records records;
  for (const auto& [name, value] : settings) {
    std::string was = original(state.properties, state.records, name.first, name.second);
    QueueRecord& record = records[name.first];
    if (was != value) record[name.second] = {std::move(was), value};
  }
  for (const auto& [queue, record] : records) settings[{queue, std::string(kBaselineKey)}] = to_text(record);
  return settings;
}

std::vector<std::string> notes_on_tightened(const std::vector<std::string>& queues) {
  CappedWarnings tightened("such queues");
  for (const std::string& queue : queues) {
    tightened.add([&] {
      return fmt::format(
          "one user can hold less of {} than under its baseline: a higher user-limit-factor would loosen "
          "another limit",
          printable(queue));
    });
  }
  return tightened.sentences();
}

}  // namespace

Encoding encode_in_force(const SubClusterState& state) {
  Encoding encoding{.values = state.values,
                    .guarantees = state.in_force,
                    .max_values = state.max_values,
                    .maxima = state.max_in_force};
  const std::string key = state.has_allocation_file ? std::string(kMinResourcesKey) : state.capacity_key();
  const std::string max_key = state.has_allocation_file ? std::string(kMaxResourcesKey) : state.max_key();
  for (const SchedulerQueue& queue : state.scheduler.queues) {
    encoding.texts.push_back(setting(state.properties, queue.path, key));
    encoding.max_texts.push_back(setting(state.properties, queue.path, max_key));
  }
  return encoding;
}

Encoding encode(const SubClusterState& state, std::span<const Amounts> wanted) {
  assert(wanted.size() == state.scheduler.queues.size());
  Encoding encoding = encode_in_force(state);
  if (state.has_allocation_file) {
    write_minima(state, wanted, encoding);
    return encoding;
  }
  std::vector<Amounts> amounts(wanted.begin(), wanted.end());
  encoding.traces = leave_traces(state, amounts);
  (state.is_absolute ? write_amounts : write_shares)(state, amounts, encoding.texts);
  for (std::size_t queue = 1; queue < amounts.size(); ++queue) {
    if (!state.is_inside_unit[queue])
      encoding.values[queue] = parse_capacity(encoding.texts[queue], state.scheduler.resources);
  }
  // A lowered max rises with a guarantee that needs it.
  encoding.guarantees = state.guarantees_with(encoding.values, state.max_baseline);
  return encoding;
}

std::optional<std::string> why_hold(const SubClusterState& state, std::size_t queue, const Amounts& wanted,
                                    const Encoding& encoding) {
  if (state.is_inside_unit[queue] || wanted == state.in_force[queue]) return std::nullopt;
  if (state.has_allocation_file) return why_hold_minimum(state, queue, wanted);
  if (rises_past_its_max(state, queue, wanted)) return "more would pass its max on this label";
  if (state.is_absolute) {
    Amounts amounts = encoding.values[queue].amounts;
    amounts.resize(wanted.size());
    if (state.is_unit[queue] && !unit_can_take(state, queue, amounts))
      return "its auto-created queues would not fit in less";
    if (passes_its_max(state, queue, amounts))
      return "with all nodes back, more would pass its maximum-capacity";
  }
  if (encoding.guarantees[queue][kMemory] == 0 && state.in_force[queue][kMemory] > 0 &&
      state.baseline[queue][kMemory] > 0) {
    return "the scheduler would round the rest of it to nothing";
  }
  return why_limits_break(state, queue, wanted);
}

SubClusterChanges changes_for(const SubClusterState& state, const std::map<std::string, Encoding>& encodings,
                              const Properties& stored) {
  if (state.has_allocation_file) return allocation_changes(state, encodings.at(state.label));
  std::map<std::string, CapacityValues> values;
  for (const auto& [label, encoding] : encodings) values[label] = encoding.values;
  Limits limits = limits_with(state, values);
  Settings settings = std::move(limits.raised);
  for (const auto& [label, encoding] : encodings) {
    const std::string key = partition_key(label, "capacity");
    const std::string max_key = partition_key(label, "maximum-capacity");
    for (std::size_t queue = 1; queue < encoding.texts.size(); ++queue) {
      if (state.is_inside_unit[queue]) continue;
      settings[{state.path(queue), key}] = encoding.texts[queue];
      settings[{state.path(queue), max_key}] = encoding.max_texts[queue];
    }
  }
  // Other capacities and maxima stay. Other limits are no longer called for.
  for (const auto& [queue, record] : state.records) {
    for (const auto& [key, replaced] : record)
      settings.try_emplace({queue, key},
                           is_quota(key) ? setting(state.properties, queue, key) : replaced.was);
  }
  if (is_negligible(state, settings)) {
    for (auto& [name, value] : settings) value = setting(state.properties, name.first, name.second);
  }

  SubClusterChanges found;
  for (const auto& [name, value] : with_their_records(state, std::move(settings))) {
    std::string before = setting(stored, name.first, name.second);
    if (before != value) found.changes.push_back({name.first, name.second, std::move(before), value});
  }
  if (found.changes.empty()) return found;
  for (const auto& [label, queues] : limits.tightened) found.notes[label] = notes_on_tightened(queues);
  return found;
}

void plan_changes(const SubClusterState& state, const Encoding& encoding, ApplyPlan::SubCluster& part) {
  SubClusterChanges found = changes_for(state, {{state.label, encoding}}, part.properties);
  part.changes = std::move(found.changes);
  part.preemptable = state.preemptable(encoding.guarantees, encoding.maxima);
  std::ranges::move(found.notes[state.label], std::back_inserter(part.notes));
}

void add_missing_promises(ApplyPlan::SubCluster& part) {
  const std::vector<SettingChange> missing = missing_promises(part.properties, part.changes);
  if (missing.empty()) return;
  part.changes.insert(part.changes.end(), missing.begin(), missing.end());
  part.notes.emplace_back(
      "promises that only administrators could read are repeated where all readers see them");
}

}  // namespace fedq::yarn
