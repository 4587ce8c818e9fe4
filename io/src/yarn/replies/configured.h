// How a Capacity Scheduler queue's capacity is configured, as its entry in the tree shows it.
#pragma once

#include <span>
#include <string_view>

#include "fedq/io/yarn/scheduler.h"

#include "yarn/replies/scheduler_reply.h"

namespace fedq::yarn {

/// `entry` is the queue's for the partition, or null. Percentages and weights are the decimals that were
/// typed, without the noise of the scheduler's 32-bit floats.
Configured read_configured(const QueueFields& fields, const PartitionFields* entry,
                           std::span<const ResourceType> resources);

/// Whether its guarantee in the partition is anything but one fraction of all resources.
bool has_amounts_apart(const QueueFields& fields, std::string_view partition);

}  // namespace fedq::yarn
