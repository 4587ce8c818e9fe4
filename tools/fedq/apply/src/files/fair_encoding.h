// Guarantees as a Fair Scheduler's `minResources`, and maxima as its `maxResources`.
//
// A queue's share is its weight times a common ratio, kept between its min and its max, and the ratio is such
// that the shares add up to the parent's (`ComputeFairShares`). So where the minima of a family add up to
// that, they are its shares. The weights stay, and still divide whatever a sibling leaves idle.
//
// Precondition of all these: the state has taken an allocation file.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "settings/encoding.h"

namespace fedq::yarn {

/// A family that is at its baseline, below a parent that is too, gets its original text.
void write_minima(const SubClusterState& state, std::span<const Amounts> wanted, Encoding& encoding);

/// `wanted` is as for `encode_maxima`.
void write_max_resources(const SubClusterState& state, std::span<const std::optional<Amounts>> wanted,
                         Encoding& encoding);

/// The largest part of the step to `wanted`, from 0 to 1, that leaves each leaf room for one master.
double reach_with_room_for_masters(const SubClusterState& state, std::span<const Amounts> wanted);
std::optional<std::string> why_hold_minimum(const SubClusterState& state, std::size_t queue,
                                            const Amounts& wanted);

/// With their records.
SubClusterChanges allocation_changes(const SubClusterState& state, const Encoding& encoding);

}  // namespace fedq::yarn
