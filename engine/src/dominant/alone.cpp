#include "dominant/alone.h"

#include <algorithm>

#include "numeric/parallel.h"

namespace fedq::detail {
namespace {

template <typename Entry>
std::vector<Entry> column_of(const CellMatrix<Entry>& matrix, int column) {
  return {matrix.col(column).begin(), matrix.col(column).end()};
}

/// Alone, a leaf's final totals are its isolated cells. All that fits in them fits together, so no round
/// before Borrow can decide anything, and their totals are left at 0.
ResourceInput input_alone(const ResourceInput& wide, int column, std::vector<std::int32_t> priority) {
  const std::vector<double> none(wide.local_max.rows());
  return {.local_max = wide.local_max.col(column),
          .isolated = wide.isolated.col(column),
          .ceiling = column_of(wide.local_ceiling, column),
          .priority = std::move(priority),
          .guarantee = column_of(wide.local_guarantee, column),
          .kept = none,
          .owed = none,
          .total = column_of(wide.isolated, column)};
}

DominantDivision divide_one(const DominantProblem& wide, int column) {
  const Federation& federation = wide.federation;
  const SubClusterId sub_cluster = wide.sub_clusters[column];
  std::vector<std::int32_t> priority;
  for (const QueueId queue : federation.queues())
    priority.push_back(federation.settings(queue, sub_cluster).priority);
  std::vector<ResourceInput> resources;
  std::vector<Load> loads;
  for (int r = 0; r < wide.resource_count(); ++r) {
    resources.push_back(input_alone(wide.resources[r], column, priority));
    loads.push_back({wide.loads[r]->used.col(column), wide.loads[r]->pending.col(column)});
  }
  DominantProblem problem{federation, wide.whole, {sub_cluster}, resources, {}, /*is_global=*/false};
  if (federation.details(sub_cluster).ranks_by == SchedulesBy::kMemory)
    problem.ranked_by = federation.find_resource(kMemoryResource);
  for (const Load& load : loads) problem.loads.push_back(&load);
  return divide_dominant(problem, /*keep_running=*/false, nullptr, nullptr);
}

}  // namespace

DominantDivision divide_dominant_alone(const DominantProblem& federation_wide) {
  const auto columns = static_cast<int>(federation_wide.sub_clusters.size());
  const int queues = federation_wide.whole.size();
  std::vector<DominantDivision> parts(columns);
  for_each_index(columns, [&](int column) { parts[column] = divide_one(federation_wide, column); });
  DominantDivision result{
      std::vector<AmountMatrix>(federation_wide.resource_count(), AmountMatrix(queues, columns)),
      std::vector<double>(queues)};
  for (int column = 0; column < columns; ++column) {
    for (int r = 0; r < federation_wide.resource_count(); ++r)
      result.ideal_cells[r].col(column) = parts[column].ideal_cells[r];
    result.odd_bundles.insert(result.odd_bundles.end(), parts[column].odd_bundles.begin(),
                              parts[column].odd_bundles.end());
    std::ranges::transform(result.shares, parts[column].shares, result.shares.begin(), std::plus());
  }
  return result;
}

}  // namespace fedq::detail
