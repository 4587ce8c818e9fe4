// How well each sub-cluster suits each leaf's next application, within one partition.
#pragma once

#include <vector>

#include "fedq/model/federation.h"
#include "fedq/model/matrices.h"

namespace fedq::detail {

/// The score of a cell that may not take the queue's applications, and of every cell of a queue that takes
/// none.
inline constexpr double kShut = -1;

struct Scores {
  /// A row per queue and a column per sub-cluster: how many of its typical requests it can expect soon.
  std::vector<double> cells;
  /// A row per queue and a column per resource: that request.
  CellMatrix<double> requests;
  /// By queue. The root's row stands for the queues that fedq does not know.
  std::vector<bool> takes_applications;
};

Scores score_cells(const Federation& federation);

}  // namespace fedq::detail
