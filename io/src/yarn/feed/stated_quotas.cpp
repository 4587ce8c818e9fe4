#include "yarn/feed/stated_quotas.h"

#include <algorithm>

#include "yarn/feed/fitting_max.h"
#include "yarn/feed/guarantee_forms.h"

namespace fedq::yarn {
namespace {

void state_amounts(const Amounts& amounts, std::span<Quota> row) {
  std::ranges::transform(amounts, row.begin(), [](Amount amount) { return Quota::of(amount); });
}

/// The promised `maximum-capacity`, or the Fair Scheduler's `maxResources`.
void state_configured_max(const Tree& tree, std::size_t position, std::span<Quota> row) {
  const Scheduler& scheduler = tree.scheduler;
  const SchedulerQueue& queue = scheduler.queues[position];
  if (scheduler.kind == SchedulerKind::kFair) {
    // The reply cuts a max to the cluster, so one that is as large is most likely not set.
    const Amounts& max = tree.promised_max(position);
    for (std::size_t resource = 0; resource < row.size(); ++resource) {
      if (max[resource] < scheduler.capacity[resource]) row[resource] = Quota::of(max[resource]);
    }
    return;
  }
  const auto replaced = tree.baseline.max_capacities.find(position);
  CapacityValue value =
      replaced != tree.baseline.max_capacities.end() ? replaced->second : max_in_tree(scheduler, position);
  if (!queue.configured.may_use_partition) value = {};
  if (value.mode == QueueMode::kAbsolute) {
    state_amounts(value.amounts, row);
  } else if (value.share < 100) {
    std::ranges::fill(row, Quota::of(to_percentage(value.share)));
  }
}

/// Returns the amounts that the engine will make of them.
QueueTable<Amount> state_maxima(const Tree& tree, const Lending& lending, bool as_amounts,
                                StatedQuotas& quotas) {
  const Scheduler& scheduler = tree.scheduler;
  QueueTable<Amount> resolved(scheduler);
  std::ranges::copy(scheduler.capacity, resolved[0].begin());
  for (std::size_t queue = 1; queue < scheduler.queues.size(); ++queue) {
    const std::size_t parent = scheduler.queues[queue].parent;
    const Amounts& reported = scheduler.queues[queue].max;
    const Amounts& promised = tree.promised_max(queue);
    const auto raised = lending.raised_maxima.find(queue);
    const Amounts& in_force = raised != lending.raised_maxima.end() ? raised->second : reported;
    // Below a max in force, percentages follow by themselves, unless lending has raised one.
    const bool is_replaced = tree.baseline.max_capacities.contains(queue);
    const bool follows = !as_amounts && !is_replaced && lending.raised_maxima.empty();
    // One that was rewritten to keep its promised amount must not follow its parent's down.
    const bool is_kept =
        !as_amounts && is_replaced && tree.promised_max(parent) != scheduler.queues[parent].max;
    if (is_kept || (promised != reported && !follows)) state_amounts(in_force, quotas.applied_max[queue]);
    if (!as_amounts) state_configured_max(tree, queue, quotas.max[queue]);
    for (std::size_t resource = 0; resource < promised.size(); ++resource) {
      Quota& max = quotas.max[queue][resource];
      const Amount above = resolved[parent][resource];
      if (in_force[resource] > std::max(reported[resource], promised[resource])) {
        max = Quota::of(in_force[resource]);
      } else if (as_amounts) {
        max = Quota::of(promised[resource]);
      } else {
        max = fitting_max(max, promised[resource], quotas.max[parent][resource], above,
                          scheduler.capacity[resource]);
      }
      resolved[queue][resource] = resolve_max(max, above);
    }
  }
  return resolved;
}

}  // namespace

StatedQuotas::StatedQuotas(const Tree& tree, const Lending& lending, bool as_amounts)
    : guaranteed(tree.scheduler),
      max(tree.scheduler),
      min(tree.scheduler),
      applied(tree.scheduler),
      applied_max(tree.scheduler) {
  const QueueTable<Amount> maxima = state_maxima(tree, lending, as_amounts, *this);
  if (!as_amounts) state_guarantee_forms(tree, maxima, *this);
  for (std::size_t position = 1; position < tree.scheduler.queues.size(); ++position) {
    const SchedulerQueue& queue = tree.scheduler.queues[position];
    if (as_amounts) state_amounts(tree.promised(position), guaranteed[position]);
    if (queue.guaranteed != tree.promised(position)) state_amounts(queue.guaranteed, applied[position]);
    if (tree.scheduler.kind != SchedulerKind::kFair) continue;
    std::ranges::transform(queue.configured.min, min[position].begin(),
                           [](Amount amount) { return amount > 0 ? Quota::of(amount) : Quota(); });
  }
}

}  // namespace fedq::yarn
