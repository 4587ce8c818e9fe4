// Scenarios and overlays in parts, for what-ifs that come between those.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "fedq/io/scenario.h"
#include "fedq/json/text.h"

namespace fedq::scenario {

enum class Scope : std::uint8_t {
  kAll,
  /// All but the global queues that no sub-cluster has.
  kKnownQueues,
  /// Ids, capacities and the labels of partitions.
  kCapacities,
  kAllButCapacities,
};

Federation scenario_in(json::Text text, Scope scope, const ReadProgress& progress);
Federation overlay_in(json::Text text, Scope scope, const Federation& base,
                      const std::optional<std::string>& partition, const ReadProgress& progress);

}  // namespace fedq::scenario
