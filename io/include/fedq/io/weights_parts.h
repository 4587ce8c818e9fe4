// Pieces of the weights format, for documents that share them.
#pragma once

#include <cstdint>

#include "fedq/model/weights.h"

namespace fedq {

class JsonOutput;

enum class ZeroWeights : std::uint8_t { kWritten, kLeftOut };

/// An object with one queue's weight for each sub-cluster. The queue must have somewhere to go.
void write_shares(const Weights& weights, QueueId queue, JsonOutput& json,
                  ZeroWeights zeros = ZeroWeights::kWritten);
/// The members `queues` and `unroutable`, of the top level.
void write_weights_members(const Weights& weights, JsonOutput& json);

}  // namespace fedq
