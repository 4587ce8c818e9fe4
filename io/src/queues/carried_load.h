// Puts a sub-cluster's present load into the queues of a file.
#pragma once

#include <string_view>
#include <vector>

#include "fedq/model/delta.h"
#include "fedq/model/messages.h"
#include "fedq/model/unroutable_work.h"

namespace fedq::queues {

/// What becomes of load for which the files have no leaf, in one partition.
struct DisplacedLoad {
  /// Of queues that a file removes, and that stay for their load's sake.
  CappedWarnings kept{"removed queues that keep their load"};
  std::vector<UnroutableWork> unroutable;
};

/// Adds to `change`, which has a file's queues, all that `partition` says of the sub-cluster's work. A
/// removed queue with load is added too, closed and with no guarantee.
void carry_load(const Federation& partition, SubClusterId sub_cluster, std::string_view source_name,
                SubClusterChange& change, DisplacedLoad& displaced);

}  // namespace fedq::queues
