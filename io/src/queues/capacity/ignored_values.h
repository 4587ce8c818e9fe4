#pragma once

#include <string_view>

#include "queues/capacity/configured_tree.h"

namespace fedq::queues::capacity_scheduler {

/// Warns of each capacity and max on that label that Hadoop loads, and does not heed as it is written.
void warn_of_ignored_values(const ConfiguredTree& tree, std::string_view label, const Sizes& capacity,
                            CappedWarnings& warnings);

}  // namespace fedq::queues::capacity_scheduler
