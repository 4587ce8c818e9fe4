#pragma once

#include <iosfwd>
#include <span>

#include "fedq/io/explanation.h"

namespace fedq::cli {

/// Lays `documents::explanation_text` out for a terminal, partition by partition.
void print_explanations(std::span<const ExplainedPartition> partitions, bool with_headings,
                        std::ostream& out);

}  // namespace fedq::cli
