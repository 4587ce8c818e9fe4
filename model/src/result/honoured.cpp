#include "fedq/model/honoured.h"

#include <algorithm>
#include <map>

#include "fedq/model/enforced.h"
#include "fedq/model/unroutable_sums.h"

namespace fedq {
namespace {

/// What the leaves' work with nowhere to go adds to their dues.
Amount due_to_unroutable_work(const Solution& solution, ResourceId resource, QueueId queue) {
  struct Claim {
    Amount want = 0;
    Amount guarantee = 0;
  };
  const Federation& federation = solution.federation();
  std::map<std::string, Claim> claims;
  for (const UnroutableWork& work : unroutable_work_of(federation, federation.path(queue))) {
    Claim& claim = claims[work.queue];
    claim.want = saturated_sum(claim.want, amount_in(work.want, federation.name(resource)));
    claim.guarantee = std::max(claim.guarantee, amount_in(work.guaranteed, federation.name(resource)));
  }
  Amount due = 0;
  for (const auto& [path, claim] : claims) {
    const std::optional<QueueId> leaf = find_former_queue(federation, path);
    const EnforcedFigures now = leaf ? enforced_figures(solution, *leaf, resource) : EnforcedFigures();
    const Amount counted = std::min(now.guaranteed, now.used + now.pending);
    due = saturated_sum(due, std::min(claim.want, std::max(claim.guarantee, now.guaranteed) - counted));
  }
  return due;
}

}  // namespace

Honoured honoured(const Solution& solution, ResourceId resource, QueueId queue) {
  const QueueTree& tree = solution.federation().tree();
  Honoured sums;
  for (const QueueId leaf : tree.subtree(queue)) {
    if (!tree.is_leaf(leaf)) continue;
    const auto [guarantee, used, pending, ideal] = enforced_figures(solution, leaf, resource);
    sums.delivered += std::min(guarantee, ideal);
    sums.due += std::min(guarantee, used + pending);
  }
  if (!solution.federation().unroutable_work().empty())
    sums.due = saturated_sum(sums.due, due_to_unroutable_work(solution, resource, queue));
  return sums;
}

}  // namespace fedq
