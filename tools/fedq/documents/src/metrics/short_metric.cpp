#include "metrics/short_metric.h"

#include <set>
#include <string>

#include "fedq/engine/shortfalls.h"

#include "metrics/metric_family.h"

namespace fedq::documents {
namespace {

/// The paths of the queues that had work in a sub-cluster that has since fallen silent.
std::set<std::string> busy_in_silent_sub_clusters(const FederationStatus& status) {
  std::set<std::string> paths;
  for (const auto& [id, federation] : status.last_seen) {
    const SubClusterId sub_cluster = federation.sub_cluster(id);
    for (const QueueId queue : federation.queues()) {
      for (const ResourceId resource : federation.resources()) {
        if (federation.used(queue, sub_cluster, resource) > 0 ||
            federation.pending(queue, sub_cluster, resource) > 0)
          paths.insert(federation.path(queue));
      }
    }
  }
  return paths;
}

}  // namespace

// A leaf whose load is not known gets no series: a 0 would say that the leaf has its due.
void write_shortfalls(const FederationStatus& status, std::ostream& out) {
  const Publication& publication = *status.publication;
  if (!publication.solution || publication.solve_error) return;
  for (const SubClusterStatus& sub_cluster : publication.sub_clusters) {
    if (is_unknown(sub_cluster) && !status.last_seen.contains(sub_cluster.id)) return;
  }
  const Solution& solution = *publication.solution;
  const Federation& federation = solution.federation();
  const std::set<std::string> unknown = busy_in_silent_sub_clusters(status);
  const auto amounts = shortfalls(solution);

  MetricFamily family("queue_short", "A leaf's waiting work within its guarantee and its ideal.");
  for (const QueueId leaf : federation.queues()) {
    if (!federation.tree().is_leaf(leaf)) continue;
    const std::string path = federation.path(leaf);
    if (unknown.contains(path)) continue;
    for (const ResourceId resource : federation.resources()) {
      if (const std::optional<Amount> amount = amounts[index(leaf)][index(resource)])
        family.add({{"queue", path}, {"resource", federation.name(resource)}, {"leaf", "true"}}, *amount);
    }
  }
  family.write(out);
}

}  // namespace fedq::documents
