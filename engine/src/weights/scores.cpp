#include "weights/scores.h"

#include <algorithm>
#include <limits>

#include "weights/admission.h"
#include "weights/prospects.h"

namespace fedq::detail {
namespace {

/// A row per queue and a column per resource: the proportions in which its next application is taken to ask.
/// A resource that does not hold it up has 0. That depends on how a sub-cluster schedules.
CellMatrix<double> typical_requests(const Federation& federation, const Admission& admission,
                                    SchedulesBy schedules_by) {
  const int resources = federation.resources().size();
  Eigen::Array<double, 1, Eigen::Dynamic> capacity(resources);
  CellMatrix<double> requests(federation.queues().size(), resources);
  for (const ResourceId resource : federation.resources()) {
    const Load& load = federation.load(resource);
    capacity(index(resource)) = static_cast<double>(federation.capacity(resource));
    requests.col(index(resource)) = (load.used + load.pending).rowwise().sum().cast<double>();
  }
  // The root's row stands for unknown queues, whose requests need not be like those of the known ones.
  requests.row(0) = 0;

  const std::optional<ResourceId> memory = federation.find_resource(kMemoryResource);
  // Memory stands in for the other resources there, so that its scores compare with those elsewhere.
  const ResourceSet stand_in = memory && schedules_by == SchedulesBy::kMemory ? only(*memory) : 0;
  const bool memory_alone = stand_in != 0 || (memory && federation.fairness() == Fairness::kMemory);
  const ResourceSet standard = standard_resources(federation);
  for (const QueueId queue : federation.queues()) {
    auto request = requests.row(index(queue));
    if (queue != kRoot && !federation.tree().is_leaf(queue)) continue;
    const ResourceSet needed = admission.needs(queue);
    const ResourceSet stated = stated_needs(federation, queue);
    // Incidental use holds up few of its applications. Needs that are inferred include all other use.
    const ResourceSet counted =
        needed | standard | (federation.needs(queue) ? resources_in_use(federation, queue) : 0);
    for (const ResourceId resource : federation.resources()) {
      if ((counted & only(resource)) == 0) request(index(resource)) = 0;
    }
    const double share = (request / capacity.max(1)).maxCoeff();
    const ResourceSet assumed = needed | stand_in | (share == 0 ? admission.common() : 0);
    for (const ResourceId resource : federation.resources()) {
      double& amount = request(index(resource));
      if (amount == 0 && (assumed & only(resource)) != 0) {
        amount = capacity(index(resource)) * (share == 0 ? 1 : share);
      }
      if (memory_alone && resource != memory && (stated & only(resource)) == 0) amount = 0;
    }
  }
  return requests;
}

/// The score of a cell that no resource holds up.
constexpr double kNoScore = std::numeric_limits<double>::infinity();

/// How many typical requests each cell can expect soon, by its scarcest resource.
std::vector<double> requests_that_fit(const Federation& federation, const Admission& admission,
                                      const CellMatrix<double>& requests,
                                      std::vector<Capacities<Narrow>> capacities) {
  std::vector<int> by_memory;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    if (federation.details(sub_cluster).schedules_by == SchedulesBy::kMemory)
      by_memory.push_back(index(sub_cluster));
  }
  const CellMatrix<double> memory_requests =
      by_memory.empty() ? requests : typical_requests(federation, admission, SchedulesBy::kMemory);

  const Eigen::Index sub_clusters = federation.sub_clusters().size();
  std::vector<double> result(requests.rows() * sub_clusters, kNoScore);
  Eigen::Map<CellMatrix<double>> least(result.data(), requests.rows(), sub_clusters);
  CellMatrix<double> least_by_memory =
      CellMatrix<double>::Constant(requests.rows(), std::ssize(by_memory), kNoScore);
  for (const ResourceId resource : federation.resources()) {
    const int column = index(resource);
    if ((requests.col(column) + memory_requests.col(column) == 0).all()) continue;
    const CellMatrix<double> expected =
        prospects(federation, resource, admission.rules(), std::move(capacities[column]));
    for (Eigen::Index row = 0; row < requests.rows(); ++row) {
      if (const double request = requests(row, column); request > 0)
        least.row(row) = least.row(row).min(expected.row(row) / request);
      if (const double request = memory_requests(row, column); request > 0 && !by_memory.empty())
        least_by_memory.row(row) = least_by_memory.row(row).min(expected(row, by_memory) / request);
    }
  }
  least(Eigen::all, by_memory) = least_by_memory;
  return result;
}

}  // namespace

Scores score_cells(const Federation& federation) {
  auto capacities = resolve_all_capacities(federation);
  const Admission admission(federation, capacities);
  Scores scores{.requests = typical_requests(federation, admission, SchedulesBy::kAll)};
  scores.cells = requests_that_fit(federation, admission, scores.requests, std::move(capacities));
  auto score = scores.cells.begin();
  for (const QueueId queue : federation.queues()) {
    const bool is_routed = queue == kRoot || admission.takes_applications(queue);
    scores.takes_applications.push_back(is_routed);
    for (const SubClusterId sub_cluster : federation.sub_clusters()) {
      if (*score == kNoScore) *score = 0;
      if (!is_routed || admission.obstacle(queue, sub_cluster)) *score = kShut;
      ++score;
    }
  }
  return scores;
}

}  // namespace fedq::detail
