#include "draft.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/limits.h"
#include "fedq/model/messages.h"

namespace fedq {
namespace {

void check_name(std::string_view kind, std::string_view name) {
  if (name.empty()) throw InputError(fmt::format("a {} cannot be empty", kind));
  check_text(kind, name);
  constexpr std::string_view kSpaces = " \t\r\n";
  if (kSpaces.find(name.front()) != kSpaces.npos || kSpaces.find(name.back()) != kSpaces.npos) {
    throw InputError(fmt::format("the {} {} cannot begin or end with a space", kind, in_quotes(name)));
  }
}

void check_queue_name(std::string_view name) {
  check_name("queue name", name);
  if (name.find('.') != std::string_view::npos) {
    throw InputError(
        fmt::format("the queue name {} cannot contain a dot; nest the queues instead", in_quotes(name)));
  }
}

}  // namespace

void check_text(std::string_view kind, std::string_view text) {
  if (!is_utf8(text)) throw InputError(fmt::format("the {} {} is not valid UTF-8", kind, in_quotes(text)));
}

void check_entry_count(std::int64_t queues, std::int64_t sub_clusters, std::int64_t resources) {
  if (queues * sub_clusters * std::max<std::int64_t>(resources, 1) <= limits::kEntries) return;
  throw InputError(
      fmt::format("{} queues × {} sub-clusters × {} resources is past the limit of {} million entries",
                  queues, sub_clusters, resources, limits::kEntries / 1'000'000));
}

Draft::Draft() : nodes_{{.name = "root"}} {}

ResourceKey Draft::resource(std::string_view resource_name) {
  resource_name = resolve_alias(resource_name);
  // Most federations have a handful of resources, and comparing with those is cheaper than hashing.
  for (int key = 0; key < std::min(6, static_cast<int>(resource_names_.size())); ++key) {
    if (resource_names_[key] == resource_name) return static_cast<ResourceKey>(key);
  }
  return rare_resource(resource_name);
}

ResourceKey Draft::rare_resource(std::string_view resource_name) {
  if (const auto found = resource_index_.find(resource_name); found != resource_index_.end()) {
    return static_cast<ResourceKey>(found->second);
  }
  check_name("resource name", resource_name);
  if (resource_name == "description" || resource_name.front() == '_') {
    throw InputError(fmt::format("{} marks a remark and cannot name a resource", in_quotes(resource_name)));
  }
  const int key = static_cast<int>(resource_names_.size());
  if (key == limits::kResourceNames) {
    throw InputError(fmt::format("at most {} different resources can be named", limits::kResourceNames));
  }
  resource_names_.emplace_back(resource_name);
  total_capacities_.push_back(0);
  resource_index_.emplace(resource_name, key);
  return static_cast<ResourceKey>(key);
}

void Draft::refuse_foreign_key() { throw InputError("the resource key does not come from this builder"); }

Column& Draft::column(int column) {
  Column& found = columns_[column];
  if (found.removed())
    throw InputError(fmt::format("the sub-cluster {} was removed", in_quotes(found.details.id)));
  return found;
}

int Draft::add_column(std::string_view id) {
  check_name("sub-cluster id", id);
  if (find_column(id)) throw InputError(fmt::format("the sub-cluster id {} is repeated", in_quotes(id)));
  if (column_index_.size() == limits::kSubClusters) {
    throw InputError(fmt::format("a federation has at most {} sub-clusters", limits::kSubClusters));
  }
  check_entry_count(queue_count_, std::ssize(column_index_) + 1, std::ssize(resources_));
  const int column = static_cast<int>(columns_.size());
  Column added;
  added.details.id = id;
  added.cells = {{.exists = true}};
  // Sub-clusters tend to be alike.
  if (column > 0) added.statements.reserve(columns_.back().statements.size() * 5 / 4);
  columns_.push_back(std::move(added));
  column_index_.emplace(id, column);
  return column;
}

std::optional<int> Draft::find_column(std::string_view id) const {
  const auto found = column_index_.find(id);
  return found == column_index_.end() ? std::nullopt : std::optional(found->second);
}

int Draft::known_column(std::string_view id) const {
  if (const auto found = find_column(id)) return *found;
  std::vector<std::string> known;
  for (const Column& column : columns_) {
    if (!column.removed()) known.push_back(column.details.id);
  }
  throw InputError(fmt::format("there is no sub-cluster {}{}", in_quotes(id), did_you_mean(id, known)));
}

void Draft::set_capacity(int column, ResourceKey resource, Amount amount) {
  check_known(resource);
  auto& capacity = this->column(column).capacity;
  if (amount < 0) throw InputError(fmt::format("a capacity of {} cannot be negative", amount));
  const auto before = capacity.find(resource);
  const Amount others = total_capacities_[index(resource)] - (before == capacity.end() ? 0 : before->second);
  if (amount > limits::kTotal - others) {
    throw InputError(fmt::format("the total capacity of {} is past the limit of 2^62",
                                 printable(resource_names_[index(resource)])));
  }
  if (std::find(resources_.begin(), resources_.end(), resource) == resources_.end()) {
    if (resources_.size() == limits::kResources) {
      throw InputError(fmt::format("a federation has at most {} resources", limits::kResources));
    }
    check_entry_count(queue_count_, std::ssize(column_index_), std::ssize(resources_) + 1);
    resources_.push_back(resource);
  }
  capacity[resource] = amount;
  total_capacities_[index(resource)] = others + amount;
}

void Draft::remove_column(int column) {
  Column& removed = this->column(column);
  for (int node = 1; node < std::ssize(removed.cells); ++node) drop_cell(removed, node);
  for (const auto& [resource, amount] : removed.capacity) total_capacities_[index(resource)] -= amount;
  column_index_.erase(removed.details.id);
  removed = {.details = removed.details};
}

bool Draft::is_named(int node, int parent, std::string_view queue_name) const {
  return nodes_[node].parent == parent && nodes_[node].name == queue_name;
}

std::size_t Draft::slot_of(int parent, std::string_view queue_name) const {
  constexpr std::size_t kScatter = 0x9e3779b97f4a7c15;
  const std::size_t mask = node_slots_.size() - 1;
  std::size_t slot = (TextHash()(queue_name) + parent * kScatter) & mask;
  while (node_slots_[slot] != kRootNode && !is_named(node_slots_[slot], parent, queue_name))
    slot = (slot + 1) & mask;
  return slot;
}

std::optional<int> Draft::find_node(int parent, std::string_view queue_name) const {
  // Sub-clusters mostly list the same queues in the same order.
  const int next = last_added_ + 1;
  if (next < std::ssize(nodes_) && is_named(next, parent, queue_name)) return next;
  const int node = node_slots_[slot_of(parent, queue_name)];
  return node == kRootNode ? std::nullopt : std::optional(node);
}

int Draft::add_node(int parent, std::string_view queue_name) {
  check_queue_name(queue_name);
  const int depth = nodes_[parent].depth + 1;
  if (depth > limits::kLevels)
    throw InputError(fmt::format("queues nest at most {} levels deep", limits::kLevels));
  const int node = static_cast<int>(nodes_.size());
  nodes_.push_back({.name = std::string(queue_name), .parent = parent, .depth = depth});
  const bool is_crowded = nodes_.size() * 2 > node_slots_.size();
  if (is_crowded) node_slots_.assign(node_slots_.size() * 4, kRootNode);
  for (int entered = is_crowded ? 1 : node; entered <= node; ++entered) {
    node_slots_[slot_of(nodes_[entered].parent, nodes_[entered].name)] = entered;
  }
  return node;
}

std::string Draft::path(int node) const {
  return node == kRootNode ? nodes_[node].name
                           : path(nodes_[node].parent).append(".").append(nodes_[node].name);
}

bool Draft::needs_self(int node) const {
  int parent_count = 0;
  for (const Column& column : columns_) parent_count += column.cell(node).has_children;
  return node != kRootNode && parent_count > 0 && parent_count < nodes_[node].cell_count;
}

void Draft::refuse_removed_cell(int column, int node) {
  const Column& found = this->column(column);
  throw InputError(fmt::format("{} was removed from {}", printable(path(node)), printable(found.details.id)));
}

int Draft::add_cell(int column, int parent, std::string_view queue_name) {
  Column& target = column_of_cell(column, parent);
  if (queue_name == QueueTree::kSelf) {
    throw InputError("the name \"(self)\" is reserved; state its values on the queue that it stands in for");
  }
  const auto known = find_node(parent, queue_name);
  if (known && target.cell(*known).exists) {
    throw InputError(
        fmt::format("the queue {} is repeated in {}", printable(path(*known)), printable(target.details.id)));
  }
  const bool is_new = !known || nodes_[*known].cell_count == 0;
  if (is_new) check_entry_count(queue_count_ + 1, std::ssize(column_index_), std::ssize(resources_));
  const int node = known ? *known : add_node(parent, queue_name);

  if (node >= std::ssize(target.cells)) target.cells.resize(nodes_.size());
  target.cells[node].exists = true;
  target.cells[parent].has_children = true;
  ++nodes_[node].cell_count;
  queue_count_ += is_new;
  return last_added_ = node;
}

void Draft::remove_cell(int column, int node) {
  Column& target = column_of_cell(column, node);
  if (node == kRootNode) throw InputError("the root queue cannot be removed");
  drop_cell(target, node);
  const int parent = nodes_[node].parent;
  target.cells[parent].has_children = false;
  for (int other = parent + 1; other < std::ssize(target.cells); ++other) {
    if (!target.cells[nodes_[other].parent].exists) drop_cell(target, other);
    if (nodes_[other].parent == parent && target.cells[other].exists)
      target.cells[parent].has_children = true;
  }
  std::erase_if(target.statements,
                [&](const Statement& stated) { return !target.cells[stated.queue].exists; });
}

void Draft::drop_cell(Column& column, int node) {
  if (column.cells[node].exists && --nodes_[node].cell_count == 0) --queue_count_;
  column.cells[node] = {};
  if (node < std::ssize(column.containers)) column.containers[node] = {};
}

}  // namespace fedq
