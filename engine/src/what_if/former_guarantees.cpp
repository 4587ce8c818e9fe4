#include "fedq/engine/what_if.h"
#include "fedq/model/enforced.h"
#include "fedq/model/federation_builder.h"
#include "fedq/model/partitions.h"
#include "fedq/model/unroutable_sums.h"

#include "quota/capacities.h"

namespace fedq {
namespace {

/// As a result shows them, by queue.
std::vector<Amount> global_guarantees(const Federation& federation, const detail::Hierarchy& whole,
                                      ResourceId resource) {
  return detail::with_arithmetic(
      federation.capacity(resource), whole.size(), [&]<typename N>(N /*arithmetic*/) {
        const detail::Capacities<N> capacities = detail::resolve_capacities<N>(federation, resource);
        return detail::rounded_guarantees<N>(whole, capacities.guarantee, capacities.max);
      });
}

Federation with_guarantees_of(const Federation& after, const Federation* before) {
  if (before == nullptr || after.unroutable_work().size() <= before->unroutable_work().size()) return after;
  std::vector<UnroutableWork> all = after.unroutable_work();
  const Federation enforced = as_enforced(*before);
  const detail::Hierarchy whole(before->tree());
  for (const ResourceId resource : before->resources()) {
    const std::vector<Amount> guarantees = global_guarantees(enforced, whole, resource);
    for (UnroutableWork& work : std::span(all).subspan(before->unroutable_work().size())) {
      const std::optional<QueueId> leaf = find_former_queue(*before, work.queue);
      if (leaf && guarantees[index(*leaf)] > 0)
        work.guaranteed[before->name(resource)] = guarantees[index(*leaf)];
    }
  }
  FederationBuilder builder(after);
  builder.unroutable_work(std::move(all));
  return std::move(builder).build();
}

}  // namespace

Federation with_former_guarantees(const Federation& after, const Federation& before) {
  std::vector<Federation> others = after.partitions();
  for (Federation& other : others)
    other = with_guarantees_of(other, find_partition(before, other.partition()));
  return with_partitions(with_guarantees_of(after, find_partition(before, after.partition())),
                         std::move(others));
}

}  // namespace fedq
