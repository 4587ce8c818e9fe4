#include "fedq/engine/shortfalls.h"

#include <algorithm>

#include "fedq/engine/capacity.h"
#include "fedq/model/enforced.h"

#include "explain/is_checked.h"
#include "rounds/holders.h"

namespace fedq {
namespace {

/// Where their number is not stated, each container has at least one unit of all that the cell asks for.
Amount waiting_containers(const Federation& federation, QueueId leaf, SubClusterId sub_cluster) {
  if (const Amount stated = federation.containers(leaf, sub_cluster).pending; stated > 0) return stated;
  Amount count = 0;
  for (const ResourceId resource : federation.resources()) {
    const Amount asked = federation.pending(leaf, sub_cluster, resource);
    if (asked > 0 && (count == 0 || asked < count)) count = asked;
  }
  return count;
}

/// What the leaves are owed of one resource. It serves one leaf after the other.
class Dues {
 public:
  Dues(const Solution& solution, ResourceId resource)
      : solution_(solution),
        resource_(resource),
        local_max_(local_capacity(solution.federation(), resource).max),
        holder_(solution.federation().queues().size(), kRoot),
        pool_(holder_.size()) {
    const Federation& federation = solution.federation();
    const QueueTree& tree = federation.tree();
    std::vector roles(holder_.size(), detail::HolderRole::kAbove);
    for (const QueueId queue : IdRange<QueueId>(1, tree.size())) {
      const int row = index(queue);
      const int parent = index(tree.parent(queue));
      const bool has_guaranteed_child =
          std::ranges::any_of(tree.children(queue), [&](QueueId child) { return is_guaranteed(child); });
      roles[row] =
          detail::holder_role(roles[parent], {federation.policy(queue).pooled, has_guaranteed_child});
      holder_[row] = roles[row] == detail::HolderRole::kBelow ? holder_[parent] : queue;
      if (holder_[row] == queue) pool_[row] = lack(queue);
      if (tree.is_leaf(queue)) pool_[index(holder_[row])] -= lack(queue);
    }
  }

  ResourceId resource() const { return resource_; }
  bool is_promised(QueueId leaf) const { return is_guaranteed(leaf) || is_guaranteed(holder_[index(leaf)]); }

  void begin(QueueId leaf) {
    leaf_ = leaf;
    started_ = 0;
    const EnforcedFigures own = enforced_figures(solution_, leaf, resource_);
    owed_ = std::max<Amount>(own.ideal - own.used, 0);
    // A queue that was promised only GPUs borrows the memory that goes with them.
    if (is_promised(leaf)) owed_ = std::min(owed_, lack(leaf) + std::max<Amount>(pool(), 0));
  }

  /// With fewer units than containers, that many containers have one each, and the others none.
  Amount containers_that_fit(SubClusterId sub_cluster, Amount containers) const {
    if (!detail::is_checked(solution_.federation(), sub_cluster, resource_)) return containers;
    const Amount below_max = local_max_(index(leaf_), index(sub_cluster)) -
                             solution_.federation().used(leaf_, sub_cluster, resource_);
    const Amount most = std::clamp<Amount>(below_max, 0, owed_ - started_);
    const Amount asked = pending(sub_cluster);
    if (asked <= most) return containers;
    return asked < containers ? containers - (asked - most) : part_of(containers, most, asked);
  }

  void start(SubClusterId sub_cluster, Amount started, Amount containers) {
    if (!detail::is_checked(solution_.federation(), sub_cluster, resource_)) return;
    started_ += std::min(owed_ - started_, part_of(pending(sub_cluster), started, containers));
  }

  /// Returns what the leaf is short of.
  Amount end() {
    pool() -= std::max<Amount>(started_ - lack(leaf_), 0);
    return started_;
  }

 private:
  static Amount part_of(Amount whole, Amount numerator, Amount denominator) {
    return static_cast<Amount>(static_cast<__int128>(whole) * numerator / denominator);
  }

  bool is_guaranteed(QueueId queue) const {
    return enforced_figures(solution_, queue, resource_).guaranteed > 0;
  }
  Amount pending(SubClusterId sub_cluster) const {
    return solution_.federation().pending(leaf_, sub_cluster, resource_);
  }
  Amount lack(QueueId queue) const {
    const EnforcedFigures own = enforced_figures(solution_, queue, resource_);
    return std::max<Amount>(std::min(own.ideal, own.guaranteed) - own.used, 0);
  }
  Amount& pool() { return pool_[index(holder_[index(leaf_)])]; }

  const Solution& solution_;
  ResourceId resource_;
  AmountMatrix local_max_;
  /// By queue.
  std::vector<QueueId> holder_;
  /// What a holder lacks beyond what its leaves lack of their own guarantees.
  std::vector<Amount> pool_;
  QueueId leaf_ = kRoot;
  Amount owed_ = 0;
  Amount started_ = 0;
};

void start_waiting_containers(const Federation& federation, QueueId leaf, std::vector<Dues>& all_dues) {
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    const Amount containers = waiting_containers(federation, leaf, sub_cluster);
    if (containers == 0) continue;
    Amount started = containers;
    for (const Dues& dues : all_dues)
      started = std::min(started, dues.containers_that_fit(sub_cluster, containers));
    for (Dues& dues : all_dues) dues.start(sub_cluster, started, containers);
  }
}

}  // namespace

std::vector<std::vector<std::optional<Amount>>> shortfalls(const Solution& solution) {
  const Federation& federation = solution.federation();
  const QueueTree& tree = federation.tree();
  std::vector<Dues> all_dues;
  for (const ResourceId resource : federation.resources()) {
    if (solution.fairness() != Fairness::kMemory || federation.name(resource) == kMemoryResource)
      all_dues.emplace_back(solution, resource);
  }

  std::vector amounts(tree.size(), std::vector<std::optional<Amount>>(federation.resources().size()));
  for (const QueueId leaf : tree.queues()) {
    if (!tree.is_leaf(leaf)) continue;
    for (Dues& dues : all_dues) dues.begin(leaf);
    start_waiting_containers(federation, leaf, all_dues);
    for (Dues& dues : all_dues) {
      const Amount started = dues.end();
      if (dues.is_promised(leaf)) amounts[index(leaf)][index(dues.resource())] = started;
    }
  }
  for (int queue = tree.size() - 1; queue > 0; --queue) {
    for (const ResourceId resource : federation.resources()) {
      std::optional<Amount>& sum = amounts[tree.parents()[queue]][index(resource)];
      if (const auto amount = amounts[queue][index(resource)]) sum = sum.value_or(0) + *amount;
    }
  }
  return amounts;
}

}  // namespace fedq
