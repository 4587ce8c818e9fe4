#include "weights/default_labels.h"

#include <algorithm>

#include "fedq/model/partitions.h"
#include "fedq/model/scheduler_rules.h"

namespace fedq::detail {

DefaultLabels::DefaultLabels(const Federation& federation)
    : top_(federation),
      any_(!federation.partitions().empty() && stated_rules(federation).default_label),
      federations_(federation.partitions().size()),
      admissions_(federations_.size()) {}

std::optional<DefaultLabels::Place> DefaultLabels::place(QueueId queue, SubClusterId sub_cluster) const {
  const std::string_view label = any_ ? top_.default_label(queue, sub_cluster) : "";
  if (label.empty()) return std::nullopt;
  const std::vector<Federation>& others = top_.partitions();
  const auto found = std::ranges::find(others, label, &Federation::partition);
  if (found == others.end()) return std::nullopt;
  Place place{static_cast<std::size_t>(found - others.begin()), found->find_queue(top_.path(queue)),
              found->find_sub_cluster(top_.name(sub_cluster))};
  // A queue that is a leaf here and a parent elsewhere has a `(self)` only in partitions that reach both.
  if (!place.queue && top_.tree().name(queue) == QueueTree::kSelf)
    place.queue = found->find_queue(top_.path(top_.tree().parent(queue)));
  return place;
}

const Federation& DefaultLabels::federation(std::size_t partition) const {
  std::optional<Federation>& known = federations_[partition];
  return known ? *known : known.emplace(only_partition(top_, top_.partitions()[partition].partition()));
}

const Admission& DefaultLabels::admission(std::size_t partition) const {
  std::optional<Admission>& known = admissions_[partition];
  return known ? *known : known.emplace(federation(partition));
}

}  // namespace fedq::detail
