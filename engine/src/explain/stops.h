// Why a queue's ideal of a resource is no higher: the limits that are met above each cell where it still
// waits.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "fedq/model/explanation.h"
#include "fedq/model/matrices.h"
#include "fedq/model/solution.h"

#include "explain/unlabelled_sums.h"

namespace fedq::detail {

class StopFinder {
 public:
  StopFinder(Solution solution, std::size_t longest_list);

  std::vector<Stop> of(QueueId queue, ResourceId resource);
  /// Under dominant fairness, where any resource may be the one that binds.
  std::vector<Stop> of_share(QueueId queue, ResourceId dominant);

 private:
  class Search;

  /// Vectors are global, by queue.
  struct Limits {
    AmountMatrix local_max;
    std::vector<Amount> max;
    /// The max, cut to the user limit.
    std::vector<Amount> ceiling;
    std::vector<std::int32_t> priority;
    /// Under `dominant`: how many leaves at or below a cell get less than they want. Each may lose a unit to
    /// rounding.
    AmountMatrix rounded_leaves;
    /// The unlabelled work in the ideal, where the resource is checked.
    UnlabelledSums unlabelled;
    /// The unlabelled work that has to give way.
    UnlabelledSums displaced;
  };

  const Limits& limits(ResourceId resource);
  /// Of the siblings that outrank `queue`, those that borrow, and hold something in `sub_cluster` if it is
  /// given.
  const Stop& outranking(QueueId queue, std::optional<SubClusterId> sub_cluster, ResourceId resource);
  const std::vector<QueueAmount>& sharers(QueueId queue, std::optional<SubClusterId> sub_cluster,
                                          ResourceId resource);

  Solution solution_;
  /// The federation as it was divided.
  Federation enforced_;
  std::size_t longest_list_;
  std::map<ResourceId, Limits> limits_;
  /// By parent and priority, since siblings of one priority have the same.
  std::map<std::tuple<QueueId, std::int32_t, std::optional<SubClusterId>, ResourceId>, Stop> outranking_;
  std::map<std::tuple<QueueId, std::optional<SubClusterId>, ResourceId>, std::vector<QueueAmount>> sharers_;
};

}  // namespace fedq::detail
