// The rules that hold between a queue's capacities, its siblings' and its parent's.
//
// They differ between releases. A file is read if Hadoop 3.3, 3.4 or 3.5 loads it. Whatever 2.10 loads and
// understands, 3.3 loads too.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "queues/capacity/configured_tree.h"

namespace fedq::queues::capacity_scheduler {

/// Throws the `InputError` of Hadoop 3.4 if no release loads the tree, and returns a warning if only another
/// does. The tree is then as that release sees it.
std::optional<std::string> check_capacities(ConfiguredTree& tree);
/// Throws an `InputError` if some amounts on that label exceed those that must hold them.
void check_amounts(const ConfiguredTree& tree, std::string_view label, const Calculator& calculator);

/// In legacy queue mode, `auto-queue-creation-v2` creates a child only beside siblings that have weights.
bool has_room_for_weights(const ConfiguredTree& tree, const Queue& parent);
/// The max that the amounts of its children are held to: its own, or else its parent's if it has amounts.
const Sizes& configured_max(const ConfiguredTree& tree, const Queue& queue, std::string_view label);

}  // namespace fedq::queues::capacity_scheduler
