#include "fedq/engine/weights.h"

#include <algorithm>

#include "fedq/model/partitions.h"

#include "weights/default_labels.h"
#include "weights/scores.h"
#include "weights/shares.h"

namespace fedq {
namespace {

using detail::DefaultLabels;
using detail::Scores;

std::span<double> row_of(std::vector<double>& rows, const Federation& federation, QueueId queue) {
  const auto width = static_cast<std::size_t>(federation.sub_clusters().size());
  return {rows.data() + index(queue) * width, width};
}

Weights weights_from(const Federation& federation, Scores scores, std::vector<Weights> partitions = {}) {
  std::vector<QueueId> unroutable;
  std::vector<std::size_t> open;
  for (const QueueId queue : federation.queues()) {
    const std::span<double> row = row_of(scores.cells, federation, queue);
    open.clear();
    for (std::size_t sub_cluster = 0; sub_cluster < row.size(); ++sub_cluster) {
      if (row[sub_cluster] == detail::kShut) {
        row[sub_cluster] = 0;
      } else {
        open.push_back(sub_cluster);
      }
    }
    if (open.empty() && queue != kRoot && scores.takes_applications[index(queue)])
      unroutable.push_back(queue);
    const double even = detail::normalise(row) ? detail::kEvenPart : 1;
    for (const std::size_t sub_cluster : open)
      row[sub_cluster] = (1 - even) * row[sub_cluster] + even / static_cast<double>(open.size());
  }
  return {federation, std::move(scores.cells), std::move(unroutable), std::move(partitions)};
}

/// Each partition counts in requests of its own size. Scores compare across partitions once each is
/// multiplied by its request's largest part of the whole fleet, which this gives by queue.
Eigen::ArrayXd request_sizes(const Federation& whole, const Federation& partition, const Scores& scores) {
  Eigen::Array<double, 1, Eigen::Dynamic> fleet(partition.resources().size());
  for (const ResourceId resource : partition.resources()) {
    const auto capacity_of = [&](const Federation& part) {
      const std::optional<ResourceId> same = part.find_resource(partition.name(resource));
      return same ? static_cast<double>(part.capacity(*same)) : 0;
    };
    fleet(index(resource)) = capacity_of(whole);
    for (const Federation& other : whole.partitions()) fleet(index(resource)) += capacity_of(other);
  }
  return (scores.requests.rowwise() / fleet.max(1)).rowwise().maxCoeff();
}

/// Puts each cell's score from its default label's partition in place of the top level's. Returns whether
/// there was any.
bool follow_default_labels(const Federation& federation, const DefaultLabels& labels,
                           std::vector<Scores>& others, Scores& top) {
  if (!labels.any()) return false;
  const Eigen::ArrayXd own_sizes = request_sizes(federation, federation, top);
  std::vector<Eigen::ArrayXd> sizes;
  for (std::size_t other = 0; other < others.size(); ++other)
    sizes.push_back(request_sizes(federation, labels.federation(other), others[other]));
  bool has_any = false;
  for (const QueueId queue : federation.queues()) {
    if (!top.takes_applications[index(queue)]) continue;
    const std::span<double> row = row_of(top.cells, federation, queue);
    for (const SubClusterId sub_cluster : federation.sub_clusters()) {
      const std::optional<DefaultLabels::Place> place = labels.place(queue, sub_cluster);
      if (!place) continue;
      has_any = true;
      double& score = row[index(sub_cluster)];
      score = detail::kShut;
      if (!place->queue || !place->sub_cluster) continue;
      score = row_of(others[place->partition].cells, labels.federation(place->partition),
                     *place->queue)[index(*place->sub_cluster)];
      const double own_size = own_sizes(index(queue));
      if (score != detail::kShut && own_size > 0)
        score *= sizes[place->partition](index(*place->queue)) / own_size;
    }
  }
  return has_any;
}

}  // namespace

Weights router_weights(const Federation& federation) {
  const DefaultLabels labels(federation);
  std::vector<Scores> others;
  for (std::size_t other = 0; other < federation.partitions().size(); ++other)
    others.push_back(detail::score_cells(labels.federation(other)));
  Scores top = detail::score_cells(federation);

  std::vector<Weights> partitions;
  if (Scores own = labels.any() ? top : Scores(); follow_default_labels(federation, labels, others, top))
    partitions.push_back(weights_from(only_partition(federation, federation.partition()), std::move(own)));
  for (std::size_t other = 0; other < others.size(); ++other)
    partitions.push_back(weights_from(labels.federation(other), std::move(others[other])));
  return weights_from(federation, std::move(top), std::move(partitions));
}

Weights weights_of_new_children(const Weights& weights) {
  const Federation& federation = weights.federation();
  const detail::Admission admission(federation);
  const DefaultLabels labels(federation);
  const auto weight_of = [&](QueueId parent, SubClusterId sub_cluster) -> double {
    const std::optional<DefaultLabels::Place> place = labels.place(parent, sub_cluster);
    if (!place) return admission.admits_new_child(parent, sub_cluster) ? weights.of(kRoot, sub_cluster) : 0;
    if (!place->queue || !place->sub_cluster ||
        !labels.admission(place->partition).admits_new_child(*place->queue, *place->sub_cluster))
      return 0;
    return only_partition(weights, labels.federation(place->partition).partition())
        .of(kRoot, *place->sub_cluster);
  };
  std::vector<double> rows(static_cast<std::size_t>(federation.sub_clusters().size()) *
                           federation.queues().size());
  for (const QueueId queue : federation.queues()) {
    if (!federation.creates_children(queue)) continue;
    const std::span<double> row = row_of(rows, federation, queue);
    for (const SubClusterId sub_cluster : federation.sub_clusters())
      row[index(sub_cluster)] = weight_of(queue, sub_cluster);
    detail::normalise(row);
  }
  return {federation, std::move(rows)};
}

}  // namespace fedq
