// Writes a solution in the formats of docs/commands.md.
#pragma once

#include <iosfwd>
#include <span>
#include <vector>

#include "fedq/model/solution.h"

namespace fedq {

/// The result format, one queue per line. Zero amounts and empty cells are left out. The other partitions
/// follow in `partitions`, if there are any.
void write_result(const Solution& solution, std::ostream& out);

/// A row per queue and resource, each followed by a row per sub-cluster in which the queue wants some of it.
/// A name that a spreadsheet would run as a formula gets an apostrophe in front. A solution with shares has
/// a last column for them. It has only the top level.
void write_result_csv(const Solution& solution, std::span<const QueueId> queues, std::ostream& out);

/// Some queues of a solution's top level.
struct SelectedQueues {
  Solution solution;
  std::vector<QueueId> queues;
};

/// The same for several partitions, with the label in a first column.
void write_partitions_csv(std::span<const SelectedQueues> partitions, std::ostream& out);

}  // namespace fedq
