#include "fedq/model/weights.h"

#include <algorithm>

#include "fedq/model/error.h"
#include "fedq/model/partitions.h"

namespace fedq {

Weights::Weights(Federation federation, std::vector<double> rows, std::vector<QueueId> unroutable,
                 std::vector<Weights> partitions) {
  const auto width = static_cast<std::size_t>(federation.sub_clusters().size());
  if (rows.size() != width * federation.queues().size()) {
    throw InputError("weights need a row per queue and a column per sub-cluster");
  }
  parts_ = std::make_shared<const Parts>(
      Parts{std::move(federation), width, std::move(rows), std::move(unroutable), std::move(partitions)});
}

bool Weights::routes(QueueId queue) const {
  return std::ranges::any_of(of(queue), [](double weight) { return weight > 0; });
}

std::optional<SubClusterId> Weights::pick(QueueId queue, double draw) const {
  std::optional<SubClusterId> chosen;
  const std::span<const double> row = of(queue);
  for (int sub_cluster = 0; sub_cluster < std::ssize(row); ++sub_cluster) {
    if (row[sub_cluster] == 0) continue;
    chosen = SubClusterId{sub_cluster};
    draw -= row[sub_cluster];
    if (draw < 0) break;
  }
  return chosen;
}

Weights only_partition(const Weights& weights, std::string_view label) {
  for (const Weights& other : weights.partitions()) {
    if (other.federation().partition() == label) return other;
  }
  Federation alone = only_partition(weights.federation(), label);
  if (label != weights.federation().partition())
    throw InputError("the weights leave out " + describe_partition(label));
  std::vector<double> rows;
  for (const QueueId queue : alone.queues())
    rows.insert(rows.end(), weights.of(queue).begin(), weights.of(queue).end());
  return {std::move(alone), std::move(rows), weights.unroutable()};
}

QueueId submitted_as(const QueueTree& tree, QueueId leaf) {
  return tree.name(leaf) == QueueTree::kSelf ? tree.parent(leaf) : leaf;
}

}  // namespace fedq
