#include "queues/capacity/shares.h"

#include <algorithm>

namespace fedq::queues::capacity_scheduler {

Quota percentage_quota(double percent) { return Quota::of(to_percentage(percent)); }

QuotaMap shortened(QuotaMap quotas) {
  if (quotas.empty()) return quotas;
  const Quota first = quotas.begin()->second;
  const auto is_same = [&](const auto& entry) { return entry.second == first; };
  if (first.is_percentage() && std::ranges::all_of(quotas, is_same)) return {{kEveryResource, first}};
  return quotas;
}

bool Division::admits(const Queue& queue) const {
  return queue.on(label) != nullptr && queue.may_use(label) && !shares[queue.parent].is_barred;
}

void Division::bar(std::size_t queue) {
  const QuotaMap nothing{{kEveryResource, percentage_quota(0)}};
  shares[queue] = {.guaranteed_quota = nothing, .max_quota = nothing, .is_barred = true};
}

void Division::state_max(std::size_t queue, QuotaMap quota) {
  Share& share = shares[queue];
  for (const auto& [resource, above] : shares[tree.queues[queue].parent].max) {
    auto found = quota.find(resource);
    if (found == quota.end()) found = quota.find(kEveryResource);
    const Quota stated = found == quota.end() ? Quota() : found->second;
    share.max[resource] = static_cast<double>(resolve_max(stated, to_amount(above)));
  }
  share.max_quota = shortened(std::move(quota));
  if (share.max_quota == QuotaMap{{kEveryResource, percentage_quota(100)}}) share.max_quota.clear();
}

std::vector<Share> divide(const ConfiguredTree& tree, std::string_view label, const Calculator& calculator) {
  Division division{tree, label, calculator, std::vector<Share>(tree.queues.size())};
  division.shares[0] = {.guaranteed = calculator.capacity,
                        .max = calculator.capacity,
                        .is_barred = tree.queues[0].on(label) == nullptr};
  if (tree.is_legacy) {
    divide_in_legacy_mode(division);
  } else {
    divide_by_precedence(division);
  }
  return std::move(division.shares);
}

}  // namespace fedq::queues::capacity_scheduler
