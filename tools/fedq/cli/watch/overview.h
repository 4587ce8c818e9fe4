// A publication as tables, in escaped lines.
#pragma once

#include <cstddef>
#include <limits>
#include <string>

#include "fedq/engine/coordinator.h"

#include "watch/focus.h"
#include "watch/lines.h"

namespace fedq::cli {

/// A title, and each sub-cluster's state, age and health.
Lines status_lines(const Publication& publication, const std::string& time);
/// Why polls or the solve fail, a sentence each.
Lines failure_lines(const Publication& publication);

/// A table per partition and resource. `earlier` is the solution to show changes against, if there is one.
/// Past `most_lines` the last line says what is left out.
Lines allocation_lines(const Solution& solution, const std::optional<Solution>& earlier, const Focus& focus,
                       std::size_t most_lines = std::numeric_limits<std::size_t>::max());

}  // namespace fedq::cli
