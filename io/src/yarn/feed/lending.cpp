#include "yarn/feed/lending.h"

#include <algorithm>
#include <string_view>
#include <vector>

namespace fedq::yarn {
namespace {

bool runs_no_labelled_work(const SchedulerQueue& queue) { return queue.max[kMemory] == 0; }

/// A row for each queue: what it and those below it use, up to the capacity.
Amounts used_below(const Scheduler& scheduler, const LeafLoad& load, bool with_unlabelled) {
  const std::size_t width = scheduler.resources.size();
  Amounts sums(scheduler.queues.size() * width);
  const auto add = [&](std::size_t queue, std::size_t resource, Amount amount) {
    Amount& sum = sums[queue * width + resource];
    sum += std::min(amount, scheduler.capacity[resource] - sum);
  };
  for (std::size_t queue = scheduler.queues.size(); queue-- > 1;) {
    if (!with_unlabelled && runs_no_labelled_work(scheduler.queues[queue])) continue;
    for (std::size_t resource = 0; resource < width; ++resource) {
      add(queue, resource, load.used(queue)[resource]);
      add(scheduler.queues[queue].parent, resource, sums[queue * width + resource]);
    }
  }
  return sums;
}

/// By queue: whether labelled work waits below it, and no max from there up is filled by labelled work.
std::vector<bool> could_start_work(const Scheduler& scheduler, const LeafLoad& load,
                                   const Amounts& labelled) {
  const std::size_t size = scheduler.queues.size();
  std::vector<bool> has_room(size, true);
  for (std::size_t queue = 1; queue < size; ++queue) {
    has_room[queue] =
        has_room[scheduler.queues[queue].parent] &&
        labelled[queue * scheduler.resources.size() + kMemory] < scheduler.queues[queue].max[kMemory];
  }
  std::vector<bool> could(size);
  for (std::size_t queue = size; queue-- > 1;) {
    if (could[queue] || (has_room[queue] && load.pending(queue)[kMemory] > 0)) {
      could[queue] = true;
      could[scheduler.queues[queue].parent] = true;
    }
  }
  return could;
}

bool is_seen_to_lend(const Scheduler& scheduler, const LeafLoad& load) {
  for (std::size_t queue = 1; queue < scheduler.queues.size() && scheduler.capacity[kMemory] > 0; ++queue) {
    if (load.used(queue)[kMemory] > 0 && runs_no_labelled_work(scheduler.queues[queue])) return true;
  }
  return false;
}

/// A cell inherits its parent's default label, so one that has none says so below one that has.
void note_default_labels(const Scheduler& scheduler, std::span<CellSettings> cells) {
  std::vector<std::string_view> inherited(cells.size());
  for (std::size_t position = 1; position < cells.size(); ++position) {
    const SchedulerQueue& queue = scheduler.queues[position];
    inherited[position] = inherited[queue.parent];
    const bool takes_applications = !queue.has_children || queue.auto_create;
    if (!takes_applications || (queue.default_label.empty() && inherited[position].empty())) continue;
    cells[position].default_label = queue.default_label;
    inherited[position] = queue.default_label;
  }
}

}  // namespace

Lending find_lending(const Scheduler& scheduler, const LeafLoad& load, bool was_shareable) {
  if (scheduler.is_shareable == false) return {};
  Lending lending{scheduler.is_shareable == true || was_shareable || is_seen_to_lend(scheduler, load)};
  const Amounts used = used_below(scheduler, load, /*with_unlabelled=*/true);
  const Amounts labelled = used_below(scheduler, load, /*with_unlabelled=*/false);
  const std::vector<bool> could_start = could_start_work(scheduler, load, labelled);
  const std::size_t width = scheduler.resources.size();
  for (std::size_t position = 1; position < scheduler.queues.size(); ++position) {
    const SchedulerQueue& queue = scheduler.queues[position];
    const std::span held =
        std::span(could_start[position] ? labelled : used).subspan(position * width, width);
    if (runs_no_labelled_work(queue) || std::ranges::equal(held, queue.max, std::less_equal())) continue;
    Amounts& raised = lending.raised_maxima[position] = queue.max;
    for (std::size_t resource = 0; resource < width; ++resource)
      raised[resource] = std::max(raised[resource], held[resource]);
  }
  return lending;
}

void note_labels(const Scheduler& scheduler, const Lending& lending, std::span<CellSettings> cells) {
  if (scheduler.partition.empty() && !scheduler.partitions.empty()) note_default_labels(scheduler, cells);
  // Without nodes every max is 0, whoever may use the label.
  if (!lending.is_shareable || scheduler.capacity[kMemory] == 0) return;
  for (std::size_t position = 1; position < cells.size(); ++position)
    cells[position].unlabelled = runs_no_labelled_work(scheduler.queues[position]);
}

}  // namespace fedq::yarn
