// Sub-clusters for tests of planning. tests/cluster checks the arithmetic against real schedulers.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "apply/faulty_store.h"
#include "settings/encoding.h"

namespace fedq::yarn {

/// By "queue key", or by a key alone for the scheduler's own.
using Stated = std::map<std::string, std::string>;

inline const Amounts kWholeSubCluster = {100'000, 100, 40};

inline Properties properties_of(const Stated& stated) {
  Properties properties = {{property_name("root", "queues"), "..."}};
  for (const auto& [name, value] : stated) {
    const std::size_t space = name.find(' ');
    properties[property_name(space == std::string::npos ? "" : name.substr(0, space),
                             name.substr(space + 1))] = value;
  }
  return properties;
}

/// Has a queue for each that has a `capacity` in the default partition.
inline Scheduler scheduler_with(const Properties& properties, const Amounts& capacity,
                                const std::string& label) {
  Scheduler scheduler{.resources = {{"memory-mb", "Mi"}, {"vcores", ""}, {"gpu", ""}},
                      .capacity = capacity,
                      .weighs_all_resources = true};
  const Amounts none(capacity.size());
  const auto add = [&](const std::string& path) {
    const std::size_t parent = path == "root" ? 0 : scheduler.positions.at(path.substr(0, path.rfind('.')));
    scheduler.positions[path] = scheduler.queues.size();
    scheduler.queues.push_back({.path = path, .parent = parent, .configured = {.min = none, .max = none}});
    SchedulerQueue& queue = scheduler.queues.back();
    queue.guaranteed = path == "root" ? capacity : none;
    queue.max = capacity;
    queue.used = queue.pending = none;
    scheduler.queues[parent].has_children = true;
  };
  std::set<std::string> paths = {"root"};
  for (const auto& [name, value] : properties) {
    if (name.ends_with(".capacity") && name.find("label") == std::string::npos &&
        name.find("template") == std::string::npos)
      paths.insert(name.substr(name.find("root"), name.rfind('.') - name.find("root")));
  }
  for (const std::string& path : paths) add(path);
  Partition empty(scheduler,
                  properties_of({{std::string(kLegacyModeKey), setting(properties, "", kLegacyModeKey)}}), {},
                  label);
  const Partition stated(scheduler, properties, {}, label);
  // The mode of a queue's capacity decides which kind of max it heeds.
  empty.values = stated.values;
  const std::vector<Amounts> maxima = empty.maxima_with(stated.max_values);
  const std::vector<Amounts> guarantees = empty.guarantees_with(stated.values, maxima);
  for (std::size_t queue = 0; queue < guarantees.size(); ++queue) {
    scheduler.queues[queue].guaranteed = guarantees[queue];
    scheduler.queues[queue].max = maxima[queue];
  }
  return scheduler;
}

/// It has the partition `fast`, of the same size, if a setting names it.
inline SubClusterReading reading_of(const Properties& properties, const Amounts& capacity = kWholeSubCluster,
                                    const std::string& partition = "") {
  SubClusterReading reading{partition, {{"", scheduler_with(properties, capacity, "")}}};
  if (std::ranges::any_of(properties,
                          [](const auto& each) { return each.first.find(".fast.") != std::string::npos; }))
    reading.schedulers["fast"] = scheduler_with(properties, capacity, "fast");
  return reading;
}

inline SubClusterState state_with(const Properties& properties, const Amounts& capacity = kWholeSubCluster,
                                  const std::string& partition = "") {
  return {reading_of(properties, capacity, partition), properties};
}

/// What is not named stays as it is.
inline ApplyPlan::SubCluster planned(const SubClusterState& state,
                                     const std::map<std::string, Amounts>& guarantees) {
  std::vector<Amounts> wanted = state.in_force;
  for (const auto& [path, amounts] : guarantees) wanted[state.scheduler.positions.at(path)] = amounts;
  ApplyPlan::SubCluster part{.properties = state.properties};
  plan_changes(state, encode(state, wanted), part);
  return part;
}

/// Without the records.
inline Stated values_of(const ApplyPlan::SubCluster& part, std::string_view only = "") {
  Stated values;
  for (const SettingChange& change : part.changes) {
    if (!change.is_record() && (only.empty() || change.key == only))
      values[change.queue + ' ' + change.key] = change.after;
  }
  return values;
}

/// That percentage of the whole sub-cluster.
inline Amounts percent(Amount part) { return {part * 1'000, part, part * 2 / 5}; }

inline Properties two_queues(const std::string& first, const std::string& second, Stated more = {}) {
  more.insert({{"root.a capacity", first}, {"root.b capacity", second}});
  return properties_of(more);
}

}  // namespace fedq::yarn
