#include "what_if/routes.h"

#include <algorithm>

#include "fedq/model/baseline.h"
#include "fedq/model/limits.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"
#include "fedq/model/weights.h"

#include "weights/causes.h"

namespace fedq::detail {

PartitionBefore::PartitionBefore(const Federation& inherited)
    : federation(without_applied(inherited)),
      capacities(resolve_all_capacities(federation)),
      admission(federation, capacities),
      new_queues(federation, capacities) {}

Routes::Routes(const Federation& federation, std::span<const std::string> lost)
    : lost_(lost.begin(), lost.end()), labels_(federation) {
  // The top level keeps the others, since their shareable nodes can meet its needs.
  partitions_.emplace_back(federation);
  for (const Federation& other : federation.partitions())
    partitions_.emplace_back(only_partition(federation, other.partition()));
}

bool Routes::is_lost(std::string_view id) const { return lost_.contains(id); }

std::optional<QueueId> Routes::leaf_without_label(const Origin& origin) const {
  if (!labels_.any()) return std::nullopt;
  const Federation& top = partitions_.front().federation;
  const Federation& source = partitions_[origin.partition].federation;
  const std::optional<QueueId> leaf = top.find_queue(source.path(origin.leaf));
  const std::optional<SubClusterId> home = top.find_sub_cluster(origin.sub_cluster);
  if (!leaf || !home || !top.tree().is_leaf(*leaf)) return std::nullopt;
  const bool is_on_default_label = labels_.runs_elsewhere(*leaf, *home)
                                       ? top.default_label(*leaf, *home) == source.partition()
                                       : origin.partition == 0;
  return is_on_default_label ? leaf : std::nullopt;
}

Routes::Candidate Routes::candidate(int partition, Cell leaf) const {
  const PartitionBefore& there = partitions_[partition];
  const QueueTree& tree = there.federation.tree();
  Candidate found{there.federation.name(leaf.sub_cluster),
                  {partition, leaf.sub_cluster, leaf.queue},
                  tree.is_leaf(leaf.queue)
                      ? cause_of(there.federation, there.admission, leaf.queue, leaf.sub_cluster)
                      : std::string(kNoLeafCause)};
  if (there.federation.exists(leaf.queue, leaf.sub_cluster)) return found;
  const QueueId named = submitted_as(tree, leaf.queue);
  found.destination.queue = tree.parent(named);
  found.destination.new_child = tree.name(named);
  return found;
}

Routes::Candidate Routes::on_default_label(Cell leaf) const {
  const Federation& top = partitions_.front().federation;
  Candidate found{top.name(leaf.sub_cluster)};
  const std::optional<DefaultLabels::Place> place = labels_.place(leaf.queue, leaf.sub_cluster);
  if (!place || top.is_closed(leaf.queue, leaf.sub_cluster)) {
    found.cause = cause_elsewhere(top, labels_, leaf.queue, leaf.sub_cluster);
    return found;
  }
  const int partition = static_cast<int>(place->partition) + 1;
  if (!place->is_new_child) return candidate(partition, {place->queue, place->sub_cluster});
  found.destination = {partition, place->sub_cluster, place->queue,
                       top.tree().name(submitted_as(top.tree(), leaf.queue))};
  const Admission& admission = partitions_[partition].admission;
  if (!top.allows(leaf.queue, leaf.sub_cluster) ||
      admission.hindrances(place->queue, place->sub_cluster, Admission::Subject::kNewChild) != 0)
    found.cause = "it cannot be created";
  return found;
}

std::vector<Routes::Candidate> Routes::candidates(const Origin& origin) const {
  const std::optional<QueueId> plain = leaf_without_label(origin);
  const int partition = plain ? 0 : origin.partition;
  const Federation& federation = partitions_[partition].federation;
  std::vector<Candidate> all;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    if (is_lost(federation.name(sub_cluster))) continue;
    const Cell leaf{plain.value_or(origin.leaf), sub_cluster};
    all.push_back(plain && labels_.runs_elsewhere(leaf.queue, sub_cluster) ? on_default_label(leaf)
                                                                           : candidate(partition, leaf));
  }
  return all;
}

double Routes::weigh(const Federation& source, const Work& layer, Candidate& candidate) const {
  const Destination& to = candidate.destination;
  const PartitionBefore& there = partitions_[to.partition];
  const Cell cell{to.queue, to.sub_cluster};
  if (!to.new_child.empty() && !there.new_queues.can_have_children(cell)) candidate.cause = kNoLeafCause;
  std::optional<double> fits;
  for (const ResourceId asked : source.resources()) {
    const Amount amount = layer.amounts[index(asked)];
    if (amount == 0 || !candidate.cause.empty()) continue;
    const std::optional<ResourceId> resource =
        &source == &there.federation ? asked : there.federation.find_resource(source.name(asked));
    if (resource && (there.admission.checked(to.sub_cluster) & only(*resource)) == 0) continue;
    if (!resource || there.federation.capacity(to.sub_cluster, *resource) == 0) {
      candidate.cause = "no " + printable(source.name(asked));
      continue;
    }
    const Amount max = to.new_child.empty() ? there.capacities[index(*resource)].local_max(
                                                  index(to.queue), index(to.sub_cluster))
                                            : there.new_queues.max(cell, *resource);
    if (layer.containers > 0 && max < amount / layer.containers)
      candidate.cause = "one container needs more " + printable(source.name(asked)) + " than its max";
    if (max == 0) candidate.cause = kZeroMaxCause;
    const double times = static_cast<double>(max) / static_cast<double>(amount);
    fits = std::min(fits.value_or(times), times);
  }
  // Where nothing that it asks for is limited, it fits once.
  return fits.value_or(1);
}

Route Routes::route(const Origin& origin, const Work& layer) const {
  Route found;
  std::vector<Candidate> all = candidates(origin);
  for (Candidate& candidate : all) {
    if (!candidate.cause.empty()) continue;
    const double weight = weigh(partitions_[origin.partition].federation, layer, candidate);
    if (!candidate.cause.empty()) continue;
    const Destination& to = found.destinations.emplace_back(candidate.destination);
    found.takers.push_back(
        {static_cast<int>(to.partition * limits::kSubClusters) + index(to.sub_cluster), weight});
  }
  if (!found.destinations.empty()) return found;

  SubClustersByCause causes;
  for (Candidate& candidate : all) {
    // Without a destination, the cause names its partition already.
    if (const Destination& to = candidate.destination;
        to != Destination() && to.partition != origin.partition)
      candidate.cause += " in " + describe_partition(partitions_[to.partition].federation.partition());
    causes[candidate.cause].push_back(printable(candidate.id));
  }
  found.reason = all.empty() ? "no other sub-cluster has this partition" : list_causes(causes);
  return found;
}

}  // namespace fedq::detail
