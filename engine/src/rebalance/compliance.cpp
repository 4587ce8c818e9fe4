#include "rebalance/compliance.h"

#include <algorithm>
#include <cstdlib>

namespace fedq::detail {
namespace {

bool is_usable_cell(const Rules& rules, const Guarantees& guarantees, int leaf, int sub_cluster) {
  double least_of_any = 1;
  double most_of_an_anchor = 0;
  for (const ResourceId resource : rules.federation().resources()) {
    const double baseline = rules.local(resource).exact_baseline(leaf, sub_cluster);
    if (baseline <= 0 || (rules.followers(leaf) & only(resource)) == 0) continue;
    const auto amount = static_cast<double>(guarantees[index(resource)](leaf, sub_cluster));
    least_of_any = std::min(least_of_any, (amount + 1) / baseline);
    if ((rules.anchors(leaf) & only(resource)) != 0)
      most_of_an_anchor = std::max(most_of_an_anchor, std::min((amount - 1) / baseline, 1.0));
  }
  return least_of_any >= most_of_an_anchor;
}

bool queue_complies(const Rules& rules, ResourceId resource, int queue, const AmountMatrix& amounts,
                    const AmountMatrix& other) {
  const auto gap = [&](const AmountMatrix& of) {
    return std::abs(of.row(queue).sum() - rules.promised(resource)[queue]);
  };
  if (!rules.is_exempt(queue, resource) &&
      gap(amounts) > std::max<Amount>(gap(other), rules.tied_count(resource)))
    return false;
  const bool is_leaf = rules.federation().tree().is_leaf(QueueId{queue});
  for (int sub_cluster = 0; sub_cluster < amounts.cols(); ++sub_cluster) {
    const Amount own = amounts(queue, sub_cluster);
    const Amount rounding = rules.is_tied(sub_cluster) ? 1 : 0;
    const bool has_more = own - rounding > other(queue, sub_cluster);
    if (has_more && rules.is_unwelcome(queue, sub_cluster)) return false;
    if (!is_leaf) continue;
    if (has_more && own - rounding > rules.most_usable(queue, sub_cluster, resource)) return false;
    if (own + rounding < std::min(rules.floor(queue, sub_cluster, resource), other(queue, sub_cluster)))
      return false;
  }
  return true;
}

}  // namespace

bool is_usable(const Rules& rules, const Guarantees& guarantees) {
  const Federation& federation = rules.federation();
  for (int leaf = 1; leaf < federation.queues().size(); ++leaf) {
    if (rules.anchors(leaf) == 0) continue;
    for (int sub_cluster = 0; sub_cluster < federation.sub_clusters().size(); ++sub_cluster) {
      if (!rules.is_tied(sub_cluster) && !rules.is_frozen(leaf, sub_cluster) &&
          !is_usable_cell(rules, guarantees, leaf, sub_cluster))
        return false;
    }
  }
  return true;
}

bool complies_as_well_as(const Rules& rules, const Guarantees& guarantees, const Guarantees& other) {
  for (const ResourceId resource : rules.federation().resources()) {
    for (int queue = 1; queue < rules.federation().queues().size(); ++queue) {
      if (!queue_complies(rules, resource, queue, guarantees[index(resource)], other[index(resource)]))
        return false;
    }
  }
  return is_usable(rules, guarantees) || !is_usable(rules, other);
}

}  // namespace fedq::detail
