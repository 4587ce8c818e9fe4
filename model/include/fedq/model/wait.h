// What holds a queue back today, as opposed to why its ideal is what it is.
#pragma once

#include <optional>
#include <vector>

#include "fedq/model/ids.h"

namespace fedq {

struct QueueAmount {
  QueueId queue = kRoot;
  double amount = 0;
};

/// One cause in one sub-cluster, for one leaf or for several. A leaf's *share* there is what the
/// ResourceManager gives it when it acts alone, under the guarantees in force.
struct Wait {
  enum class Kind {
    kApplicationLimit,  ///< `queue` runs as many applications as it may.
    kAmLimit,           ///< Another ApplicationMaster would pass the AM limit of `queue`.
    kPreemptionOff,     ///< `holders` have `held` above their shares, and may not be preempted.
    kHeldByOthers,      ///< `holders` have `held` above their shares, and may be preempted.
    kUserLimit,         ///< Its users may hold `limit` together.
    kMax,               ///< `queue` may hold `limit`.
    kMovedGuarantee,    ///< `queue` has a guarantee of `limit` in force, in place of `baseline`.
    kLessAlone,         ///< Its share is less than its ideal.
    kAtShare,           ///< It has its share and its ideal, and the rest of `limit` is the share of others.
    kNotPlaced,         ///< No limit that fedq knows holds it back: `free` is there for it to take.
    kClosed,            ///< `queue` accepts no new application. Those that it has still get containers.
  };

  Kind kind = Kind::kNotPlaced;
  SubClusterId sub_cluster{};
  /// Of every amount here. Where one resource holds the work back, it is that one.
  ResourceId resource{};
  /// The leaf or ancestor that has the limit or setting, or under whose max `holders` and `free` lie. Empty
  /// if that differs between the leaves, and then the figures from `limit` to `holders` are too.
  std::optional<QueueId> queue;
  Amount limit = 0;
  Amount baseline = 0;
  Amount free = 0;
  Amount held = 0;
  std::vector<QueueAmount> holders;  ///< Leaves, largest first.

  /// Sums over the leaves that it holds back, in this sub-cluster.
  Amount used = 0;
  Amount pending = 0;
  Amount ideal = 0;
  Amount alone = 0;
  int leaf_count = 0;
  std::vector<QueueAmount> leaves;  ///< With what each has pending, largest first.
};

}  // namespace fedq
