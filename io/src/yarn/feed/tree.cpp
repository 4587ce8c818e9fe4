#include "yarn/feed/tree.h"

#include <utility>

namespace fedq::yarn {

Baseline find_baseline(const Scheduler& scheduler, const Properties& properties, const Records& records) {
  Partition partition(scheduler, properties, records, scheduler.partition);
  Baseline baseline{std::move(partition.baseline), std::move(partition.max_baseline)};
  for (std::size_t queue = 1; queue < scheduler.queues.size(); ++queue) {
    if (partition.promised[queue] != partition.values[queue])
      baseline.capacities[queue] = partition.promised[queue];
    if (partition.promised_max[queue] != partition.max_values[queue])
      baseline.max_capacities[queue] = partition.promised_max[queue];
  }
  return baseline;
}

void lift_maxima_without_vcores(Tree& tree) {
  const auto lift = [](Amounts& max, const Amounts& parents) {
    if (max[kMemory] > 0 && max[kVcores] == 0) max[kVcores] = parents[kVcores];
  };
  std::vector<SchedulerQueue>& queues = tree.scheduler.queues;
  std::vector<Amounts>& promised = tree.baseline.maxima;
  for (std::size_t queue = 1; queue < queues.size(); ++queue) {
    lift(queues[queue].max, queues[queues[queue].parent].max);
    if (!promised.empty()) lift(promised[queue], promised[queues[queue].parent]);
  }
}

}  // namespace fedq::yarn
