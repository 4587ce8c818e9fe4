// Tries the loss of each sub-cluster in turn: an N − 1 contingency analysis.
//
// A queue is due the lesser of what it wants and its global guarantee as it is today, since a guarantee that
// shrinks with the fleet would hide every loss. It falls short if its ideal is less than that. The queues
// that count are the leaves and the holders. It takes one solve for each sub-cluster, and one more.
#pragma once

#include <optional>
#include <string>

#include "fedq/engine/solve.h"
#include "fedq/model/losses.h"

namespace fedq {

/// With `partition`, only that one is solved and reported, though work still moves between all of them.
/// Throws an `InputError` if there is only one sub-cluster.
Losses try_losses(const Federation& federation, const SolveOptions& options = {},
                  const std::optional<std::string>& partition = {});

}  // namespace fedq
