// From the maxima that a sub-cluster should have to its `maximum-capacity` settings.
//
// A percentage is of the parent's max, and amounts must be within the parent's. Hadoop 3.3 refuses a max
// below the queue's guarantee, and 3.4 may cut the guarantee to it. So a new max can force a change below it.
#pragma once

#include <optional>
#include <span>

#include "settings/encoding.h"

namespace fedq::yarn {

/// Sets the maxima of an encoding whose guarantees are settled. `wanted` is by position. A queue for which it
/// has nothing gets its original text, unless the scheduler could not take that. No max is above its
/// baseline, or below its guarantee or one container.
void encode_maxima(const SubClusterState& state, std::span<const std::optional<Amounts>> wanted,
                   Encoding& encoding);
/// The maxima stay as they are in force, as far as the encoding's guarantees allow.
void keep_maxima(const SubClusterState& state, Encoding& encoding);

/// The amounts that the baseline states as the queue's max, or as its nearest ancestor's. Empty if none does.
Amounts promised_absolute_max(const Partition& partition, std::size_t queue);

}  // namespace fedq::yarn
