#include "solution.h"

#include <fmt/core.h>

#include "fedq/engine/weights.h"

#include "names.h"
#include "status.h"

namespace fedq::c {

const std::vector<const char*>& Solved::list(fedq_list list) const {
  const std::lock_guard lock(lists_mutex_);
  if (lists_[FEDQ_QUEUES].empty()) {
    const Federation& known = federation();
    std::vector<std::string> paths;
    decltype(lists_) lists;
    for (const QueueId queue : known.queues()) paths.push_back(known.path(queue));
    for (const std::string& path : paths) lists[FEDQ_QUEUES].push_back(path.c_str());
    for (const SubClusterId sub_cluster : known.sub_clusters())
      lists[FEDQ_SUB_CLUSTERS].push_back(known.name(sub_cluster).c_str());
    for (const ResourceId resource : known.resources())
      lists[FEDQ_RESOURCES].push_back(known.name(resource).c_str());
    for (const std::string& warning : solution_.warnings()) lists[FEDQ_WARNINGS].push_back(warning.c_str());
    lists[FEDQ_PARTITIONS].push_back(known.partition().c_str());
    for (const Federation& other : known.partitions())
      lists[FEDQ_PARTITIONS].push_back(other.partition().c_str());
    paths_ = std::move(paths);
    lists_ = std::move(lists);
  }
  return lists_[list];
}

namespace {

/// The row of weights for a path.
QueueId routed_as(const Federation& federation, const char* path) {
  const QueueId queue = leaf_named(federation, path);
  if (queue != kRoot && !federation.tree().is_leaf(queue)) {
    throw InputError(fmt::format("{} is a parent, and takes no applications", printable(path)));
  }
  return queue;
}

}  // namespace
}  // namespace fedq::c

using namespace fedq;
using namespace fedq::c;

void fedq_solution_free(fedq_solution* solution) { delete solution; }

fedq_status fedq_solution_partition(const fedq_solution* solution, const char* label,
                                    fedq_solution** partition) {
  const auto work = [&] {
    const Solved& whole = *solution->solved;
    partition_named(whole.federation(), label);
    *partition = new fedq_solution{std::make_shared<const Solved>(only_partition(whole.solution(), label),
                                                                  only_partition(whole.weights(), label))};
  };
  return guarded(work, solution, label, partition);
}

fedq_status fedq_solution_list(const fedq_solution* solution, int list, const char* const** entries,
                               size_t* count) {
  const auto work = [&] {
    if (list < FEDQ_QUEUES || list > FEDQ_PARTITIONS)
      throw InputError(fmt::format("{} is not a fedq_list", list));
    const std::vector<const char*>& listed = solution->solved->list(static_cast<fedq_list>(list));
    *entries = listed.data();
    *count = listed.size();
  };
  return guarded(work, solution, entries, count);
}

fedq_status fedq_solution_amounts(const fedq_solution* solution, const char* queue, const char* resource,
                                  fedq_amounts* amounts) {
  const auto work = [&] {
    const Solution& solved = solution->solved->solution();
    const QueueId q = queue_named(solved.federation(), queue);
    const ResourceId r = resource_named(solved.federation(), resource);
    *amounts = {solved.guaranteed(q, r), solved.max(q, r),   solved.used(q, r),
                solved.pending(q, r),    solved.ideal(q, r), solved.preempt(q, r)};
  };
  return guarded(work, solution, queue, resource, amounts);
}

fedq_status fedq_solution_cell(const fedq_solution* solution, const char* queue, const char* sub_cluster,
                               const char* resource, fedq_cell* cell) {
  const auto work = [&] {
    const Solution& solved = solution->solved->solution();
    const Federation& federation = solved.federation();
    const QueueId q = queue_named(federation, queue);
    const SubClusterId s = sub_cluster_named(federation, sub_cluster);
    const ResourceId r = resource_named(federation, resource);
    *cell = {federation.used(q, s, r), federation.pending(q, s, r), solved.ideal(q, s, r),
             solved.preempt(q, s, r)};
  };
  return guarded(work, solution, queue, sub_cluster, resource, cell);
}

fedq_status fedq_solution_weight(const fedq_solution* solution, const char* queue, const char* sub_cluster,
                                 double* weight) {
  const auto work = [&] {
    const Federation& federation = solution->solved->federation();
    const QueueId leaf = routed_as(federation, queue);
    *weight = solution->solved->weights().of(leaf, sub_cluster_named(federation, sub_cluster));
  };
  return guarded(work, solution, queue, sub_cluster, weight);
}

fedq_status fedq_solution_pick(const fedq_solution* solution, const char* queue, double draw,
                               const char** sub_cluster) {
  const auto work = [&] {
    if (!(draw >= 0 && draw < 1)) throw InputError(fmt::format("the draw is {}; it must be in [0, 1)", draw));
    const Federation& federation = solution->solved->federation();
    const QueueId leaf = routed_as(federation, queue);
    const std::optional<SubClusterId> picked = solution->solved->weights().pick(leaf, draw);
    if (!picked) return fail(FEDQ_NOWHERE_TO_GO, why_unroutable(federation, leaf));
    *sub_cluster = federation.name(*picked).c_str();
    return FEDQ_OK;
  };
  return guarded(work, solution, queue, sub_cluster);
}
