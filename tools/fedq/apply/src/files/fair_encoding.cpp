#include "files/fair_encoding.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <fmt/format.h>

#include "fedq/io/yarn/allocation_file.h"
#include "fedq/io/yarn/file_store.h"
#include "fedq/json/decimal.h"
#include "fedq/model/messages.h"

namespace fedq::yarn {
namespace {

/// MapReduce's master on stock settings, in MiB. Spark's is no larger.
constexpr double kMasterMemory = 2048;
constexpr double kStockMaxAmShare = 0.5;

std::string original_setting(const SubClusterState& state, std::size_t queue, std::string_view key) {
  return original(state.properties, state.records, state.path(queue), std::string(key));
}

/// Every release reads the first form, but it has no custom resources. The one that the file has goes first.
std::string resources_text(const Scheduler& scheduler, const Amounts& amounts, const std::string& like) {
  if (amounts.size() == kFirstCustom && like.find('=') == std::string::npos)
    return fmt::format("{} mb, {} vcores", amounts[kMemory], amounts[kVcores]);
  std::vector<std::string> entries;
  entries.reserve(amounts.size());
  for (std::size_t resource = 0; resource < amounts.size(); ++resource)
    entries.push_back(fmt::format("{}={}", scheduler.resources[resource].name, amounts[resource]));
  return fmt::format("{}", fmt::join(entries, ", "));
}

bool is_divided_in(const SubClusterState& state, std::size_t parent, std::size_t resource) {
  return resource == kMemory || state.scheduler.queues[parent].sharing.divides_all_resources;
}

/// Whether the family and its parent have these amounts, in the resources that the parent divides.
bool is_family_at(const SubClusterState& state, std::size_t parent, std::span<const Amounts> wanted,
                  std::span<const Amounts> there) {
  for (std::size_t resource = 0; resource < wanted[parent].size(); ++resource) {
    const auto is_there = [&](std::size_t queue) {
      return wanted[queue][resource] == there[queue][resource];
    };
    if (is_divided_in(state, parent, resource) &&
        !(is_there(parent) && std::ranges::all_of(state.children[parent], is_there)))
      return false;
  }
  return true;
}

/// A part of a step rounds each queue apart, so siblings may pass their parent by a unit or two.
void trim_to_parent(const SubClusterState& state, std::size_t parent, std::size_t resource,
                    std::vector<Amounts>& guarantees) {
  const std::vector<std::size_t>& family = state.children[parent];
  Amount excess = -guarantees[parent][resource];
  for (const std::size_t queue : family) excess += guarantees[queue][resource];
  for (; excess > 0; --excess) {
    const std::size_t giver = *std::ranges::max_element(family, {}, [&](std::size_t queue) {
      const Amount amount = guarantees[queue][resource];
      return std::pair(amount > 0, amount - state.in_force[queue][resource]);
    });
    --guarantees[giver][resource];
  }
}

/// A resource that the parent does not divide is the same part of the parent's as memory is.
Amount following_memory(const SubClusterState& state, std::size_t queue, std::size_t resource,
                        std::span<const Amounts> guarantees) {
  const auto exact = [&](std::span<const Amounts> of) {
    std::size_t above = state.scheduler.queues[queue].parent;
    while (above > 0 && !is_divided_in(state, state.scheduler.queues[above].parent, resource))
      above = state.scheduler.queues[above].parent;
    const auto memory = static_cast<double>(of[above][kMemory]);
    return memory > 0
               ? static_cast<double>(of[above][resource]) * static_cast<double>(of[queue][kMemory]) / memory
               : 0;
  };
  const Amount move = std::llround(exact(guarantees) - exact(state.baseline));
  return std::clamp<Amount>(state.baseline[queue][resource] + move, 0, state.max_baseline[queue][resource]);
}

void pin_family(const SubClusterState& state, std::size_t parent, std::span<const Amounts> wanted,
                Encoding& encoding) {
  std::vector<Amounts>& guarantees = encoding.guarantees;
  for (std::size_t resource = 0; resource < wanted[parent].size(); ++resource) {
    const bool is_divided = is_divided_in(state, parent, resource);
    for (const std::size_t queue : state.children[parent]) {
      guarantees[queue][resource] =
          is_divided ? wanted[queue][resource] : following_memory(state, queue, resource, guarantees);
    }
    if (is_divided) trim_to_parent(state, parent, resource, guarantees);
  }
  for (const std::size_t queue : state.children[parent]) {
    const std::string was = original_setting(state, queue, kMinResourcesKey);
    const bool is_as_stated = guarantees[queue] == state.promised_minima[queue];
    encoding.texts[queue] = is_as_stated ? was : resources_text(state.scheduler, guarantees[queue], was);
  }
}

/// The leaf's `maxAMShare`, if that limits its masters.
std::optional<double> am_share_of(const SubClusterState& state, std::size_t queue) {
  if (!state.children[queue].empty()) return std::nullopt;
  const double of_all =
      json::to_number(setting(state.properties, "root", "queueMaxAMShareDefault")).value_or(kStockMaxAmShare);
  const double share =
      json::to_number(setting(state.properties, state.path(queue), "maxAMShare")).value_or(of_all);
  return share > 0 ? std::optional(std::min(share, 1.0)) : std::nullopt;
}

/// Masters may hold a part of a leaf's present fair share, which is its min while its siblings are busy.
/// Unlike the Capacity Scheduler, it lets no first master pass that.
Amount memory_for_a_master(const SubClusterState& state, std::size_t queue, Amount most) {
  const std::optional<double> share = am_share_of(state, queue);
  return share ? static_cast<Amount>(std::min(std::ceil(kMasterMemory / *share), static_cast<double>(most)))
               : 0;
}

/// In a unit the weights divide what the minima leave, so it needs enough for its neediest queue's part.
Amount least_memory(const SubClusterState& state, std::size_t queue) {
  const Amount baseline = state.baseline[queue][kMemory];
  if (state.children[queue].empty() || state.is_divided(queue))
    return memory_for_a_master(state, queue, baseline);
  double minima = 0;
  double weights = 0;
  double per_weight = 0;
  for (const std::size_t child : state.children[queue]) {
    const Amount min = state.promised_minima[child][kMemory];
    const Amount least = least_memory(state, child);
    const double weight = state.weights[child].value_or(1);
    minima += static_cast<double>(min);
    weights += weight;
    if (least > min && weight > 0) per_weight = std::max(per_weight, static_cast<double>(least) / weight);
  }
  return static_cast<Amount>(
      std::min(std::ceil(minima + (weights * per_weight)), static_cast<double>(baseline)));
}

/// It holds the guarantee and a master, since the scheduler would otherwise start nothing in the queue.
Amounts usable_max(const SubClusterState& state, std::size_t queue, Amounts max, const Amounts& guarantee) {
  const Amounts& baseline = state.max_baseline[queue];
  max[kMemory] = std::max({max[kMemory], static_cast<Amount>(kMasterMemory),
                           memory_for_a_master(state, queue, baseline[kMemory])});
  max[kVcores] = std::max<Amount>(max[kVcores], 1);
  for (std::size_t resource = 0; resource < max.size(); ++resource)
    max[resource] = std::min(std::max(max[resource], guarantee[resource]), baseline[resource]);
  return max;
}

/// A resource that fedq does not limit stays free to grow with the sub-cluster, up to the operator's own
/// amount.
std::string max_resources_text(const SubClusterState& state, Amounts max, const std::string& like) {
  const std::string own = like.empty() ? setting(state.properties, "root", "queueMaxResourcesDefault") : like;
  for (std::size_t resource = 0; resource < max.size(); ++resource) {
    if (max[resource] < state.scheduler.capacity[resource]) continue;
    max[resource] = stated_amount(own, state.scheduler.resources[resource].name)
                        .value_or(std::max<Amount>(max[resource], INT32_MAX));
  }
  return resources_text(state.scheduler, max, like);
}

bool is_nearly(const SubClusterState& state, Amounts left, const Amounts& right) {
  if (std::abs(left[kMemory] - right[kMemory]) <=
      std::max<Amount>(8, state.scheduler.capacity[kMemory] / 10'000))
    left[kMemory] = right[kMemory];
  return left == right;
}

/// How far the leaf's memory can fall. What is left of that is not worth a step of its own.
Amount room_to_fall(const SubClusterState& state, std::size_t queue) {
  const Amount room = state.in_force[queue][kMemory] - least_memory(state, queue);
  return room > 16 + (state.scheduler.capacity[kMemory] / 1'000) ? room : 0;
}

/// Of a leaf, or of any leaf in a unit.
bool has_am_share(const SubClusterState& state, std::size_t queue) {
  const auto of_child = [&](std::size_t child) { return has_am_share(state, child); };
  return am_share_of(state, queue) ||
         (!state.is_divided(queue) && std::ranges::any_of(state.children[queue], of_child));
}

bool pins_top_queues(const SubClusterState& state, const Encoding& encoding) {
  return std::ranges::any_of(state.children[0], [&](std::size_t queue) {
    return encoding.texts[queue] != original_setting(state, queue, kMinResourcesKey);
  });
}

std::vector<std::string> notes_on_masters(const SubClusterState& state, const Encoding& encoding) {
  CappedWarnings notes("such queues");
  for (std::size_t queue = 1; queue < state.children.size(); ++queue) {
    if (state.is_inside_unit[queue] ||
        encoding.guarantees[queue][kMemory] >= state.baseline[queue][kMemory] || !has_am_share(state, queue))
      continue;
    notes.add([&] {
      return fmt::format(
          "while its siblings are busy, maxAMShare lets {} run fewer masters than under its baseline",
          printable(state.path(queue)));
    });
  }
  return notes.sentences();
}

}  // namespace

void write_minima(const SubClusterState& state, std::span<const Amounts> wanted, Encoding& encoding) {
  std::vector<Amounts> goal(wanted.begin(), wanted.end());
  for (std::size_t parent = 0; parent < state.children.size(); ++parent) {
    if (state.children[parent].empty()) continue;
    goal[parent] = encoding.guarantees[parent];
    if (!state.is_divided(parent) || is_family_at(state, parent, goal, state.baseline)) {
      for (const std::size_t queue : state.children[parent]) {
        encoding.texts[queue] = original_setting(state, queue, kMinResourcesKey);
        if (state.is_divided(parent)) encoding.guarantees[queue] = state.baseline[queue];
      }
    } else if (!is_family_at(state, parent, goal, state.in_force)) {
      pin_family(state, parent, goal, encoding);
    }
  }
  for (std::size_t queue = 1; queue < goal.size(); ++queue)
    encoding.values[queue].amounts = encoding.guarantees[queue];
}

void write_max_resources(const SubClusterState& state, std::span<const std::optional<Amounts>> wanted,
                         Encoding& encoding) {
  for (std::size_t queue = 1; queue < wanted.size(); ++queue) {
    const Amounts& baseline = state.max_baseline[queue];
    const std::string was = original_setting(state, queue, kMaxResourcesKey);
    Amounts max = state.is_inside_unit[queue] ? baseline
                                              : usable_max(state, queue, wanted[queue].value_or(baseline),
                                                           encoding.guarantees[queue]);
    if (max == baseline) {
      encoding.max_texts[queue] = was;
    } else if (encoding.max_texts[queue] != was && is_nearly(state, max, state.max_in_force[queue])) {
      max = state.max_in_force[queue];
    } else {
      encoding.max_texts[queue] = max_resources_text(state, max, was);
    }
    const Amounts& above = encoding.maxima[state.scheduler.queues[queue].parent];
    for (std::size_t resource = 0; resource < max.size(); ++resource)
      encoding.maxima[queue][resource] = std::min(max[resource], above[resource]);
    encoding.max_values[queue].amounts = encoding.maxima[queue];
  }
}

double reach_with_room_for_masters(const SubClusterState& state, std::span<const Amounts> wanted) {
  double reach = 1;
  for (std::size_t queue = 1; queue < wanted.size(); ++queue) {
    const Amount fall = state.in_force[queue][kMemory] - wanted[queue][kMemory];
    const Amount room = room_to_fall(state, queue);
    if (!state.is_inside_unit[queue] && least_memory(state, queue) > 0 && room > 0 && fall > room)
      reach = std::min(reach, static_cast<double>(room) / static_cast<double>(fall));
  }
  return reach;
}

std::optional<std::string> why_hold_minimum(const SubClusterState& state, std::size_t queue,
                                            const Amounts& wanted) {
  if (wanted[kMemory] >= state.in_force[queue][kMemory]) return std::nullopt;
  if (wanted[kMemory] >= least_memory(state, queue)) return std::nullopt;
  return state.is_unit[queue] ? "with less, its queues could lack room for their minima, or for a master each"
                              : "with less, its maxAMShare could leave no room for a master";
}

SubClusterChanges allocation_changes(const SubClusterState& state, const Encoding& encoding) {
  SubClusterChanges found;
  for (std::size_t queue = 1; queue < state.children.size(); ++queue) {
    const std::string& path = state.path(queue);
    const auto change = [&](std::string_view key, const std::string& value) {
      std::string before = setting(state.properties, path, key);
      if (before != value) found.changes.push_back({path, std::string(key), std::move(before), value});
    };
    QueueRecord record;
    // Minima from before its parent became a unit would leave a queue that is created there no share.
    const std::string min = state.is_inside_unit[queue] ? original_setting(state, queue, kMinResourcesKey)
                                                        : encoding.texts[queue];
    for (const auto& [key, value] :
         {std::pair(kMinResourcesKey, min), std::pair(kMaxResourcesKey, encoding.max_texts[queue])}) {
      change(key, value);
      if (std::string was = original_setting(state, queue, key); was != value)
        record[std::string(key)] = {std::move(was), value};
    }
    change(kBaselineKey, to_text(record));
  }
  if (found.changes.empty()) return found;
  std::vector<std::string>& notes = found.notes[state.label] = notes_on_masters(state, encoding);
  if (state.scheduler.queues[0].auto_create && pins_top_queues(state, encoding)) {
    notes.emplace_back(
        "these minima take up all of root, so a queue that is created there on demand has no share while its "
        "siblings are busy; declare such queues, or give the file a queuePlacementPolicy that creates none");
  }
  return found;
}

}  // namespace fedq::yarn
