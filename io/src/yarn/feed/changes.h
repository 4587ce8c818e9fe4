// The difference between two readings of one partition of a sub-cluster.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fedq/io/yarn/scheduler.h"
#include "fedq/model/delta.h"

#include "yarn/feed/leaf_load.h"
#include "yarn/feed/lending.h"
#include "yarn/replies/units.h"

namespace fedq::yarn {

/// A scheduler, and the way from each of its units to the federation's.
struct Tree {
  Scheduler scheduler;
  std::vector<Conversion> conversions;
  /// What each queue was promised, by position. Empty if no guarantee has been rebalanced.
  std::vector<Amounts> baseline;

  const Amounts& promised(std::size_t queue) const {
    return baseline.empty() ? scheduler.queues[queue].guaranteed : baseline[queue];
  }
};

struct Reading {
  /// Shared by all readings until the tree is read again.
  std::shared_ptr<const Tree> tree;
  LeafLoad load;
  Lending lending;
  /// By position.
  std::vector<CellSettings> settings;
};

/// Holds only the fields that differ. It is `whole` if `before` is null or has other resources.
SubClusterChange change_between(const Reading* before, const Reading& after);

}  // namespace fedq::yarn
