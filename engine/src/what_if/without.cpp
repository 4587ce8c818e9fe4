#include <algorithm>

#include <fmt/core.h>

#include "fedq/engine/what_if.h"
#include "fedq/model/apportion.h"
#include "fedq/model/editor_of.h"
#include "fedq/model/error.h"
#include "fedq/model/federation_builder.h"
#include "fedq/model/limits.h"
#include "fedq/model/matrices.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"
#include "fedq/model/unlabelled.h"

namespace fedq {
namespace {

using model::editor_of;

/// Every cell's max, with none in `lost`.
AmountMatrix remaining_maxima(const QueueTree& tree, const Quotas& quotas, SubClusterId lost) {
  AmountMatrix maxima(quotas.max.rows(), quotas.max.cols());
  std::copy(quotas.capacity.begin(), quotas.capacity.end(), maxima.data());
  maxima(0, index(lost)) = 0;
  for (int queue = 1; queue < maxima.rows(); ++queue) {
    for (int sub_cluster = 0; sub_cluster < maxima.cols(); ++sub_cluster) {
      maxima(queue, sub_cluster) = resolve_max(Quota::from_word(quotas.max(queue, sub_cluster)),
                                               maxima(tree.parents()[queue], sub_cluster));
    }
  }
  return maxima;
}

/// The containers follow the first resource, which is memory in a live fleet.
void move_containers(const Federation& federation, SubClusterId lost,
                     std::span<const SubClusterEditor> editors) {
  const QueueTree& tree = federation.tree();
  const AmountMatrix maxima = remaining_maxima(tree, federation.quotas(ResourceId{0}), lost);
  for (const QueueId queue : tree.queues()) {
    const Containers gone = federation.containers(queue, lost);
    if (gone == Containers()) continue;
    const std::vector<Amount> shares =
        split_by_largest_remainder(gone.used + std::min(gone.pending, limits::kTotal - gone.used),
                                   {&maxima(index(queue), 0), editors.size()});
    for (int sub_cluster = 0; sub_cluster < std::ssize(shares); ++sub_cluster) {
      if (shares[sub_cluster] == 0) continue;
      const Amount waiting = federation.containers(queue, SubClusterId{sub_cluster}).pending;
      editor_of(tree, queue, editors[sub_cluster].root())
          .pending_containers(waiting + std::min(shares[sub_cluster], limits::kTotal - waiting));
    }
  }
}

/// Precondition: there is another sub-cluster.
Federation remove_from_top_level(const Federation& federation, SubClusterId lost) {
  const QueueTree& tree = federation.tree();
  FederationBuilder builder(federation);
  std::vector<SubClusterEditor> editors;
  for (const SubClusterId id : federation.sub_clusters())
    editors.push_back(builder.sub_cluster(federation.name(id)));
  editors[index(lost)].remove();
  move_containers(federation, lost, editors);

  CappedWarnings stranded("amounts that have nowhere to go");
  for (const ResourceId resource : federation.resources()) {
    const ResourceKey key = builder.resource(federation.name(resource));
    const AmountMatrix maxima = remaining_maxima(tree, federation.quotas(resource), lost);
    for (const QueueId queue : tree.queues()) {
      const Amount want = federation.used(queue, lost, resource) + federation.pending(queue, lost, resource);
      if (want == 0 || !tree.is_leaf(queue)) continue;
      const std::vector<Amount> shares =
          split_by_largest_remainder(want, {&maxima(index(queue), 0), editors.size()});
      if (shares.empty()) {
        stranded.add([&] {
          return fmt::format("{} wants {} {} in {} and can have none elsewhere; that want is dropped",
                             printable(tree.path(queue)), want, printable(federation.name(resource)),
                             printable(federation.name(lost)));
        });
      }
      for (int sub_cluster = 0; sub_cluster < std::ssize(shares); ++sub_cluster) {
        if (shares[sub_cluster] == 0) continue;
        editor_of(tree, queue, editors[sub_cluster].root())
            .pending(key,
                     federation.pending(queue, SubClusterId{sub_cluster}, resource) + shares[sub_cluster]);
      }
    }
  }
  for (std::string& warning : stranded.sentences()) builder.warn(std::move(warning));
  return std::move(builder).build();
}

bool uses_unknown_resource(const Federation& partition, Cell cell, const Federation& top) {
  return std::ranges::any_of(partition.resources(), [&](ResourceId resource) {
    return partition.used(cell.queue, cell.sub_cluster, resource) > 0 &&
           !top.find_resource(partition.name(resource));
  });
}

/// Unlabelled work asks for the default partition, so that is where it waits once its nodes are lost.
Federation with_unlabelled_work_waiting(Federation federation, std::string_view lost) {
  const std::optional<SubClusterId> home = federation.find_sub_cluster(lost);
  if (!home || !federation.partition().empty()) return federation;
  for (const Federation& other : std::vector(federation.partitions())) {
    FederationBuilder top(federation);
    FederationBuilder labelled(other);
    for (const auto& [queue, sub_cluster] : unlabelled_cells(other)) {
      const std::optional<QueueId> leaf = federation.find_queue(other.path(queue));
      if (other.name(sub_cluster) != lost || !leaf || !federation.tree().is_leaf(*leaf) ||
          !federation.exists(*leaf, *home))
        continue;
      // What stays in the label is dropped there, with a warning.
      if (uses_unknown_resource(other, {queue, sub_cluster}, federation)) continue;
      const CellEditor cell = editor_of(federation.tree(), *leaf, top.sub_cluster(lost).root());
      const auto sum = [](Amount waiting, Amount added) {
        return waiting + std::min(added, limits::kTotal - waiting);
      };
      for (const ResourceId resource : federation.resources()) {
        const std::optional<ResourceId> there = other.find_resource(federation.name(resource));
        if (!there) continue;
        cell.pending(top.resource(federation.name(resource)),
                     sum(federation.pending(*leaf, *home, resource), other.used(queue, sub_cluster, *there)));
      }
      cell.pending_containers(
          sum(federation.containers(*leaf, *home).pending, other.containers(queue, sub_cluster).used));
      editor_of(other.tree(), queue, labelled.sub_cluster(lost).root()).clear_used().used_containers(0);
    }
    federation = with_partition(std::move(top).build(), std::move(labelled).build());
  }
  return federation;
}

/// A partition that loses its only sub-cluster stays, with one that has no nodes in it.
Federation remove_from_partition(Federation partition, std::string_view lost, const std::string& survivor) {
  if (!partition.find_sub_cluster(lost)) return partition;
  if (partition.sub_clusters().size() == 1) {
    FederationBuilder builder(partition);
    builder.add_sub_cluster(survivor);
    partition = std::move(builder).build();
  }
  return remove_from_top_level(partition, partition.sub_cluster(lost));
}

}  // namespace

Federation without(const Federation& federation, std::span<const std::string> lost) {
  Federation rest = federation;
  for (const std::string& id : lost) rest = without(rest, std::string_view(id));
  return rest;
}

Federation without(const Federation& federation, SubClusterId lost) {
  return without(federation, federation.name(lost));
}

Federation without(const Federation& federation, std::string_view lost) {
  std::vector<std::string> ids;
  for (const Federation& partition : every_partition(federation)) {
    for (const SubClusterId id : partition.sub_clusters()) ids.push_back(partition.name(id));
  }
  if (std::erase(ids, lost) == 0)
    throw InputError(fmt::format("there is no sub-cluster {}{}", in_quotes(lost), did_you_mean(lost, ids)));
  if (ids.empty())
    throw InputError(fmt::format("{} is the only sub-cluster, and cannot be removed", in_quotes(lost)));
  const Federation moved = with_unlabelled_work_waiting(federation, lost);
  std::vector<Federation> others;
  for (const Federation& other : moved.partitions())
    others.push_back(remove_from_partition(other, lost, ids.front()));
  return with_partitions(remove_from_partition(moved, lost, ids.front()), std::move(others));
}

}  // namespace fedq
