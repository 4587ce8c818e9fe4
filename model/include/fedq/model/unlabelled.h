// Unlabelled work on the idle nodes of a shareable label: the used amounts of `unlabelled` cells.
#pragma once

#include <vector>

#include "fedq/model/federation.h"

namespace fedq {

struct Cell {
  QueueId queue = kRoot;
  SubClusterId sub_cluster{};
};

/// The leaf cells of the top level that hold some, by queue and then sub-cluster.
std::vector<Cell> unlabelled_cells(const Federation& federation);

/// The federation with those cells using nothing. Ids stay the same.
Federation without_unlabelled_work(const Federation& federation);

}  // namespace fedq
