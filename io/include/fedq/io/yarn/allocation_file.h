// What a Fair Scheduler's allocation file means for the sub-cluster that a reply describes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fedq/io/queues.h"
#include "fedq/io/yarn/local_shares.h"
#include "fedq/io/yarn/scheduler.h"

namespace fedq::yarn {

/// Both are in the scheduler's own units, which are those of its file.
LocalShares reported_shares(const Scheduler& scheduler);
/// At the scheduler's capacity, and with the queues that it has created on demand.
LocalShares shares_under(const Scheduler& scheduler, const QueueFile& file);
/// The first queue that only one of the two has, in words.
std::optional<std::string> queue_difference(const LocalShares& in_file, const LocalShares& reported);
Amounts placed_amounts(const Scheduler& scheduler, const AmountMap& map);

/// What the text of a `maxResources` allows of a resource at any capacity. Empty if that is no amount.
std::optional<Amount> stated_amount(const std::string& max_resources, std::string_view resource);

}  // namespace fedq::yarn
