#include "text/section.h"

#include <algorithm>

#include "fedq/engine/capacity.h"
#include "fedq/model/unroutable_work.h"

namespace fedq::cli {

std::vector<Solution> solutions_by_partition(const Solution& solution) {
  std::vector<Solution> all{solution};
  all.insert(all.end(), solution.partitions().begin(), solution.partitions().end());
  return all;
}

std::vector<QueueId> queues_with_a_part(const Solution& solution, std::vector<QueueId> queues) {
  const Federation& federation = solution.federation();
  std::vector<bool> has_part(federation.queues().size());
  for (const ResourceId resource : federation.resources()) {
    // The solution's max counts the room for unlabelled work, which every queue has on a shareable label.
    const AmountMatrix labelled_max = local_capacity(federation, resource).max;
    for (const QueueId queue : queues) {
      const bool has_max = solution.max(queue, resource) > 0 && labelled_max.row(index(queue)).sum() > 0;
      if (has_max || solution.guaranteed(queue, resource) > 0 || solution.used(queue, resource) > 0 ||
          solution.pending(queue, resource) > 0)
        has_part[index(queue)] = true;
    }
  }
  for (const UnroutableWork& work : federation.unroutable_work()) {
    for (std::string_view path = work.queue; path.find('.') != std::string_view::npos;
         path = path.substr(0, path.rfind('.'))) {
      if (const std::optional<QueueId> queue = federation.find_queue(path)) has_part[index(*queue)] = true;
    }
    has_part[index(kRoot)] = true;
  }
  std::erase_if(queues, [&](QueueId queue) { return !has_part[index(queue)]; });
  return queues;
}

bool has_a_part(const Solution& solution, ResourceId resource) {
  return solution.federation().capacity(resource) > 0 || solution.used(kRoot, resource) > 0 ||
         solution.pending(kRoot, resource) > 0 ||
         std::ranges::any_of(solution.federation().unroutable_work(), [&](const UnroutableWork& work) {
           return work.want.contains(solution.federation().name(resource));
         });
}

}  // namespace fedq::cli
