#pragma once

#include <iosfwd>
#include <optional>
#include <string>

#include "fedq/engine/solve.h"

namespace fedq::documents {

/// tools/fedq/dashboard as one HTML file. It holds no data.
std::string dashboard_page();

/// The dashboard with every partition's solution inside, or only that of `partition`. Throws an `InputError`
/// if there are too many queues for one file.
void write_report(const Federation& federation, const SolveOptions& options, std::ostream& out,
                  const std::optional<std::string>& partition = {});

}  // namespace fedq::documents
