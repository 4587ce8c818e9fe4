#include <algorithm>
#include <cmath>

#include "fedq/engine/weights.h"
#include "fedq/model/error.h"

#include "weights/shares.h"

namespace fedq {
namespace {

/// However rare the steps, one reading never decides alone.
constexpr double kLongestStep = 0.5;

/// Finds what a queue's weights were, in the order of today's sub-clusters.
class EarlierWeights {
 public:
  EarlierWeights(const Weights& before, const Federation& now)
      : before_(before),
        tree_(now.tree()),
        same_tree_(tree_.parents().data() == before.federation().tree().parents().data()) {
    for (const SubClusterId sub_cluster : now.sub_clusters()) {
      sub_clusters_.push_back(before.federation().find_sub_cluster(now.name(sub_cluster)));
    }
  }

  /// Keeps only the sub-clusters that `target` has a weight for. Returns false if none had one before.
  bool find(QueueId queue, std::span<const double> target, std::span<double> row) const {
    const std::optional<QueueId> known =
        same_tree_ ? queue : before_.federation().find_queue(tree_.path(queue));
    if (!known) return false;
    for (std::size_t sub_cluster = 0; sub_cluster < row.size(); ++sub_cluster) {
      row[sub_cluster] = sub_clusters_[sub_cluster] && target[sub_cluster] > 0
                             ? before_.of(*known, *sub_clusters_[sub_cluster])
                             : 0;
    }
    return detail::normalise(row);
  }

 private:
  const Weights& before_;
  const QueueTree& tree_;
  bool same_tree_;
  std::vector<std::optional<SubClusterId>> sub_clusters_;
};

void keep_least_weights(std::span<const double> target, std::span<double> row) {
  const auto open = std::ranges::count_if(target, [](double weight) { return weight > 0; });
  const double least = detail::kEvenPart / static_cast<double>(open);
  for (std::size_t sub_cluster = 0; sub_cluster < row.size(); ++sub_cluster) {
    if (target[sub_cluster] > 0) row[sub_cluster] = std::max(row[sub_cluster], least);
  }
  detail::normalise(row);
}

/// `last` is null in a first step.
std::vector<double> damped_rows(const Weights& target, const Weights* last, double pace,
                                std::span<const double> health) {
  const Federation& federation = target.federation();
  const auto sub_clusters = static_cast<std::size_t>(federation.sub_clusters().size());
  const EarlierWeights earlier(last != nullptr ? *last : target, federation);

  std::vector<double> rows(sub_clusters * federation.queues().size());
  std::vector<double> before(sub_clusters);
  for (const QueueId queue : federation.queues()) {
    const std::span<const double> wanted = target.of(queue);
    const std::span<double> row(rows.data() + index(queue) * sub_clusters, sub_clusters);
    for (std::size_t sub_cluster = 0; sub_cluster < sub_clusters; ++sub_cluster) {
      row[sub_cluster] = wanted[sub_cluster] * (health.empty() ? 1 : health[sub_cluster]);
    }
    if (!detail::normalise(row)) continue;
    if (last != nullptr && earlier.find(queue, wanted, before)) {
      for (std::size_t sub_cluster = 0; sub_cluster < sub_clusters; ++sub_cluster)
        row[sub_cluster] = before[sub_cluster] + pace * (row[sub_cluster] - before[sub_cluster]);
    }
    keep_least_weights(wanted, row);
  }
  return rows;
}

const Weights* earlier_partition(const std::optional<Weights>& last, const Weights& now) {
  if (!last) return nullptr;
  const auto found = std::ranges::find_if(last->partitions(), [&](const Weights& other) {
    return other.federation().partition() == now.federation().partition();
  });
  return found == last->partitions().end() ? nullptr : &*found;
}

}  // namespace

WeightDamper::WeightDamper(Seconds time_constant) : time_constant_(time_constant) {
  if (!(time_constant.count() >= 0)) throw InputError("the time constant of damping must not be below 0");
}

Weights WeightDamper::step(const Weights& target, Seconds elapsed, std::span<const double> health) {
  const Federation& federation = target.federation();
  const auto sub_clusters = static_cast<std::size_t>(federation.sub_clusters().size());
  if (!health.empty() && (health.size() != sub_clusters || !std::ranges::all_of(health, [](double factor) {
                            return factor > 0 && factor <= 1;
                          }))) {
    throw InputError("health needs a factor above 0 and at most 1 for each sub-cluster");
  }
  if (time_constant_.count() == 0) reset();
  const double pace = std::clamp(-std::expm1(-elapsed / time_constant_), 0.0, kLongestStep);
  std::vector<Weights> partitions;
  for (const Weights& other : target.partitions()) {
    std::vector<double> factors;
    for (const SubClusterId sub_cluster : other.federation().sub_clusters()) {
      const std::optional<SubClusterId> same =
          federation.find_sub_cluster(other.federation().name(sub_cluster));
      factors.push_back(same && !health.empty() ? health[index(*same)] : 1);
    }
    partitions.emplace_back(other.federation(),
                            damped_rows(other, earlier_partition(last_, other), pace, factors),
                            other.unroutable());
  }
  std::vector<double> rows = damped_rows(target, last_ ? &*last_ : nullptr, pace, health);
  return last_.emplace(federation, std::move(rows), target.unroutable(), std::move(partitions));
}

}  // namespace fedq
