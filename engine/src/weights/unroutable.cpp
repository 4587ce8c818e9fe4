#include <bit>
#include <map>

#include <fmt/format.h>

#include "fedq/engine/weights.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "weights/default_labels.h"

namespace fedq {
namespace {

/// Empty if nothing keeps the leaf out.
std::string cause_of(const Federation& federation, const detail::Admission& admission, QueueId leaf,
                     SubClusterId sub_cluster) {
  using detail::Obstacle;
  const std::optional<Obstacle> obstacle = admission.obstacle(leaf, sub_cluster);
  if (!obstacle) return "";
  if (obstacle == Obstacle::kDown) return "no capacity";
  if (obstacle == Obstacle::kDraining) return "draining";
  if (obstacle == Obstacle::kNotAllowed) return "not allowed";
  if (obstacle == Obstacle::kNoQueue) return "no such leaf queue";
  if (obstacle == Obstacle::kClosed) return "accepts no application";
  if (obstacle == Obstacle::kMaxOfZero) return "a max of 0";
  if (const auto absent = admission.absent_need(leaf, sub_cluster)) return "no " + printable(*absent);
  return "no " +
         printable(federation.name(ResourceId{std::countr_zero(admission.missing(leaf, sub_cluster))}));
}

std::string cause_elsewhere(const Federation& federation, const detail::DefaultLabels& labels, QueueId leaf,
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

}  // namespace

std::string why_unroutable(const Federation& federation, QueueId leaf) {
  const detail::Admission admission(federation);
  const detail::DefaultLabels labels(federation);
  std::map<std::string, std::vector<std::string>> sub_clusters_by_cause;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    const std::string cause = labels.runs_elsewhere(leaf, sub_cluster)
                                  ? cause_elsewhere(federation, labels, leaf, sub_cluster)
                                  : cause_of(federation, admission, leaf, sub_cluster);
    if (!cause.empty()) sub_clusters_by_cause[cause].push_back(printable(federation.name(sub_cluster)));
  }
  std::vector<std::string> causes;
  causes.reserve(sub_clusters_by_cause.size());
  for (const auto& [cause, sub_clusters] : sub_clusters_by_cause) {
    causes.push_back(fmt::format("{} ({})", cause, fmt::join(sub_clusters, ", ")));
  }
  return fmt::format("{} has nowhere to go: {}", printable(federation.path(leaf)), fmt::join(causes, "; "));
}

}  // namespace fedq
