// The maxima that go with a partition's new guarantees.
//
// They are divided last, since each must hold the guarantee that the scheduler will really have, and since a
// queue that keeps its guarantee for the sake of rounding need not keep its max.
#pragma once

#include <span>

#include "plans/moves.h"

namespace fedq::yarn {

/// `federation` is the one that the mappings were made with, and `encodings` are in their order.
void add_maxima(const Federation& federation, std::span<const SubClusterMapping> mappings,
                const RebalanceOptions& options, std::span<Encoding> encodings);

}  // namespace fedq::yarn
