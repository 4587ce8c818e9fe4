// A value of `capacity` or `maximum-capacity`.
//
// Hadoop parses each twice. `CapacitySchedulerConfiguration` gives what legacy queue mode uses, and
// `QueueCapacityConfigParser` a vector for the other mode. What either cannot parse is refused in both modes.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "fedq/io/yarn/scheduler.h"

#include "queues/capacity/settings.h"
#include "queues/capacity/sizes.h"

namespace fedq::queues::capacity_scheduler {

using yarn::QueueMode;

/// A percentage, a weight or an amount.
struct Part {
  QueueMode mode = QueueMode::kAbsolute;
  double value = 0;
  /// It is an amount of a custom resource, and is written with a unit.
  bool has_custom_unit = false;

  bool operator==(const Part&) const = default;
};

struct CapacityVector {
  /// Of each resource that is not named.
  Part other;
  std::map<std::string, Part, std::less<>> named;

  Part operator[](std::string_view resource) const {
    const auto found = named.find(resource);
    return found == named.end() ? other : found->second;
  }
};

struct StatedCapacity {
  Setting setting;

  /// These five are what legacy queue mode reads.
  double percent = 0;
  std::optional<double> weight;
  bool is_absolute = false;
  /// Empty if they have no memory.
  Sizes amounts;
  /// An entry was passed over, because Hadoop does not know its unit.
  bool has_unknown_unit = false;

  /// Empty if it is unset, or is written in a way that this parser does not know, such as `-1`.
  std::optional<CapacityVector> vector;

  /// Whether it is in brackets that only a vector may have, such as `[memory=50%]`.
  bool is_vector_only() const { return !is_absolute && vector && !vector->named.empty(); }
};

/// The root always has 100%.
StatedCapacity read_capacity(const Setting& setting, bool is_root);
/// On a label, Hadoop allows only 0 to 100.
StatedCapacity read_maximum(const Setting& setting, bool is_root, bool is_on_label);

}  // namespace fedq::queues::capacity_scheduler
