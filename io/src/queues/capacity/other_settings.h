// The settings that give no share: those that Hadoop refuses, those that it ignores, and the limits that fedq
// does not model.
#pragma once

#include <string>
#include <vector>

#include "queues/capacity/configured_tree.h"

namespace fedq::queues::capacity_scheduler {

/// Throws an `InputError` for a limit or a mapping that Hadoop would refuse.
void check_other_settings(const ConfiguredTree& tree);
/// Warnings of keys that were meant to change a share, and that Hadoop ignores.
std::vector<std::string> stray_keys(const ConfiguredTree& tree);
/// The last parts of their keys, each once.
std::vector<std::string> unmodelled_limits_of(const Settings& settings);

}  // namespace fedq::queues::capacity_scheduler
