// One partition of a snapshot, as the engine is to see it when it rebalances for real schedulers.
#pragma once

#include <span>

#include "fedq/model/federation.h"

#include "settings/sub_cluster_state.h"

namespace fedq::yarn {

/// The partition with its units folded, tied where resources move together, and frozen wherever nothing can
/// be written. `states` are by target.
Federation movable(const Federation& partition, std::span<const ApplyTarget> targets,
                   std::span<const SubClusterState> states);

/// On a shareable label, a scheduler reports a queue's unlabelled work together with its labelled work, and
/// no guarantee may move for the former. So this cuts what a leaf uses there to its guarantee, unless
/// labelled work of that leaf waits. The ids stay.
Federation without_borrowed_work(const Federation& partition);

}  // namespace fedq::yarn
