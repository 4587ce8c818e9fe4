#pragma once

#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "fedq/model/federation.h"

#include "build/layout.h"
#include "build/statements.h"

namespace fedq {
namespace model {

/// Tables of cells are by queue, and then by sub-cluster.
constexpr std::size_t cell_index(std::size_t queue, std::size_t slot, std::size_t sub_clusters) {
  return queue * sub_clusters + slot;
}

/// Where a queue's settings are.
struct SettingsRow {
  /// For a `(self)` leaf, its parent's.
  int node = 0;
  /// Which `(self)` leaf it is, counted in the order of their ids.
  int self = kNowhere;
};

/// The part of a federation that is not amounts, and that a change of load leaves as it is.
struct Skeleton {
  Layout layout;
  std::vector<StatedCell> cells;
  std::vector<SettingsRow> settings_rows;  ///< By queue.
  std::vector<GlobalPolicy> policies;      ///< By queue.
  std::vector<AbsentQueue> absent_queues;
  std::vector<std::string> warnings;
  /// The slot and node of each cell that states load in a resource that no sub-cluster has.
  std::set<std::pair<int, int>> ignored_loads;
};

}  // namespace model

/// Each large part is shared on its own, so that a federation which differs in one need not copy the others.
struct Federation::Parts {
  /// Sealed and tidy, so that a sub-cluster's slot is its id. All else is derived from them.
  model::Statements statements;
  std::shared_ptr<const model::Skeleton> skeleton;
  /// By `(self)` leaf, then sub-cluster. The other queues' settings are read from the statements.
  std::vector<CellSettings> self_settings;
  std::vector<std::shared_ptr<const Quotas>> quotas;  ///< By resource.
  std::vector<std::shared_ptr<const Load>> loads;     ///< By resource.
  /// By queue, then sub-cluster. Null if no cell states any.
  std::shared_ptr<const std::vector<Containers>> containers;
};

}  // namespace fedq
