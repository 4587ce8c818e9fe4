#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "fedq/model/federation.h"

#include "statement.h"

namespace fedq {

/// What was stated but changes nothing until some sub-cluster gains a resource. It is kept so that a what-if
/// which adds one gives the same federation as an edit of the original input.
struct Dormant {
  /// The index of a sub-cluster or `kGlobal`, the queue, the quantity and the resource.
  using Key = std::tuple<int, QueueId, Quantity, std::string>;
  static constexpr int kGlobal = -1;

  std::map<Key, Quota> statements;
  /// By queue, then global and each sub-cluster, then guarantee and max: whether a percentage was stated for
  /// every resource, present or not.
  std::vector<bool> blanket;
  std::size_t sub_cluster_count = 0;

  std::size_t blanket_index(QueueId queue, int place, Quantity quantity) const {
    return (index(queue) * (sub_cluster_count + 1) + (place - kGlobal)) * 2 + static_cast<int>(quantity);
  }
};

/// Each large part is shared on its own, so that a federation which differs in one need not copy the others.
struct Federation::Parts {
  std::string name;
  std::string partition;
  Fairness fairness = Fairness::kEach;
  std::vector<std::string> warnings;
  /// Those of `warnings` that building again could not rediscover.
  std::vector<std::string> lasting_warnings;

  QueueTree tree;
  std::vector<SubCluster> sub_clusters;
  std::vector<std::string> resources;
  std::shared_ptr<const std::vector<GlobalPolicy>> policies;  ///< By queue.
  std::vector<AbsentQueue> absent_queues;
  std::shared_ptr<const CellFlags> flags;
  std::vector<std::shared_ptr<const Quotas>> quotas;  ///< By resource.
  std::vector<std::shared_ptr<const Load>> loads;     ///< By resource.
  /// By queue, then sub-cluster. Null if no cell states any.
  std::shared_ptr<const std::vector<Containers>> containers;
  std::shared_ptr<const Dormant> dormant;
};

}  // namespace fedq
