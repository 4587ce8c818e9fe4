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

/// One cause in one sub-cluster, for one leaf or for several. What a leaf gets *alone* is where that
/// ResourceManager settles when it acts on its own, under the guarantees in force.
struct Wait {
  /// Those that an operator can most likely lift come first.
  enum class Kind {
    kApplicationLimit,  ///< `queue` runs as many applications as it may.
    kAmLimit,           ///< Another ApplicationMaster would pass the AM limit of `queue`.
    kClosed,            ///< `queue` starts no new application. Those that it has still get containers.
    kUserLimit,         ///< The users of `queue` may hold `limit` together.
    kPreemptionOff,     ///< `holders` have `held` more than they get alone, and may not be preempted.
    kMovedGuarantee,    ///< `queue` has a guarantee of `limit` in force, and would get more with `baseline`.
    kMax,               ///< `queue` may hold `limit`.
    kLocalGuarantee,    ///< Alone it gets less than its ideal, with a guarantee of `limit` in force.
    kHeldByOthers,      ///< `holders` have `held` more than they get alone, and may be preempted.
    kNotSettled,        ///< No limit that fedq knows holds it back: `free` is there for it to take.
    kFullSubCluster,    ///< Alone it gets its ideal or more, and the rest of `limit` is due to others.
  };

  Kind kind = Kind::kNotSettled;
  SubClusterId sub_cluster{};
  /// Of every amount here. Where one resource holds the work back, it is that one.
  ResourceId resource{};
  /// The leaf or ancestor that has the limit or setting, or within whose max `holders` and `free` lie. Empty
  /// if that differs between the leaves, and then the figures from `limit` to `holders` are too.
  std::optional<QueueId> queue;
  std::optional<Amount> limit;
  std::optional<Amount> baseline;
  std::optional<Amount> free;
  std::optional<Amount> held;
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
