#include "build/odd_rules.h"

#include <fmt/core.h>

#include "fedq/model/messages.h"

namespace fedq::model {

void warn_of_odd_rules(const Statements& statements, Skeleton& skeleton) {
  const Structure& structure = statements.structure();
  const QueuePaths& paths = structure.paths();
  CappedWarnings on_parents("user limits on parents");
  CappedWarnings unweighted("queues without a weight beside siblings that have one");
  for (int slot = 0; slot < std::ssize(structure.sub_clusters()); ++slot) {
    const StatedSubCluster& sub_cluster = structure.sub_clusters()[slot];
    const SettingsTable& settings = statements.settings(slot);
    if (!settings.rules().user_limit && !settings.rules().weight) continue;
    const auto describe = [&](int node) {
      return fmt::format("{} in {}", printable(paths.path(node)), printable(sub_cluster.details.id));
    };
    std::vector<bool> has_weighted_child(sub_cluster.cells.size());
    for (int node = 1; node < std::ssize(sub_cluster.cells); ++node) {
      if (settings.at(node).weight) has_weighted_child[paths.parent(node)] = true;
    }
    for (int node = 1; node < std::ssize(sub_cluster.cells); ++node) {
      if (!sub_cluster.cells[node].exists) continue;
      if (settings.at(node).user_limit_in_force() && sub_cluster.is_parent(node)) {
        on_parents.add([&] {
          return fmt::format("{} is a parent, so its user limit is ignored; state it on the leaves",
                             describe(node));
        });
      }
      if (!settings.at(node).weight && has_weighted_child[paths.parent(node)]) {
        unweighted.add([&] {
          return fmt::format("{} states no weight although a sibling there does, so it has 1",
                             describe(node));
        });
      }
    }
  }
  on_parents.append_to(skeleton.warnings);
  unweighted.append_to(skeleton.warnings);
}

}  // namespace fedq::model
