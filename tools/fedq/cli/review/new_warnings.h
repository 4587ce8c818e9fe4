// What a review says beside the figures.
#pragma once

#include <string>
#include <vector>

#include "review/diff_side.h"
#include "shared_options.h"

namespace fedq::cli {

/// A sentence for each queue that accepts applications in a sub-cluster on the first side only. No figure
/// shows that. It is empty unless both are scenarios.
std::vector<std::string> closed_queues(const DiffSide& before, const DiffSide& after);

/// The warnings of the second side alone. One that has only moved to another line, or to another of these
/// files, is not new.
std::vector<std::string> new_warnings(const DiffSide& before, const DiffSide& after,
                                      std::vector<QueueArgument> files);

}  // namespace fedq::cli
