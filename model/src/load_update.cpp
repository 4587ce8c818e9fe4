#include "load_update.h"

#include "fedq/model/limits.h"

#include "federation_parts.h"

namespace fedq {

LoadUpdate::LoadUpdate(const Federation& federation)
    : federation_(federation), changed_(federation.resources().size()) {
  for (const ResourceId resource : federation.resources()) {
    const Load& load = federation.load(resource);
    total_want_.push_back(load.used.row(0).sum() + load.pending.row(0).sum());
  }
}

std::optional<Federation> LoadUpdate::apply(const Delta& delta) && {
  if (!delta.removed_sub_clusters.empty()) return std::nullopt;
  for (const SubClusterChange& change : delta.sub_clusters) {
    const std::optional<SubClusterId> site = federation_.find_sub_cluster(change.id);
    if (!site || !change.changes_only_load_fields()) return std::nullopt;
    for (const CellChange& cell : change.cells) {
      if (!change_cell(*site, cell)) return std::nullopt;
    }
  }
  auto parts = std::make_shared<Federation::Parts>(*federation_.parts_);
  for (std::size_t resource = 0; resource < changed_.size(); ++resource) {
    if (changed_[resource]) parts->loads[resource] = std::move(changed_[resource]);
  }
  if (changed_containers_) parts->containers = std::move(changed_containers_);
  return Federation(std::move(parts));
}

bool LoadUpdate::change_cell(SubClusterId site, const CellChange& change) {
  const QueueTree& tree = federation_.tree();
  const std::optional<QueueId> queue = tree.find(change.queue);
  if (!queue || *queue == kRoot || tree.name(*queue) == QueueTree::kSelf) return false;
  const std::optional<QueueId> leaf =
      tree.is_leaf(*queue) ? queue
                           : tree.find(std::string(change.queue).append(".").append(QueueTree::kSelf));
  if (!leaf || !federation_.exists(*leaf, site)) return false;

  // Load in a resource that no sub-cluster has is kept aside, and would have to be replaced too.
  const auto& dormant = federation_.parts_->dormant->statements;
  const auto aside = dormant.lower_bound({index(site), *queue, Quantity::kUsed, ""});
  if (aside != dormant.end() && std::get<int>(aside->first) == index(site) &&
      std::get<QueueId>(aside->first) == *queue)
    return false;

  return (!change.used || replace(*leaf, site, &Load::used, *change.used)) &&
         (!change.pending || replace(*leaf, site, &Load::pending, *change.pending)) &&
         (!change.containers || replace(*leaf, site, *change.containers));
}

bool LoadUpdate::replace(QueueId leaf, SubClusterId site, Containers containers) {
  for (const Amount count : {containers.used, containers.pending}) {
    if (count < 0 || count > limits::kTotal) return false;
  }
  const std::size_t sites = federation_.sub_clusters().size();
  if (!changed_containers_) {
    const auto& before = federation_.parts_->containers;
    changed_containers_ = std::make_shared<std::vector<Containers>>(
        before ? *before : std::vector<Containers>(federation_.queues().size() * sites));
  }
  (*changed_containers_)[index(leaf) * sites + index(site)] = containers;
  return true;
}

bool LoadUpdate::replace(QueueId leaf, SubClusterId site, AmountMatrix Load::*quantity,
                         const AmountMap& amounts) {
  std::size_t known = 0;
  for (const ResourceId resource : federation_.resources()) {
    const auto stated = amounts.find(federation_.name(resource));
    known += stated != amounts.end() ? 1 : 0;
    const Amount amount = stated != amounts.end() ? stated->second : 0;
    if (amount < 0) return false;
    std::shared_ptr<Load>& load = changed_[index(resource)];
    const Amount rise =
        amount - ((load ? *load : federation_.load(resource)).*quantity)(index(leaf), index(site));
    if (rise == 0) continue;
    Amount& total = total_want_[index(resource)];
    if (rise > limits::kTotal - total) return false;
    total += rise;
    if (!load) load = std::make_shared<Load>(federation_.load(resource));
    for (QueueId queue = leaf;; queue = federation_.tree().parent(queue)) {
      ((*load).*quantity)(index(queue), index(site)) += rise;
      if (queue == kRoot) break;
    }
  }
  return known == amounts.size();
}

}  // namespace fedq
