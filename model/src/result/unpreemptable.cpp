#include "fedq/model/unpreemptable.h"

#include <algorithm>

namespace fedq {
namespace {

/// Precondition: no ancestor of the queue forbids preemption.
Amount preemptable_excess(const Solution& solution, QueueId queue, SubClusterId sub_cluster,
                          ResourceId resource) {
  const Federation& federation = solution.federation();
  if (!federation.settings(queue, sub_cluster).preemptable) return 0;
  if (federation.tree().is_leaf(queue)) return solution.preempt(queue, sub_cluster, resource);
  Amount sum = 0;
  for (const QueueId child : federation.tree().children(queue))
    sum += preemptable_excess(solution, child, sub_cluster, resource);
  return sum;
}

}  // namespace

bool is_preemptable(const Federation& federation, QueueId queue, SubClusterId sub_cluster) {
  while (queue != kRoot && federation.settings(queue, sub_cluster).preemptable)
    queue = federation.tree().parent(queue);
  return federation.settings(queue, sub_cluster).preemptable;
}

Amount unpreemptable(const Solution& solution, QueueId queue, ResourceId resource) {
  if (solution.preempt(queue, resource) == 0) return 0;
  Amount sum = 0;
  for (const SubClusterId sub_cluster : solution.federation().sub_clusters()) {
    Amount excess = solution.preempt(queue, sub_cluster, resource);
    if (excess > 0 && is_preemptable(solution.federation(), queue, sub_cluster))
      excess -= preemptable_excess(solution, queue, sub_cluster, resource);
    sum += std::max<Amount>(excess, 0);
  }
  return sum;
}

}  // namespace fedq
