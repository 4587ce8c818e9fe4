// Each sub-cluster as its own ResourceManager sees it. Every part is worked out when it is first asked for.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "fedq/engine/solve.h"
#include "fedq/model/matrices.h"
#include "fedq/model/wait.h"

#include "explain/unlabelled_sums.h"

namespace fedq::detail {

class LocalView {
 public:
  struct Limits {
    AmountMatrix max;
    /// Empty if it is the one in force everywhere.
    AmountMatrix baseline_max;
    CellMatrix<double> baseline;
    CellMatrix<double> in_force;
  };

  /// Leaves that use more than they get alone.
  struct Excess {
    Amount sum = 0;
    std::vector<QueueAmount> largest;
  };

  LocalView(Federation federation, const SolveOptions& options, std::size_t longest_list);

  const Limits& limits(ResourceId resource);
  /// Where each ResourceManager settles, under the guarantees in force.
  const Solution& alone();
  /// What the queue gets there for labelled work.
  Amount labelled_alone(QueueId queue, SubClusterId sub_cluster, ResourceId resource);
  /// Where it would settle if no guarantee or max had been moved.
  const Solution& alone_on_baseline();
  /// Of the leaves below `queue` that may be preempted, or of those that may not.
  const Excess& excess(QueueId queue, SubClusterId sub_cluster, ResourceId resource, bool preemptable);

 private:
  Federation federation_;
  SolveOptions options_;
  std::size_t longest_list_;
  std::map<ResourceId, Limits> limits_;
  std::optional<Solution> alone_;
  std::map<ResourceId, UnlabelledSums> unlabelled_alone_;
  std::optional<Solution> alone_on_baseline_;
  std::map<std::tuple<QueueId, SubClusterId, ResourceId, bool>, Excess> excesses_;
};

}  // namespace fedq::detail
