#include <bit>

#include <fmt/format.h>

#include "fedq/engine/weights.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "weights/causes.h"

namespace fedq {
namespace detail {

std::string cause_of(const Federation& federation, const Admission& admission, QueueId leaf,
                     SubClusterId sub_cluster) {
  const std::optional<Obstacle> obstacle = admission.obstacle(leaf, sub_cluster);
  if (!obstacle) return "";
  if (obstacle == Obstacle::kDown) return "no capacity";
  if (obstacle == Obstacle::kDraining) return "draining";
  if (obstacle == Obstacle::kNotAllowed) return "not allowed";
  if (obstacle == Obstacle::kNoQueue) return std::string(kNoLeafCause);
  if (obstacle == Obstacle::kClosed) return "accepts no application";
  if (obstacle == Obstacle::kMaxOfZero) return std::string(kZeroMaxCause);
  if (const auto absent = admission.absent_need(leaf, sub_cluster)) return "no " + printable(*absent);
  return "no " +
         printable(federation.name(ResourceId{std::countr_zero(admission.missing(leaf, sub_cluster))}));
}

std::string cause_elsewhere(const Federation& federation, const DefaultLabels& labels, QueueId leaf,
                            SubClusterId sub_cluster) {
  if (federation.is_closed(leaf, sub_cluster)) return "accepts no application";
  const auto place = labels.place(leaf, sub_cluster);
  if (place && place->is_new_child && !federation.allows(leaf, sub_cluster)) return "not allowed";
  std::string cause = "no capacity";
  if (place && !place->is_new_child) {
    cause = cause_of(labels.federation(place->partition), labels.admission(place->partition), place->queue,
                     place->sub_cluster);
  } else if (place) {
    cause = "it cannot be created";
  }
  return cause.empty() ? cause
                       : fmt::format("{} in {}", cause,
                                     describe_partition(federation.default_label(leaf, sub_cluster)));
}

std::string list_causes(const SubClustersByCause& causes) {
  std::vector<std::string> clauses;
  clauses.reserve(causes.size());
  for (const auto& [cause, sub_clusters] : causes)
    clauses.push_back(fmt::format("{} ({})", cause, fmt::join(sub_clusters, ", ")));
  return fmt::format("{}", fmt::join(clauses, "; "));
}

}  // namespace detail

std::string why_unroutable(const Federation& federation, QueueId leaf) {
  const detail::Admission admission(federation);
  const detail::DefaultLabels labels(federation);
  detail::SubClustersByCause sub_clusters_by_cause;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    const std::string cause = labels.runs_elsewhere(leaf, sub_cluster)
                                  ? cause_elsewhere(federation, labels, leaf, sub_cluster)
                                  : cause_of(federation, admission, leaf, sub_cluster);
    if (!cause.empty()) sub_clusters_by_cause[cause].push_back(printable(federation.name(sub_cluster)));
  }
  return fmt::format("{} has nowhere to go: {}", printable(federation.path(leaf)),
                     detail::list_causes(sub_clusters_by_cause));
}

}  // namespace fedq
