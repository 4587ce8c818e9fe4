#pragma once

#include <iosfwd>

#include "fedq/model/solution.h"

#include "shared_options.h"

namespace fedq::cli {

/// For each partition, the shares if there are any and a table per resource. Then one summary of them all.
/// `counterpart` is the isolated solution if `solution` is the global one, and the other way round.
void print_solution(const Solution& solution, const Solution& counterpart, const QueueSelection& selection,
                    std::ostream& out);

}  // namespace fedq::cli
