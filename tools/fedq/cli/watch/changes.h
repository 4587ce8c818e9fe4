#pragma once

#include <string>

#include "fedq/engine/coordinator.h"

#include "watch/focus.h"
#include "watch/lines.h"

namespace fedq::cli {

/// What changed between two publications, an escaped line each: sub-clusters' states, their capacities,
/// queues that came or went, then the amounts of the lowest queues in focus. Lines about a label name it.
Lines describe_changes(const Publication& before, const Publication& after, const Focus& focus);

/// Such as "0.4 s", "12 s", "5 min" or "2 h".
std::string age_text(std::chrono::duration<double> age);

}  // namespace fedq::cli
