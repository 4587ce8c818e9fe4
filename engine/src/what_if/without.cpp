#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fedq/engine/what_if.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "what_if/arrivals.h"

namespace fedq {
namespace detail {
namespace {

/// Refuses an unknown id, and the loss of all.
std::string first_survivor(const Federation& federation, std::span<const std::string> lost) {
  std::vector<std::string> ids = sub_clusters_of_all_partitions(federation);
  for (const std::string& id : lost) {
    if (std::ranges::find(ids, id) == ids.end())
      throw InputError(fmt::format("there is no sub-cluster {}{}", in_quotes(id), did_you_mean(id, ids)));
  }
  if (ids.size() == 1)
    throw InputError(
        fmt::format("{} is the only sub-cluster, and cannot be removed", in_quotes(ids.front())));
  for (const std::string& id : lost) std::erase(ids, id);
  if (ids.empty()) throw InputError("at least one sub-cluster must remain");
  return ids.front();
}

/// Unlabelled work waits in the default partition, which must therefore know all that it asks for.
Federation with_resources_of_unlabelled_work(const Federation& federation,
                                             std::span<const std::string> lost) {
  std::set<std::string> unknown;
  for (const Federation& other : federation.partitions()) {
    for (const Cell cell : unlabelled_cells(other)) {
      if (std::ranges::find(lost, other.name(cell.sub_cluster)) == lost.end()) continue;
      for (const ResourceId resource : other.resources()) {
        if (other.used(cell.queue, cell.sub_cluster, resource) > 0 &&
            !federation.find_resource(other.name(resource)))
          unknown.insert(other.name(resource));
      }
    }
  }
  if (unknown.empty() || !federation.partition().empty()) return federation;
  FederationBuilder builder(federation);
  for (const std::string& name : unknown)
    builder.sub_cluster(federation.name(SubClusterId{0})).capacity(builder.resource(name), 0);
  return std::move(builder).build();
}

class Evacuation {
 public:
  Evacuation(const Federation& federation, std::span<const std::string> lost)
      : top_(federation), routes_(federation, lost), dealers_(routes_.partition_count()) {
    arrivals_.reserve(dealers_.size());
    for (int partition = 0; partition < routes_.partition_count(); ++partition)
      arrivals_.emplace_back(routes_.partition(partition));
  }

  /// A partition that loses all its sub-clusters stays, with `survivor`, which has no nodes in it.
  Federation finish(const std::string& survivor, const std::function<void()>& progress) && {
    for (int partition = 0; partition < routes_.partition_count(); ++partition) move_all(partition, progress);
    std::vector<Federation> others = top_.partitions();
    for (int other = 0; other < std::ssize(others); ++other)
      others[other] = rebuilt(others[other], arrivals_[other + 1], survivor);
    return with_partitions(rebuilt(with_partitions(top_, {}), arrivals_.front(), survivor),
                           std::move(others));
  }

 private:
  /// In the federation's order, so that the order in which they were named cannot matter.
  std::vector<SubClusterId> lost_in(const Federation& partition) const {
    std::vector<SubClusterId> lost;
    for (const SubClusterId sub_cluster : partition.sub_clusters()) {
      if (routes_.is_lost(partition.name(sub_cluster))) lost.push_back(sub_cluster);
    }
    return lost;
  }

  void move_all(int partition, const std::function<void()>& progress) {
    const Federation& federation = routes_.partition(partition).federation;
    const std::vector<SubClusterId> lost = lost_in(federation);
    for (const QueueId leaf : IdRange<QueueId>(1, federation.queues().size())) {
      if (!federation.tree().is_leaf(leaf)) continue;
      for (const SubClusterId sub_cluster : lost) {
        if (progress) progress();
        move_cell(partition, {leaf, sub_cluster});
      }
    }
  }

  /// The default partition's leaf, if what the cell holds is unlabelled work.
  std::optional<QueueId> home_of_unlabelled_work(const Federation& label, Cell cell) const {
    if (label.partition().empty() || !top_.partition().empty() ||
        !label.is_unlabelled(cell.queue, cell.sub_cluster))
      return std::nullopt;
    const std::optional<QueueId> same = top_.find_queue(label.path(cell.queue));
    return same && top_.tree().is_leaf(*same) ? same : std::nullopt;
  }

  void move_cell(int partition, Cell cell) {
    const Federation& federation = routes_.partition(partition).federation;
    const Origin origin{partition, cell.queue, federation.name(cell.sub_cluster)};
    const double users = federation.settings(cell.queue, cell.sub_cluster).users.value_or(1);
    const Work used = used_work(federation, cell);
    if (const std::optional<QueueId> home = home_of_unlabelled_work(federation, cell)) {
      move({0, *home, origin.sub_cluster}, used.in_terms_of(top_, federation), users);
    } else {
      move(origin, used, users);
    }
    move(origin, pending_work(federation, cell), users);
  }

  void move(const Origin& origin, const Work& bundle, double users) {
    for (const Work& layer : cut_into_layers(bundle)) {
      const Route route = routes_.route(origin, layer);
      if (route.destinations.empty()) {
        arrivals_[origin.partition].add_unroutable(origin, layer, route.reason);
        continue;
      }
      const std::vector<Work> parts = dealers_[origin.partition].deal(layer, route.takers);
      for (std::size_t at = 0; at < parts.size(); ++at) {
        const Destination& to = route.destinations[at];
        arrivals_[to.partition].add(to, routes_.partition(origin.partition).federation, parts[at], users);
      }
    }
  }

  Federation rebuilt(const Federation& partition, const Arrivals& arrivals,
                     const std::string& survivor) const {
    const std::vector<SubClusterId> lost = lost_in(partition);
    if (lost.empty() && arrivals.empty()) return partition;
    FederationBuilder builder(partition);
    if (std::ssize(lost) == partition.sub_clusters().size()) builder.add_sub_cluster(survivor);
    for (const SubClusterId sub_cluster : lost) builder.sub_cluster(partition.name(sub_cluster)).remove();
    return arrivals.finish(std::move(builder));
  }

  const Federation& top_;
  Routes routes_;
  /// These two are by partition.
  std::vector<Dealer> dealers_;
  std::vector<Arrivals> arrivals_;
};

}  // namespace
}  // namespace detail

std::vector<std::string> sub_clusters_of_all_partitions(const Federation& federation) {
  std::vector<std::string> ids;
  std::set<std::string_view> seen;
  const auto add = [&](const Federation& partition) {
    for (const SubClusterId id : partition.sub_clusters()) {
      if (seen.insert(partition.name(id)).second) ids.push_back(partition.name(id));
    }
  };
  add(federation);
  std::ranges::for_each(federation.partitions(), add);
  return ids;
}

Federation without(const Federation& federation, std::span<const std::string> lost,
                   const std::function<void()>& progress) {
  if (lost.empty()) return federation;
  const std::string survivor = detail::first_survivor(federation, lost);
  const Federation before = detail::with_resources_of_unlabelled_work(federation, lost);
  const Federation after = detail::Evacuation(before, lost).finish(survivor, progress);
  return with_former_guarantees(after, before);
}

Federation without(const Federation& federation, std::string_view lost) {
  const std::vector ids{std::string(lost)};
  return without(federation, ids);
}

Federation without(const Federation& federation, SubClusterId lost) {
  return without(federation, std::string_view(federation.name(lost)));
}

}  // namespace fedq
