// A Fair Scheduler's baseline, and what is in force, from its allocation file.
//
// Its reply cannot tell the baseline: it has no weights, and its minima may be fedq's own. So the file is
// read twice, with and without fedq's values, at the capacity and with the queues that the reply has.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "fedq/io/yarn/file_store.h"

#include "settings/sub_cluster_state.h"

namespace fedq::yarn {

/// The first queue, min, max or share that shows that the scheduler does not run on this file.
std::optional<std::string> fair_difference(const FileStore& file, const Properties& settings,
                                           const Scheduler& scheduler);

/// Replaces what the state has guessed from the reply. A parent with a child that the file does not declare
/// becomes a unit, since that child can be given no min.
void take_allocation_file(SubClusterState& state, const FileStore& file);

/// The partition with the guarantees, maxima and weights of those `states` that have taken a file.
Federation with_allocation_files(const Federation& partition, std::span<const ApplyTarget> targets,
                                 std::span<const SubClusterState> states);

}  // namespace fedq::yarn
