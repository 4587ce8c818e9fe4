#include <fmt/core.h>

#include "fedq/documents/metrics.h"
#include "fedq/io/quantity.h"

#include "metrics/partition_series.h"
#include "partitions/presence.h"
#include "partitions/unlabelled_work.h"
#include "text.h"

namespace fedq::documents {
namespace {

/// A partition, and which of its queues have series.
struct MeteredPartition {
  Solution solution;
  PartitionSeries series;
  std::vector<bool> is_listed;
};
using MeteredPartitions = std::vector<MeteredPartition>;

MetricFamily family_of(const PartitionSeries& series, std::string_view scope, Quantity quantity) {
  constexpr std::array kMeanings{"The global guarantee", "The global max",      "What is running",
                                 "What is waiting",      "The fair allocation", "What runs beyond the ideal"};
  return series.family(
      fmt::format("{}_{}", scope, to_string(quantity)),
      fmt::format("{}, in the resource's own unit.", kMeanings.at(static_cast<std::size_t>(quantity))));
}

template <typename AmountOf>
void add_queues(const MeteredPartition& partition, const AmountOf& amount, MetricFamily& family) {
  const Federation& federation = partition.solution.federation();
  for (const QueueId queue : federation.queues()) {
    if (!partition.is_listed[index(queue)]) continue;
    const std::string path = federation.path(queue);
    const std::string leaf = federation.tree().is_leaf(queue) ? "true" : "false";
    for (const ResourceId resource : federation.resources()) {
      family.add(
          partition.series.labels({{"queue", path}, {"resource", federation.name(resource)}, {"leaf", leaf}}),
          amount(queue, resource));
    }
  }
}

void write_queues(const MeteredPartitions& partitions, Quantity quantity, std::ostream& out) {
  MetricFamily family = family_of(partitions.front().series, "queue", quantity);
  for (const MeteredPartition& partition : partitions) {
    const auto amount = [&](QueueId queue, ResourceId resource) {
      return amount_of(partition.solution, quantity, queue, resource);
    };
    add_queues(partition, amount, family);
  }
  family.write(out);
}

void write_unlabelled_work(const MeteredPartitions& partitions, std::ostream& out) {
  MetricFamily family = partitions.front().series.family(
      "queue_unlabelled", "The part of what is running that is unlabelled work on a shareable label.");
  for (const MeteredPartition& partition : partitions) {
    const UnlabelledWork work(partition.solution.federation());
    if (!work.is_possible()) continue;
    add_queues(
        partition, [&](QueueId queue, ResourceId resource) { return work.of(queue, resource); }, family);
  }
  family.write(out);
}

Amount amount_in_cell(const Solution& solution, Quantity quantity, Cell cell, ResourceId resource) {
  const Federation& federation = solution.federation();
  if (quantity == Quantity::kUsed) return federation.used(cell.queue, cell.sub_cluster, resource);
  if (quantity == Quantity::kPending) return federation.pending(cell.queue, cell.sub_cluster, resource);
  return amount_of(solution, quantity, cell.queue, cell.sub_cluster, resource);
}

void add_cells(const MeteredPartition& partition, Quantity quantity, MetricFamily& family) {
  const Federation& federation = partition.solution.federation();
  for (const QueueId queue : federation.queues()) {
    if (!partition.is_listed[index(queue)]) continue;
    const std::string path = federation.path(queue);
    for (const SubClusterId sub_cluster : federation.sub_clusters()) {
      if (!federation.exists(queue, sub_cluster)) continue;
      for (const ResourceId resource : federation.resources()) {
        family.add(partition.series.labels({{"queue", path},
                                            {"sub_cluster", federation.name(sub_cluster)},
                                            {"resource", federation.name(resource)}}),
                   amount_in_cell(partition.solution, quantity, {queue, sub_cluster}, resource));
      }
    }
  }
}

void write_cells(const MeteredPartitions& partitions, Quantity quantity, std::ostream& out) {
  MetricFamily family = family_of(partitions.front().series, "cell", quantity);
  for (const MeteredPartition& partition : partitions) add_cells(partition, quantity, family);
  family.write(out);
}

void write_capacities(const MeteredPartitions& partitions, std::ostream& out) {
  MetricFamily family = partitions.front().series.family(
      "sub_cluster_capacity", "All that the sub-cluster has, in the resource's own unit.");
  for (const MeteredPartition& partition : partitions) {
    const Federation& federation = partition.solution.federation();
    for (const SubClusterId sub_cluster : federation.sub_clusters()) {
      for (const ResourceId resource : federation.resources()) {
        family.add(partition.series.labels({{"sub_cluster", federation.name(sub_cluster)},
                                            {"resource", federation.name(resource)}}),
                   federation.capacity(sub_cluster, resource));
      }
    }
  }
  family.write(out);
}

/// Precondition: the partitions share their metrics' names.
void write_amount_metrics(const MeteredPartitions& partitions, bool with_cells, std::ostream& out) {
  if (partitions.empty()) return;
  write_capacities(partitions, out);
  for (const Quantity quantity : kQuantities) write_queues(partitions, quantity, out);
  write_unlabelled_work(partitions, out);
  if (!with_cells) return;
  for (const Quantity quantity : {Quantity::kUsed, Quantity::kPending, Quantity::kIdeal, Quantity::kPreempt})
    write_cells(partitions, quantity, out);
}

}  // namespace

std::string solution_metrics(const Solution& solution, bool with_cells) {
  const MeteredPartition top{solution, {}, std::vector<bool>(solution.federation().queues().size(), true)};
  MeteredPartitions others;
  others.reserve(solution.partitions().size());
  for (const Solution& other : solution.partitions())
    others.push_back({other, {other.federation().partition()}, present_queues(other)});
  return written([&](std::ostream& out) {
    write_amount_metrics({top}, with_cells, out);
    write_amount_metrics(others, with_cells, out);
  });
}

}  // namespace fedq::documents
