#include "yarn/feed/leaf_load.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/model/messages.h"

namespace fedq::yarn {
namespace {

/// 0 stands for a count that is not known, too.
Amount count_of(std::span<const Amount> bundle, Amount in_bean, Amount in_tree) {
  if (std::ranges::all_of(bundle, [](Amount amount) { return amount == 0; })) return 0;
  return in_bean > 0 ? in_bean : std::clamp<Amount>(in_tree, 0, INT32_MAX);
}

/// The tree may hide a reservation's queue, but then its parent stands as a leaf and has the load.
bool is_lost(const QueueBean& bean, const Scheduler& scheduler) {
  if (bean.get(Gauge::kAllocated, kMemory).value_or(0) <= 0 || scheduler.find(bean.path)) return false;
  const SchedulerQueue* const parent = scheduler.find(bean.path.substr(0, bean.path.rfind('.')));
  return parent != nullptr && (parent->has_children || parent == scheduler.queues.data());
}

}  // namespace

LeafLoad::LeafLoad(const Scheduler& scheduler, const std::optional<QueueBeans>& beans)
    : width_(scheduler.resources.size()),
      used_(scheduler.queues.size() * width_),
      pending_(used_.size()),
      containers_(scheduler.queues.size()) {
  const QueueBeans no_beans;
  const QueueBeans& known = beans ? *beans : no_beans;
  const std::vector<std::size_t> positions = known.positions_of(scheduler.resources);
  const std::vector<const QueueBean*> bean_of = known.by_queue(scheduler);
  CappedWarnings negative("negative gauges");
  CappedWarnings missing("queues without a bean");
  CappedWarnings understated("queues whose pending may be too low");

  for (std::size_t position = 0; position < scheduler.queues.size(); ++position) {
    const SchedulerQueue& queue = scheduler.queues[position];
    if (queue.has_children || !scheduler.has_partition) continue;
    const QueueBean* const bean = bean_of[position];
    bool from_tree = false;
    const auto choose = [&](Gauge gauge, std::size_t resource, Amount in_tree) {
      const std::optional<Amount> in_bean = bean ? bean->get(gauge, positions[resource]) : std::nullopt;
      if (in_bean >= 0) return *in_bean;
      from_tree = true;
      const Amount chosen = std::max<Amount>(in_tree, 0);
      if (in_bean || in_tree < 0) {
        negative.add([&] {
          return fmt::format("{} reports {} {} {}, which is negative; {} is used instead",
                             printable(queue.path), in_bean.value_or(in_tree), to_string(gauge),
                             printable(scheduler.resources[resource].name), chosen);
        });
      }
      return chosen;
    };
    for (std::size_t resource = 0; resource < width_; ++resource) {
      used_[position * width_ + resource] = choose(Gauge::kAllocated, resource, queue.used[resource]);
      pending_[position * width_ + resource] = choose(Gauge::kPending, resource, queue.pending[resource]);
    }
    const Containers in_bean = bean ? bean->activity.containers : Containers();
    containers_[position] = {count_of(used(position), in_bean.used, queue.containers.used),
                             count_of(pending(position), in_bean.pending, queue.containers.pending)};
    if (!from_tree) continue;

    if (bean != nullptr) {
      for (const auto& gauges : bean->gauges) doubted_.insert(doubted_.end(), gauges.begin(), gauges.end());
    } else if (!beans || scheduler.partition.empty()) {
      // A label's bean appears as soon as it has something to count.
      unwatched_ = true;
      if (beans) {
        missing.add([&] {
          return fmt::format("{} has no QueueMetrics bean, so its load comes from REST",
                             printable(queue.path));
        });
      }
    }
    if (!queue.pending_is_exact) {
      understated.add([&] {
        return fmt::format(
            "{} may have more pending than the scheduler's reply shows; only /jmx has all of it",
            printable(queue.path));
      });
    }
  }
  CappedWarnings strays("queues that hold containers but are not in the tree");
  for (const QueueBean& bean : known.of(scheduler.partition)) {
    if (!scheduler.has_partition || !is_lost(bean, scheduler)) continue;
    strays.add([&] {
      return fmt::format(
          "{} holds containers by its bean, but is not in the queue tree, so they are left out",
          printable(bean.path));
    });
  }
  for (const CappedWarnings* const kind : {&negative, &missing, &understated, &strays})
    kind->append_to(warnings_);
}

}  // namespace fedq::yarn
