// What must hold of every solution, however it was reached.
#pragma once

#include <algorithm>
#include <optional>

#include <gtest/gtest.h>

#include "fedq/engine/capacity.h"
#include "fedq/model/solution.h"

namespace fedq::testing {

/// The largest user limit among the leaf's cells that want the resource, unless one of them states none.
inline std::optional<double> user_limit_of(const Federation& federation, QueueId leaf, ResourceId resource) {
  std::optional<double> largest;
  for (const SubClusterId id : federation.sub_clusters()) {
    if (federation.used(leaf, id, resource) + federation.pending(leaf, id, resource) == 0) continue;
    const std::optional<double> factor = federation.settings(leaf, id).user_limit;
    if (!factor) return std::nullopt;
    largest = std::max(largest, factor);
  }
  return largest;
}

inline void expect_sums_and_limits(const Solution& solution, ResourceId resource) {
  const Federation& federation = solution.federation();
  const QueueTree& tree = federation.tree();
  const LocalCapacity local = local_capacity(federation, resource);
  for (const QueueId queue : federation.queues()) {
    SCOPED_TRACE(federation.path(queue) + " " + federation.name(resource));
    Amount total = 0;
    Amount preempt = 0;
    for (const SubClusterId sub_cluster : federation.sub_clusters()) {
      const Amount ideal = solution.ideal(queue, sub_cluster, resource);
      const Amount used = federation.used(queue, sub_cluster, resource);
      Amount below = 0;
      for (const QueueId child : tree.children(queue)) below += solution.ideal(child, sub_cluster, resource);
      ASSERT_TRUE(tree.is_leaf(queue) || below == ideal);
      ASSERT_GE(ideal, 0);
      ASSERT_LE(ideal, std::min(used + federation.pending(queue, sub_cluster, resource),
                                local.max(index(queue), index(sub_cluster))));
      total += ideal;
      preempt += std::max<Amount>(used - ideal, 0);
    }
    ASSERT_EQ(solution.ideal(queue, resource), total);
    ASSERT_EQ(solution.preempt(queue, resource), preempt);
    ASSERT_TRUE(solution.isolated() || total <= solution.max(queue, resource));
    // The exact guarantee is less than a unit from the rounded one.
    const std::optional<double> factor = user_limit_of(federation, queue, resource);
    const auto guarantee = static_cast<double>(solution.guaranteed(queue, resource));
    if (factor && guarantee > 0 && tree.is_leaf(queue) && !solution.isolated()) {
      ASSERT_TRUE(total <= solution.used(queue, resource) ||
                  static_cast<double>(total) <= *factor * (guarantee + 1));
    }
    Amount handed_down = 0;
    for (const QueueId child : tree.children(queue)) handed_down += solution.guaranteed(child, resource);
    ASSERT_LE(handed_down, solution.guaranteed(queue, resource));
    ASSERT_LE(solution.guaranteed(queue, resource), solution.max(queue, resource));
  }
}

inline void expect_sums_and_limits(const Solution& solution) {
  for (const ResourceId resource : solution.federation().resources())
    expect_sums_and_limits(solution, resource);
}

}  // namespace fedq::testing
