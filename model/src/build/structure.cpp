#include "build/structure.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/limits.h"
#include "fedq/model/messages.h"

namespace fedq::model {

void check_entry_count(std::int64_t queues, std::int64_t sub_clusters, std::int64_t resources) {
  if (queues * sub_clusters * std::max<std::int64_t>(resources, 1) <= limits::kEntries) return;
  throw InputError(
      fmt::format("{} queues × {} sub-clusters × {} resources is past the limit of {} million entries",
                  queues, sub_clusters, resources, limits::kEntries / 1'000'000));
}

bool is_listed_before(std::string_view resource, std::string_view other) {
  const auto rank = [](std::string_view given) {
    const std::string_view name = resolve_alias(given);
    return std::pair(name != kMemoryResource && name != "vcores", name);
  };
  return rank(resource) < rank(other);
}

Dimensions Structure::dimensions() const {
  return {queue_count_, static_cast<int>(slots_.size()), static_cast<int>(resources_.size())};
}

void Structure::set_capacity(int slot, ResourceKey resource, Amount amount) {
  resource_names.check(resource);
  auto& capacity = editable(slot).capacity;
  if (amount < 0) throw InputError(fmt::format("a capacity of {} cannot be negative", amount));
  const auto before = capacity.find(resource);
  const Amount others = total_capacities_[resource] - (before == capacity.end() ? 0 : before->second);
  if (amount > limits::kTotal - others) {
    throw InputError(fmt::format("the total capacity of {} is past the limit of 2^62",
                                 printable(resource_names[resource])));
  }
  if (std::ranges::find(resources_, resource) == resources_.end()) {
    if (resources_.size() == limits::kResources) {
      throw InputError(fmt::format("a federation has at most {} resources", limits::kResources));
    }
    check_entry_count(queue_count_, std::ssize(slots_), std::ssize(resources_) + 1);
    resources_.push_back(resource);
  }
  capacity[resource] = amount;
  total_capacities_[resource] = others + amount;
}

void Structure::clear_capacity(int slot) {
  for (const auto& [resource, amount] : std::exchange(editable(slot).capacity, {}))
    total_capacities_[resource] -= amount;
}

void Structure::restate_capacities() {
  resources_.clear();
  for (const StatedSubCluster& stated : sub_clusters_) {
    const auto known = std::ssize(resources_);
    for (const auto& [resource, amount] : stated.capacity) {
      if (std::ranges::find(resources_, resource) == resources_.end()) resources_.push_back(resource);
    }
    std::sort(resources_.begin() + known, resources_.end(), [&](ResourceKey one, ResourceKey other) {
      return is_listed_before(resource_names[one], resource_names[other]);
    });
  }
}

const StatedSubCluster& Structure::sub_cluster(int slot) const {
  const StatedSubCluster& found = sub_clusters_[slot];
  if (found.is_removed())
    throw InputError(fmt::format("the sub-cluster {} was removed", in_quotes(found.details.id)));
  return found;
}

StatedSubCluster& Structure::editable(int slot) {
  sub_cluster(slot);
  return sub_clusters_[slot];
}

void Structure::set_settings(int slot, const SubClusterSettings& settings) {
  static_cast<SubClusterSettings&>(editable(slot).details) = settings;
}

void Structure::remove_sub_cluster(int slot) {
  clear_cells(slot);
  clear_capacity(slot);
  slots_.erase(sub_clusters_[slot].details.id);
  sub_clusters_[slot].cells.clear();
}

int Structure::add_sub_cluster(std::string_view id) {
  check_name("sub-cluster id", id);
  if (find_sub_cluster(id)) throw InputError(fmt::format("the sub-cluster id {} is repeated", in_quotes(id)));
  if (slots_.size() == limits::kSubClusters) {
    throw InputError(fmt::format("a federation has at most {} sub-clusters", limits::kSubClusters));
  }
  check_entry_count(queue_count_, std::ssize(slots_) + 1, std::ssize(resources_));
  const int slot = static_cast<int>(sub_clusters_.size());
  StatedSubCluster& added = sub_clusters_.emplace_back();
  added.details.id = id;
  added.cells = {{.exists = true}};
  slots_.emplace(id, slot);
  return slot;
}

std::optional<int> Structure::find_sub_cluster(std::string_view id) const {
  const auto found = slots_.find(id);
  return found == slots_.end() ? std::nullopt : std::optional(found->second);
}

int Structure::slot_of(std::string_view id) const {
  if (const auto found = find_sub_cluster(id)) return *found;
  std::vector<std::string> known;
  for (const StatedSubCluster& stated : sub_clusters_) {
    if (!stated.is_removed()) known.push_back(stated.details.id);
  }
  throw InputError(fmt::format("there is no sub-cluster {}{}", in_quotes(id), did_you_mean(id, known)));
}

int Structure::add_node(int parent, std::string_view queue_name) {
  const int node = paths_.add(parent, queue_name);
  cell_counts_.push_back(0);
  return node;
}

bool Structure::needs_self(int node) const {
  if (cell_counts_[node] < 2) return false;
  const auto parent_count = std::ranges::count_if(
      sub_clusters_, [&](const StatedSubCluster& stated) { return stated.cell(node).has_children; });
  return parent_count > 0 && parent_count < cell_counts_[node];
}

void Structure::refuse_removed_cell(int slot, int node) const {
  const std::string& id = sub_cluster(slot).details.id;
  throw InputError(fmt::format("{} was removed from {}", printable(paths_.path(node)), printable(id)));
}

int Structure::add_cell(int slot, int parent, std::string_view queue_name) {
  cell(slot, parent);
  StatedSubCluster& target = sub_clusters_[slot];
  if (queue_name == QueueTree::kSelf) {
    throw InputError("the name \"(self)\" is reserved; state its values on the queue that it stands in for");
  }
  const auto known = find_node(parent, queue_name);
  if (known && target.cell(*known).exists) {
    throw InputError(fmt::format("the queue {} is repeated in {}", printable(paths_.path(*known)),
                                 printable(target.details.id)));
  }
  const bool is_new = !known || cell_counts_[*known] == 0;
  if (is_new) check_entry_count(queue_count_ + 1, std::ssize(slots_), std::ssize(resources_));
  const int node = known ? *known : add_node(parent, queue_name);

  if (node >= std::ssize(target.cells)) target.cells.resize(paths_.size());
  target.cells[node].exists = true;
  target.cells[parent].has_children = true;
  ++cell_counts_[node];
  queue_count_ += is_new ? 1 : 0;
  return last_added_ = node;
}

void Structure::remove_cell(int slot, int node) {
  cell(slot, node);
  if (node == QueuePaths::kRootNode) throw InputError("the root queue cannot be removed");
  StatedSubCluster& target = sub_clusters_[slot];
  drop_cell(target, node);
  const int parent = paths_.parent(node);
  target.cells[parent].has_children = false;
  for (int other = parent + 1; other < std::ssize(target.cells); ++other) {
    if (!target.cells[paths_.parent(other)].exists) drop_cell(target, other);
    if (paths_.parent(other) == parent && target.cells[other].exists)
      target.cells[parent].has_children = true;
  }
}

void Structure::clear_cells(int slot) {
  StatedSubCluster& target = editable(slot);
  for (int node = 1; node < std::ssize(target.cells); ++node) drop_cell(target, node);
  target.cells = {{.exists = true}};
}

void Structure::drop_cell(StatedSubCluster& sub_cluster, int node) {
  if (sub_cluster.cells[node].exists && --cell_counts_[node] == 0) --queue_count_;
  sub_cluster.cells[node] = {};
}

std::vector<int> Structure::renumber(std::span<const int> nodes, std::span<const int> slots) {
  assert(nodes.front() == QueuePaths::kRootNode && slots.size() == slots_.size());
  const QueuePaths old_paths = std::exchange(paths_, {});
  const std::vector<int> old_counts = std::exchange(cell_counts_, {0});
  std::vector<int> new_nodes(old_paths.size(), kNowhere);
  new_nodes[QueuePaths::kRootNode] = last_added_ = QueuePaths::kRootNode;
  for (const int node : nodes.subspan(1)) {
    assert(new_nodes[old_paths.parent(node)] != kNowhere);
    new_nodes[node] = add_node(new_nodes[old_paths.parent(node)], old_paths.name(node));
    cell_counts_.back() = old_counts[node];
  }

  std::vector<StatedSubCluster> old_sub_clusters = std::exchange(sub_clusters_, {});
  for (const int slot : slots) {
    StatedSubCluster& stated = old_sub_clusters[slot];
    std::vector<StatedCell> cells;
    for (const int node : nodes) cells.push_back(stated.cell(node));
    stated.cells = std::move(cells);
    slots_.at(stated.details.id) = static_cast<int>(sub_clusters_.size());
    sub_clusters_.push_back(std::move(stated));
  }

  for (StatementLog* log : {&global_guaranteed, &global_max})
    log->renumber([&](int node) { return new_nodes[node]; });
  for (auto& [node, policy] : std::exchange(policies, {})) {
    if (new_nodes[node] != kNowhere) policies[new_nodes[node]] = std::move(policy);
  }
  return new_nodes;
}

}  // namespace fedq::model
