// What a FederationBuilder has been told so far. The final size of the matrices is unknown until the end, so
// numbers are kept as a list of statements, and memory follows the size of the input.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fedq/model/federation_builder.h"

#include "statement.h"

namespace fedq {

/// A path that some sub-cluster has or had. A parent comes before its children.
struct Node {
  std::string name;
  int parent = 0;
  int depth = 0;
  int cell_count = 0;
};

struct CellState {
  bool exists : 1 = false;
  bool has_children : 1 = false;
  bool frozen : 1 = false;
  bool auto_create : 1 = false;
  bool closed : 1 = false;
};

/// One sub-cluster. A removed one has no cells.
struct Column {
  SubCluster details;
  std::map<ResourceKey, Amount> capacity;
  std::vector<CellState> cells;  ///< By node, up to the last that it has.
  std::vector<Statement> statements;
  std::vector<Containers> containers;  ///< By node, up to the last that states any.

  bool removed() const { return cells.empty(); }
  CellState cell(int node) const { return node < std::ssize(cells) ? cells[node] : CellState{}; }
  Containers& containers_of(int node) {
    if (node >= std::ssize(containers)) containers.resize(node + 1);
    return containers[node];
  }
};

struct DraftPolicy {
  std::optional<double> weight;
  bool pooled = false;
  std::optional<std::vector<std::string>> allowed;
  std::optional<std::vector<ResourceKey>> needs;
  std::vector<ResourceKey> has_needed;
};

constexpr int index(ResourceKey key) { return static_cast<int>(key); }

/// Keeps the rules and limits on names and structure.
class Draft {
 public:
  static constexpr int kRootNode = 0;

  Draft();

  std::string name;
  std::string partition;
  Fairness fairness = Fairness::kEach;
  std::vector<std::string> warnings;
  std::vector<Statement> global_statements;
  std::map<int, DraftPolicy> policies;  ///< By node.
  /// Their `allowed`, by path.
  std::map<std::string, std::vector<std::string>> absent_queues;

  const std::vector<std::string>& resource_names() const { return resource_names_; }
  /// Those that a capacity names, in the order in which they first did.
  const std::vector<ResourceKey>& resources() const { return resources_; }
  ResourceKey resource(std::string_view resource_name);
  void check_known(ResourceKey resource) const {
    if (index(resource) < 0 || index(resource) >= std::ssize(resource_names_)) refuse_foreign_key();
  }

  const std::vector<Column>& columns() const { return columns_; }
  /// Refuses one that was removed.
  Column& column(int column);
  int add_column(std::string_view id);
  std::optional<int> find_column(std::string_view id) const;
  int known_column(std::string_view id) const;
  void set_capacity(int column, ResourceKey resource, Amount amount);
  void remove_column(int column);

  const std::vector<Node>& nodes() const { return nodes_; }
  std::optional<int> find_node(int parent, std::string_view queue_name) const;
  int add_node(int parent, std::string_view queue_name);
  std::string path(int node) const;
  /// Whether `node` is a leaf in one sub-cluster and a parent in another.
  bool needs_self(int node) const;

  Dimensions dimensions() const {
    return {static_cast<int>(queue_count_), static_cast<int>(column_index_.size()),
            static_cast<int>(resources_.size())};
  }

  /// The column of a cell that still exists.
  Column& column_of_cell(int column, int node) {
    if (!columns_[column].cell(node).exists) refuse_removed_cell(column, node);
    return columns_[column];
  }
  /// Returns the node.
  int add_cell(int column, int parent, std::string_view queue_name);
  void remove_cell(int column, int node);

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using NameIndex = std::unordered_map<std::string, int, TextHash, std::equal_to<>>;

  // Apart from their checks, which run for every number that is stated.
  [[noreturn]] static void refuse_foreign_key();
  [[noreturn]] void refuse_removed_cell(int column, int node);

  ResourceKey rare_resource(std::string_view resource_name);
  void drop_cell(Column& column, int node);
  bool is_named(int node, int parent, std::string_view queue_name) const;
  /// The slot that holds that node, or the free one where it belongs.
  std::size_t slot_of(int parent, std::string_view queue_name) const;

  std::vector<std::string> resource_names_;
  std::vector<Amount> total_capacities_;  ///< By key.
  NameIndex resource_index_;
  std::vector<ResourceKey> resources_;

  std::vector<Column> columns_;
  NameIndex column_index_;

  std::vector<Node> nodes_;
  /// Nodes by a hash of parent and name, probed linearly and never more than half full; the root marks a free
  /// slot. A standard map would allocate for each of what may be millions of queues.
  std::vector<int> node_slots_ = std::vector<int>(16, kRootNode);
  int last_added_ = kRootNode;
  std::int64_t queue_count_ = 1;  ///< The root, and the nodes that have a cell.
};

void check_entry_count(std::int64_t queues, std::int64_t sub_clusters, std::int64_t resources);
void check_text(std::string_view kind, std::string_view text);

/// Turns a draft into matrices.
Federation assemble(const Draft& draft);
/// The reverse, into a draft that is still empty.
void reopen(const Federation::Parts& parts, Draft& draft);

}  // namespace fedq
