// The queues that a configuration names, with what each states and inherits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/model/fairness.h"
#include "fedq/model/messages.h"

#include "queues/capacity/settings.h"
#include "queues/capacity/stated_capacity.h"

namespace fedq::queues::capacity_scheduler {

inline constexpr std::string_view kLabelsKey = "accessible-node-labels";
inline constexpr std::string_view kLegacyTemplate = "leaf-queue-template";
inline constexpr std::string_view kFlexibleCreation = "auto-queue-creation-v2";

/// How a queue comes to be: it is named, or `auto-create-child-queue` or `auto-queue-creation-v2` makes it.
enum class Creation : std::uint8_t { kNone, kLegacy, kFlexible };

using Labels = std::set<std::string, std::less<>>;

/// Of one queue on one label.
struct Capacities {
  StatedCapacity capacity;
  StatedCapacity max;
  /// Neither it nor an ancestor has a capacity of 0.
  bool is_funded = false;
};

struct Queue {
  std::string path;
  /// The root is its own parent.
  std::size_t parent = 0;
  Scope scope;
  /// Where the keys are that tell on which labels it has a share.
  std::string labels_path;
  Creation origin = Creation::kNone;
  /// How it makes children on demand.
  Creation creates = Creation::kNone;
  bool is_parent = false;
  int depth = 0;
  /// In the order in which the scheduler serves them.
  std::vector<std::size_t> children;

  /// By label, with the default partition's under "". On any other label it has a max of 0.
  std::map<std::string, Capacities, std::less<>> labels;
  std::shared_ptr<const Labels> accessible;
  std::string default_label;
  bool is_stopped = false;
  std::optional<bool> disables_preemption;
  bool orders_by_priority = false;
  std::int32_t priority = 0;
  /// Of a leaf. Empty if there is no limit.
  std::optional<double> user_limit_factor;
  /// The older kind of created leaf has no capacity while it is idle.
  bool is_active = true;

  const Capacities* on(std::string_view label) const {
    const auto found = labels.find(label);
    return found == labels.end() ? nullptr : &found->second;
  }
  bool may_use(std::string_view label) const {
    return label.empty() || accessible->contains("*") || accessible->contains(label);
  }
  /// Whether it has a capacity in some partition.
  bool is_funded() const;
};

/// It points into its `Settings`.
struct ConfiguredTree {
  /// Throws an `InputError` for a setting that Hadoop refuses whatever the queue's siblings state.
  explicit ConfiguredTree(const Settings& all);

  /// Reads the settings of a queue of which the members up to `is_parent` are given. Its parent is here.
  Queue completed(Queue queue) const;
  /// Returns its position.
  std::size_t add(Queue queue);
  /// A child as `parent` would create it. It is not completed.
  Queue created_child(std::size_t parent, std::string_view name, bool is_parent) const;
  /// How many levels of queues `parent` creates below itself.
  int created_levels(const Queue& parent) const;
  /// The labels for which there are keys under that path.
  Labels labels_under(std::string_view path) const;
  /// The scheduler's own settings.
  Scope global() const { return {*settings, {""}}; }

  const Settings* settings;
  bool is_legacy = true;
  /// Empty if the file names no calculator, or one that is not Hadoop's.
  std::optional<Fairness> calculator;
  /// The root is first, and a parent comes before its children.
  std::vector<Queue> queues;
  std::map<std::string, std::size_t, std::less<>> positions;
  CappedWarnings oddities{"odd lists of queues"};
};

}  // namespace fedq::queues::capacity_scheduler
