// The difference between two readings of one partition of a sub-cluster.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fedq/io/yarn/scheduler.h"
#include "fedq/model/delta.h"

#include "yarn/feed/leaf_load.h"
#include "yarn/feed/lending.h"
#include "yarn/feed/stated_quotas.h"
#include "yarn/feed/tree.h"

namespace fedq::yarn {

struct Reading {
  /// Shared by all readings until the tree is read again.
  std::shared_ptr<const Tree> tree;
  LeafLoad load;
  Lending lending;
  /// Shared until the tree is read again, or the lending raises other maxima.
  std::shared_ptr<const StatedQuotas> quotas;
  /// By position.
  std::vector<CellSettings> settings;
};

/// Holds only the fields that differ. It is `whole` if `before` is null or has other resources.
SubClusterChange change_between(const Reading* before, const Reading& after);

}  // namespace fedq::yarn
