#pragma once

#include <iosfwd>
#include <span>
#include <string_view>

#include "fedq/model/explanation.h"
#include "fedq/model/federation.h"

namespace fedq {

/// As JSON, in the format of docs/commands.md. `federation` is the one that was explained.
void write_explanation(const Federation& federation, const Explanation& explanation, std::ostream& out);

/// An explanation, and the partition that was explained.
struct ExplainedPartition {
  Federation federation;
  Explanation explanation;
};

/// The same for the queue at `path` in several partitions. If `top` is not the first of them, the top level's
/// lists are empty.
void write_explanations(const Federation& top, std::string_view path,
                        std::span<const ExplainedPartition> partitions, std::ostream& out);

}  // namespace fedq
