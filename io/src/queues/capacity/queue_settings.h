// What one queue states and inherits, as `AbstractCSQueue.setupQueueConfigs` reads it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "queues/capacity/configured_tree.h"

namespace fedq::queues::capacity_scheduler {

/// Fills in the members after `is_parent`. The first queue of a tree is its root.
void read_queue_settings(const ConfiguredTree& tree, Queue& queue);

Capacities read_capacities(const Queue& queue, std::string_view label);
/// Empty if there is no limit.
std::optional<double> read_user_limit_factor(const ConfiguredTree& tree, const Queue& queue);
/// That of a child of `parent` which has these settings.
std::string read_default_label(const Scope& scope, const Queue& parent);

}  // namespace fedq::queues::capacity_scheduler
