#pragma once

#include <optional>
#include <span>
#include <string>

#include "fedq/io/what_ifs.h"

namespace fedq::queues {

/// Replaces all these sub-clusters' queues at once, so that a queue which moves from one to another keeps its
/// global settings. What is said only once goes to the `picked` partition, or else to the top level.
Federation replace_queues(const Federation& federation, std::span<const SubClusterQueues> files,
                          const std::optional<std::string>& picked, const ReadProgress& progress);

}  // namespace fedq::queues
