#pragma once

#include <iosfwd>

#include "fedq/io/yarn/audit.h"

namespace fedq::cli {

/// A line per finding, then the verdict.
void print_audit(const yarn::Audit& audit, bool names_partitions, std::ostream& out);

}  // namespace fedq::cli
