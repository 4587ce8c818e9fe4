#include "fedq/model/honoured.h"

#include <algorithm>

namespace fedq {

Honoured honoured(const Solution& solution, ResourceId resource, QueueId queue) {
  const QueueTree& tree = solution.federation().tree();
  Honoured sums;
  for (const QueueId leaf : tree.subtree(queue)) {
    if (!tree.is_leaf(leaf)) continue;
    const Amount guarantee = solution.guaranteed(leaf, resource);
    sums.delivered += std::min(guarantee, solution.ideal(leaf, resource));
    sums.due += std::min(guarantee, solution.used(leaf, resource) + solution.pending(leaf, resource));
  }
  return sums;
}

}  // namespace fedq
