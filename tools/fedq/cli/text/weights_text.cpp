#include "text/weights_text.h"

#include <algorithm>
#include <ostream>
#include <set>

#include <fmt/format.h>

#include "fedq/documents/units.h"
#include "fedq/model/partitions.h"

#include "text/partition_text.h"
#include "text/table.h"

namespace fedq::cli {
namespace {

std::string percent(double weight) {
  if (weight == 0) return "-";
  return weight < 0.0005 ? "<0.1%" : fmt::format("{:.1f}%", 100 * weight);
}

/// The partitions in which the queue is weighed. Each sub-cluster has its own default label for it.
std::set<std::string> weighed_in(const Federation& federation, QueueId queue) {
  if (queue == kRoot) return {federation.partition()};
  std::set<std::string> labels;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    if (!federation.exists(queue, sub_cluster)) continue;
    const Federation* const found = find_partition(federation, federation.default_label(queue, sub_cluster));
    labels.insert((found != nullptr ? *found : federation).partition());
  }
  return labels;
}

/// The selected leaves, and last the root if it is selected, since it stands for any other queue.
std::vector<QueueId> weighed_queues(const Federation& federation, const QueueSelection& selection) {
  std::vector<QueueId> queues = selection.if_any_in(federation);
  const bool has_root = !queues.empty() && queues.front() == kRoot;
  std::erase_if(queues, [&](QueueId queue) { return queue == kRoot || !federation.tree().is_leaf(queue); });
  if (has_root) queues.push_back(kRoot);
  return queues;
}

void print_weight_table(const Weights& weights, const std::vector<QueueId>& queues, std::ostream& out) {
  const Federation& federation = weights.federation();
  const bool with_labels = !federation.partitions().empty();
  std::vector<std::string> headings{"Queue"};
  if (with_labels) headings.emplace_back("Partition");
  for (const SubClusterId sub_cluster : federation.sub_clusters())
    headings.push_back(federation.name(sub_cluster));
  Table table(std::move(headings), with_labels ? 2 : 1);
  for (const QueueId queue : queues) {
    std::vector<std::string> cells{queue == kRoot ? "* (any other)" : federation.path(queue)};
    if (with_labels) {
      std::string& names = cells.emplace_back();
      for (const std::string& label : weighed_in(federation, queue))
        names += (names.empty() ? "" : ", ") + partition_cell(label);
    }
    for (const double weight : weights.of(queue)) cells.push_back(percent(weight));
    table.add_row(std::move(cells));
  }
  table.print(out);
}

void print_named_label(const Weights& named, const Federation& whole, const QueueSelection& selection,
                       std::ostream& out) {
  const Federation& partition = named.federation();
  std::vector<QueueId> queues = weighed_queues(partition, selection);
  if (partition.partition() == whole.partition()) {
    // The first table has these rows already.
    std::erase_if(queues,
                  [&](QueueId queue) { return weighed_in(whole, queue) == std::set{whole.partition()}; });
  }
  if (queues.empty()) return;
  const std::size_t hidden =
      std::erase_if(queues, [&](QueueId queue) { return queue != kRoot && !named.routes(queue); });
  out << "\n== Applications that ask for " << describe_partition(partition.partition()) << " ==\n";
  if (hidden > 0) out << "Left out: " << counted(hidden, "queue") << " with nowhere to go in it.\n";
  if (!queues.empty()) print_weight_table(named, queues, out << '\n');
}

}  // namespace

void print_weights(const Weights& weights, const QueueSelection& selection, std::ostream& out) {
  const Federation& whole = weights.federation();
  if (!weights.partitions().empty()) out << "== Applications that name no label ==\n\n";
  print_weight_table(weights, weighed_queues(whole, selection), out);
  for (const Weights& named : weights.partitions()) print_named_label(named, whole, selection, out);
}

}  // namespace fedq::cli
