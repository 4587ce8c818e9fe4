#include "metrics/short_metric.h"

#include <algorithm>
#include <set>
#include <string>

#include "fedq/engine/shortfalls.h"
#include "fedq/model/partitions.h"

#include "metrics/partition_series.h"
#include "partitions/presence.h"

namespace fedq::documents {
namespace {

/// The paths of the queues that had work in this partition of a sub-cluster that has since fallen silent.
std::set<std::string> busy_in_silent_sub_clusters(const FederationStatus& status, std::string_view label) {
  std::set<std::string> paths;
  for (const auto& [id, whole] : status.last_seen) {
    const Federation* const partition = find_partition(whole, label);
    const auto sub_cluster = partition != nullptr ? partition->find_sub_cluster(id) : std::nullopt;
    if (!sub_cluster) continue;
    for (const QueueId queue : partition->queues()) {
      const auto is_wanted = [&](ResourceId resource) {
        return partition->used(queue, *sub_cluster, resource) > 0 ||
               partition->pending(queue, *sub_cluster, resource) > 0;
      };
      if (std::ranges::any_of(partition->resources(), is_wanted)) paths.insert(partition->path(queue));
    }
  }
  return paths;
}

/// What was seen before a reload picked another partition says nothing of this one.
bool was_seen(const FederationStatus& status, const std::string& id, const Federation& now) {
  const auto seen = status.last_seen.find(id);
  return seen != status.last_seen.end() && find_partition(seen->second, now.partition()) != nullptr;
}

MetricFamily short_family(const PartitionSeries& series) {
  return series.family("queue_short", "A leaf's waiting work within its guarantee and its ideal.");
}

void add_shortfalls(const FederationStatus& status, const Solution& partition, const PartitionSeries& series,
                    MetricFamily& family) {
  const Federation& federation = partition.federation();
  const std::set<std::string> unknown = busy_in_silent_sub_clusters(status, federation.partition());
  const std::vector<bool> is_listed =
      series.label ? present_queues(partition) : std::vector<bool>(federation.queues().size(), true);
  const auto amounts = shortfalls(partition);
  for (const QueueId leaf : federation.queues()) {
    if (!federation.tree().is_leaf(leaf) || !is_listed[index(leaf)]) continue;
    const std::string path = federation.path(leaf);
    if (unknown.contains(path)) continue;
    for (const ResourceId resource : federation.resources()) {
      if (const std::optional<Amount> amount = amounts[index(leaf)][index(resource)]) {
        family.add(
            series.labels({{"queue", path}, {"resource", federation.name(resource)}, {"leaf", "true"}}),
            *amount);
      }
    }
  }
}

}  // namespace

// A leaf whose load is not known gets no series: a 0 would say that the leaf has its due.
void write_shortfalls(const FederationStatus& status, std::ostream& out) {
  const Publication& publication = *status.publication;
  if (!publication.solution || publication.solve_error) return;
  const Solution& solution = *publication.solution;
  for (const SubClusterStatus& sub_cluster : publication.sub_clusters) {
    if (is_unknown(sub_cluster) && !was_seen(status, sub_cluster.id, solution.federation())) return;
  }
  MetricFamily top = short_family({});
  add_shortfalls(status, solution, {}, top);
  top.write(out);
  MetricFamily others = short_family({""});
  for (const Solution& other : solution.partitions())
    add_shortfalls(status, other, {other.federation().partition()}, others);
  others.write(out);
}

}  // namespace fedq::documents
