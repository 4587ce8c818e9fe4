// Which queues the work with nowhere to go belongs to, and how much it is.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "fedq/model/unroutable_work.h"

namespace fedq {

/// That of the leaves at or below `path`, whether or not they still exist.
std::vector<UnroutableWork> unroutable_work_of(const Federation& federation, std::string_view path);

/// The queue at `path`. A `(self)` leaf whose siblings have gone is its parent.
std::optional<QueueId> find_former_queue(const Federation& federation, std::string_view path);

/// 0 if the map leaves it out.
Amount amount_in(const AmountMap& amounts, std::string_view resource);

/// It stops at `limits::kTotal`. Precondition: neither is negative or above that.
Amount saturated_sum(Amount left, Amount right);

}  // namespace fedq
