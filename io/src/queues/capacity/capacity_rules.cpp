#include "queues/capacity/capacity_rules.h"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "fedq/io/yarn/partition.h"
#include "fedq/model/error.h"

#include "queues/capacity/queue_settings.h"

namespace fedq::queues::capacity_scheduler {
namespace {

/// How far siblings' fractions may be from a whole.
constexpr float kPrecision = 0.0005F;

enum class Series : std::uint8_t { k34, k35 };

/// Before 3.5, a family's amounts without memory count as a percentage of 0.
bool states_amounts(const StatedCapacity& stated, Series series) {
  return series == Series::k35 ? stated.is_absolute : !stated.amounts.empty();
}

std::string on_label(std::string_view label) {
  return label.empty() ? "" : fmt::format(" on the label {}", in_quotes(label));
}

/// The first capacity of each mode among some queues, on their parent's labels. Hadoop forgets the
/// percentages that come before amounts.
struct Modes {
  const StatedCapacity* percentage = nullptr;
  const StatedCapacity* weight = nullptr;
  const StatedCapacity* amounts = nullptr;

  QueueMode mode() const {
    if (weight != nullptr) return QueueMode::kWeight;
    return amounts != nullptr ? QueueMode::kAbsolute : QueueMode::kPercentage;
  }
};

Modes modes_of(const ConfiguredTree& tree, std::span<const std::size_t> family, const Queue& parent,
               Series series) {
  Modes modes;
  for (const std::size_t member : family) {
    for (const auto& [label, own] : tree.queues[member].labels) {
      const StatedCapacity& stated = own.capacity;
      if (parent.on(label) == nullptr) continue;
      if (modes.percentage == nullptr && stated.percent > 0) modes.percentage = &stated;
      if (modes.weight == nullptr && stated.weight) modes.weight = &stated;
      if (!states_amounts(stated, series)) continue;
      if (modes.amounts == nullptr) modes.amounts = &stated;
      modes.percentage = nullptr;
    }
  }
  return modes;
}

void refuse_mixture(const Modes& modes, std::string_view whose) {
  const StatedCapacity* const first = modes.amounts != nullptr ? modes.amounts : modes.weight;
  const StatedCapacity* const other = modes.percentage != nullptr ? modes.percentage : modes.weight;
  if (first == nullptr || other == nullptr || first == other) return;
  first->setting.refuse(
      fmt::format("{} must be all percentages, all weights or all amounts, unless legacy-queue-mode.enabled "
                  "is false, but one "
                  "is {}",
                  whose, in_quotes(other->setting.text())));
}

/// By label, as fractions.
std::map<std::string_view, float> sums_of_children(const ConfiguredTree& tree, const Queue& parent) {
  std::map<std::string_view, float> sums;
  for (const std::size_t child : parent.children) {
    for (const auto& [label, own] : tree.queues[child].labels)
      sums[label] += static_cast<float>(own.capacity.percent) / 100;
  }
  return sums;
}

/// It points at the last child that states a capacity.
[[noreturn]] void refuse_sum(const ConfiguredTree& tree, const Queue& parent, std::string_view label,
                             std::string_view rule) {
  Setting shown = tree.queues[parent.children.back()].scope[yarn::partition_key(label, "capacity")];
  double sum = 0;
  for (const std::size_t child : parent.children) {
    const Capacities* const own = tree.queues[child].on(label);
    if (own == nullptr || !own->capacity.setting) continue;
    shown = own->capacity.setting;
    sum += own->capacity.percent;
  }
  shown.refuse(fmt::format("the capacities of the children of {}{} add up to {}, but {}",
                           printable(parent.path), on_label(label), yarn::decimal_text(sum, 4), rule));
}

void check_percentages(const ConfiguredTree& tree, const Queue& parent, QueueMode parents_mode) {
  std::map<std::string_view, float> sums = sums_of_children(tree, parent);
  const bool follows_parent =
      parents_mode == QueueMode::kPercentage && parent.scope["allow-zero-capacity-sum"].flag() != true;
  for (const auto& [label, own] : parent.labels) {
    const bool is_whole = std::abs(1 - sums[label]) <= kPrecision;
    const bool needs_whole = follows_parent && own.capacity.percent / 100 > kPrecision;
    if (!is_whole && (needs_whole || sums[label] > kPrecision))
      refuse_sum(tree, parent, label, "must add up to 100");
    if (is_whole && follows_parent && own.capacity.percent == 0)
      refuse_sum(tree, parent, label, "must add up to 0, since their parent has a capacity of 0");
  }
}

/// `AbstractParentQueue.setChildQueues`, since 3.4.
void check_family(const ConfiguredTree& tree, std::size_t position, Series series) {
  const Queue& parent = tree.queues[position];
  const Modes children = modes_of(tree, parent.children, parent, series);
  const Modes own = modes_of(tree, {&position, 1}, parent, series);
  refuse_mixture(children, fmt::format("the capacities of the children of {}", printable(parent.path)));
  if (position > 0) refuse_mixture(own, fmt::format("the capacities of {}", printable(parent.path)));
  if (position > 0 && (children.mode() == QueueMode::kAbsolute) != (own.mode() == QueueMode::kAbsolute)) {
    (children.amounts != nullptr ? children.amounts : own.amounts)
        ->setting.refuse(fmt::format("{} and its children must both state amounts if either does",
                                     printable(parent.path)));
  }
  if (children.mode() == QueueMode::kPercentage) check_percentages(tree, parent, own.mode());
}

void check_own_labels(const Queue& queue) {
  const StatedCapacity& usual = queue.labels.at("").capacity;
  for (const auto& [label, own] : queue.labels) {
    if (own.capacity.is_absolute == usual.is_absolute) continue;
    own.capacity.setting.refuse(fmt::format(
        "{} must state amounts in the default partition and on each label that it has a key for, or in none",
        printable(queue.path)));
  }
}

/// The queue that `auto-create-child-queue` would make is read at once.
void check_legacy_template(const ConfiguredTree& tree, std::size_t position) {
  const Queue& parent = tree.queues[position];
  const Queue child = tree.created_child(position, kLegacyTemplate, /*is_parent=*/false);
  Labels labels = tree.labels_under(child.labels_path);
  labels.emplace();
  for (const std::string& label : labels) {
    const StatedCapacity stated = read_capacities(child, label).capacity;
    if (!parent.may_use(label) || (parent.accessible->contains("*") && parent.on(label) == nullptr))
      stated.setting.refuse(
          fmt::format("{} does not have the label {}", printable(parent.path), in_quotes(label)));
    if (!stated.amounts.empty() && !parent.labels.at("").capacity.is_absolute)
      stated.setting.refuse("a template may state amounts only if its parent does");
  }
}

void check_since_3_4(const ConfiguredTree& tree, Series series) {
  if (!tree.is_legacy) return;
  std::ranges::for_each(std::span(tree.queues).subspan(1), check_own_labels);
  for (std::size_t position = 0; position < tree.queues.size(); ++position) {
    const Queue& queue = tree.queues[position];
    if (queue.is_parent && !queue.children.empty()) check_family(tree, position, series);
  }
}

bool loads_in_3_5(const ConfiguredTree& tree) try {
  check_since_3_4(tree, Series::k35);
  return true;
} catch (const InputError&) {
  return false;
}

bool is_spelt_for_3_3(const Queue& queue) {
  const bool has_amounts = !queue.labels.at("").capacity.amounts.empty();
  return queue.creates != Creation::kFlexible && std::ranges::all_of(queue.labels, [&](const auto& entry) {
           const StatedCapacity& stated = entry.second.capacity;
           return queue.depth == 0 || (!stated.weight && !stated.is_vector_only() &&
                                       !stated.has_unknown_unit && stated.amounts.empty() != has_amounts);
         });
}

/// The root's children may mix amounts and percentages, and it has only the labels that its own keys name.
bool family_loads_in_3_3(const ConfiguredTree& tree, const Queue& parent, const Labels& of_root) {
  const auto has_amounts = [&](std::size_t queue) {
    return !tree.queues[queue].labels.at("").capacity.amounts.empty();
  };
  const auto with_amounts = std::ranges::count_if(parent.children, has_amounts);
  const bool is_absolute = !parent.labels.at("").capacity.amounts.empty();
  if (parent.depth > 0 && with_amounts != (is_absolute ? std::ssize(parent.children) : 0)) return false;
  std::map<std::string_view, float> sums = sums_of_children(tree, parent);
  return std::ranges::all_of(parent.labels, [&](const auto& entry) {
    if (parent.depth == 0 && !entry.first.empty() && !of_root.contains(entry.first)) return true;
    const float sum = sums[entry.first];
    return entry.second.capacity.percent == 0 ? sum == 0
                                              : with_amounts > 0 || std::abs(1 - sum) <= kPrecision;
  });
}

/// `CSQueueUtils.capacitiesSanityCheck`. `capacity` and `max` are the parent's fractions of the cluster.
bool is_within_maxima(const ConfiguredTree& tree, const Queue& queue, std::string_view label, float capacity,
                      float max) {
  const Capacities* const own = queue.on(label);
  if (own == nullptr) return true;
  capacity *= static_cast<float>(own->capacity.percent) / 100;
  max *= static_cast<float>(own->max.percent) / 100;
  return capacity <= max && std::ranges::all_of(queue.children, [&](std::size_t child) {
           return is_within_maxima(tree, tree.queues[child], label, capacity, max);
         });
}

bool loads_in_3_3(const ConfiguredTree& tree, const Labels& of_root) {
  const auto fits = [&](std::string_view label) {
    return is_within_maxima(tree, tree.queues[0], label, 1, 1);
  };
  return tree.is_legacy && fits("") && std::ranges::all_of(of_root, fits) &&
         std::ranges::all_of(tree.queues, [&](const Queue& queue) {
           return is_spelt_for_3_3(queue) &&
                  (queue.children.empty() || family_loads_in_3_3(tree, queue, of_root));
         });
}

void check_max_vector(const StatedCapacity& max) {
  const auto is_weight = [](const auto& entry) { return entry.second.mode == QueueMode::kWeight; };
  if (max.vector &&
      (max.vector->other.mode == QueueMode::kWeight || std::ranges::any_of(max.vector->named, is_weight)))
    max.setting.refuse("a max cannot be a weight");
}

void check_own_amounts(const ConfiguredTree& tree, const Queue& queue, std::string_view label,
                       const Calculator& calculator) {
  const Capacities& own = *queue.on(label);
  if (queue.depth > 0) {
    const Queue& parent = tree.queues[queue.parent];
    const Sizes& above = configured_max(tree, parent, label);
    if (!above.empty() && calculator.is_less(above, own.max.amounts))
      own.max.setting.refuse(
          fmt::format("it exceeds the max of {}, {}", printable(parent.path), to_text(above)));
  }
  const Sizes& max = configured_max(tree, queue, label);
  if (!max.empty() && calculator.is_less(max, own.capacity.amounts))
    own.capacity.setting.refuse(fmt::format("it exceeds the queue's max, {}", to_text(max)));
}

}  // namespace

const Sizes& configured_max(const ConfiguredTree& tree, const Queue& queue, std::string_view label) {
  static const Sizes kNone;
  const Capacities* const own = queue.on(label);
  if (own == nullptr) return kNone;
  const bool inherits = queue.depth > 0 && own->max.amounts.empty() && !own->capacity.amounts.empty();
  return inherits ? configured_max(tree, tree.queues[queue.parent], label) : own->max.amounts;
}

bool has_room_for_weights(const ConfiguredTree& tree, const Queue& parent) {
  return !tree.is_legacy || parent.children.empty() ||
         modes_of(tree, parent.children, parent, Series::k34).mode() == QueueMode::kWeight;
}

void check_amounts(const ConfiguredTree& tree, std::string_view label, const Calculator& calculator) {
  for (const Queue& queue : tree.queues) {
    const Capacities* const own = queue.on(label);
    if (own == nullptr) continue;
    if (!tree.is_legacy) check_max_vector(own->max);
    check_own_amounts(tree, queue, label, calculator);
    if (!tree.is_legacy || own->capacity.amounts.empty()) continue;
    Sizes sum;
    for (const std::size_t child : queue.children) {
      if (const Capacities* const below = tree.queues[child].on(label)) add_to(sum, below->capacity.amounts);
    }
    if (calculator.is_less(own->capacity.amounts, sum))
      own->capacity.setting.refuse(
          fmt::format("it is less than the sum of its children's, {}", to_text(sum)));
  }
}

std::optional<std::string> check_capacities(ConfiguredTree& tree) {
  // Unless the file names its calculator, only what both would refuse is refused here.
  const Calculator calculator{.weighs_all_resources = tree.calculator != Fairness::kMemory};
  for (const auto& [label, own] : tree.queues[0].labels) check_amounts(tree, label, calculator);
  for (std::size_t position = 0; position < tree.queues.size(); ++position) {
    if (tree.queues[position].creates == Creation::kLegacy) check_legacy_template(tree, position);
  }
  try {
    check_since_3_4(tree, Series::k34);
    return std::nullopt;
  } catch (const InputError& error) {
    const auto warning = [&](std::string_view series) {
      return fmt::format("{}; Hadoop 3.4 would refuse this, so the file is read as {} reads it", error.what(),
                         series);
    };
    if (loads_in_3_5(tree)) return warning("3.5");
    const Labels of_root = tree.labels_under("root");
    if (!loads_in_3_3(tree, of_root)) throw;
    std::erase_if(tree.queues[0].labels,
                  [&](const auto& entry) { return !entry.first.empty() && !of_root.contains(entry.first); });
    return warning("3.3");
  }
}

}  // namespace fedq::queues::capacity_scheduler
