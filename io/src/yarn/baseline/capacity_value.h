// The values of a queue's `capacity` setting.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "yarn/reading/scheduler.h"

namespace fedq::yarn {

struct CapacityValue {
  QueueMode mode = QueueMode::kPercentage;
  /// The percentage or the weight.
  double share = 0;
  /// In absolute mode.
  Amounts amounts;

  bool operator==(const CapacityValue&) const = default;
  bool is_zero() const { return mode != QueueMode::kMixed && share == 0 && amount(kMemory) == 0; }
  Amount amount(std::size_t resource) const { return resource < amounts.size() ? amounts[resource] : 0; }
};

/// One that is not set is 0%. The mode is `kMixed` if it is none of the others.
CapacityValue parse_capacity(std::string_view text, std::span<const ResourceType> resources);
/// Such as `[memory=4096,vcores=4,scratch=800Mi]`.
std::string absolute_text(const Amounts& amounts, std::span<const ResourceType> resources);
/// Without trailing zeros.
std::string decimal_text(double value, int decimals);

}  // namespace fedq::yarn
