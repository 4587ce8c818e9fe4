#include "weights/default_labels.h"

#include <algorithm>

#include "fedq/model/partitions.h"
#include "fedq/model/scheduler_rules.h"
#include "fedq/model/weights.h"

namespace fedq::detail {

DefaultLabels::DefaultLabels(const Federation& federation)
    : top_(federation),
      any_(!federation.partitions().empty() && stated_rules(federation).default_label),
      federations_(federation.partitions().size()),
      admissions_(federations_.size()) {}

bool DefaultLabels::runs_elsewhere(QueueId queue, SubClusterId sub_cluster) const {
  const std::string_view label = any_ ? top_.default_label(queue, sub_cluster) : "";
  return !label.empty() && label != top_.partition();
}

std::optional<DefaultLabels::Place> DefaultLabels::place(QueueId queue, SubClusterId sub_cluster) const {
  const std::vector<Federation>& others = top_.partitions();
  const auto found =
      std::ranges::find(others, top_.default_label(queue, sub_cluster), &Federation::partition);
  const auto same = found == others.end() ? std::nullopt : found->find_sub_cluster(top_.name(sub_cluster));
  if (!same) return std::nullopt;
  const auto partition = static_cast<std::size_t>(found - others.begin());
  // A queue that is a leaf here and a parent elsewhere has a `(self)` only in partitions that reach both.
  const QueueId named = submitted_as(top_.tree(), queue);
  for (const QueueId candidate : {queue, named}) {
    if (const std::optional<QueueId> own = found->find_queue(top_.path(candidate)))
      return Place{partition, *own, *same};
  }
  const std::optional<QueueId> parent = found->find_queue(top_.path(top_.tree().parent(named)));
  if (!parent || !found->settings(*parent, *same).auto_create) return std::nullopt;
  return Place{partition, *parent, *same, true};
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
