#include "fedq/model/honoured.h"

#include <algorithm>

#include "fedq/model/enforced.h"

namespace fedq {

Honoured honoured(const Solution& solution, ResourceId resource, QueueId queue) {
  const QueueTree& tree = solution.federation().tree();
  Honoured sums;
  for (const QueueId leaf : tree.subtree(queue)) {
    if (!tree.is_leaf(leaf)) continue;
    const auto [guarantee, used, pending, ideal] = enforced_figures(solution, leaf, resource);
    sums.delivered += std::min(guarantee, ideal);
    sums.due += std::min(guarantee, used + pending);
  }
  return sums;
}

}  // namespace fedq
