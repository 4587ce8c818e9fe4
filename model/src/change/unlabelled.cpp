#include "fedq/model/unlabelled.h"

#include <algorithm>

#include "fedq/model/editor_of.h"
#include "fedq/model/scheduler_rules.h"

namespace fedq {

std::vector<Cell> unlabelled_cells(const Federation& federation) {
  std::vector<Cell> cells;
  if (!stated_rules(federation).unlabelled) return cells;
  for (const QueueId queue : federation.queues()) {
    if (!federation.tree().is_leaf(queue)) continue;
    for (const SubClusterId sub_cluster : federation.sub_clusters()) {
      const auto uses = [&](ResourceId resource) {
        return federation.used(queue, sub_cluster, resource) > 0;
      };
      if (std::ranges::any_of(federation.resources(), uses) && federation.is_unlabelled(queue, sub_cluster))
        cells.push_back({queue, sub_cluster});
    }
  }
  return cells;
}

Federation without_unlabelled_work(const Federation& federation) {
  const std::vector<Cell> cells = unlabelled_cells(federation);
  if (cells.empty()) return federation;
  FederationBuilder builder(federation);
  for (const auto& [queue, sub_cluster] : cells) {
    model::editor_of(federation.tree(), queue, builder.sub_cluster(federation.name(sub_cluster)).root())
        .clear_used()
        .used_containers(0);
  }
  return std::move(builder).build();
}

}  // namespace fedq
