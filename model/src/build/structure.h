// All that was stated about a federation, apart from what its cells hold. It keeps the rules and limits
// on names and sizes: a call that would break one throws an `InputError` and changes nothing.
//
// A sub-cluster is known here by its *slot*. Slots and nodes stay when what they stand for is removed, so
// that editors stay valid, until `renumber` drops them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/model/unroutable_work.h"

#include "build/names.h"
#include "build/statement_log.h"

namespace fedq::model {

/// The new number of a node or slot that is dropped, and the id of a name that has none.
inline constexpr int kNowhere = -1;

struct StatedCell {
  bool exists = false;
  bool has_children = false;
};

struct StatedSubCluster {
  SubCluster details;
  std::map<ResourceKey, Amount> capacity;
  /// By node, up to the last that it has. A removed sub-cluster has none.
  std::vector<StatedCell> cells;

  bool is_removed() const { return cells.empty(); }
  StatedCell cell(int node) const { return node < std::ssize(cells) ? cells[node] : StatedCell{}; }
  /// Load counts on leaves. The root is none, even without children.
  bool is_parent(int node) const { return node == QueuePaths::kRootNode || cells[node].has_children; }
};

/// The lists may name what the federation does not have just now.
struct StatedPolicy {
  GlobalSettings settings;
  std::optional<std::vector<std::string>> allowed;
  std::optional<std::vector<ResourceKey>> needs;
  std::vector<ResourceKey> has_needed;

  bool operator==(const StatedPolicy&) const = default;
};

class Structure {
 public:
  std::string name;
  std::string partition;
  std::vector<std::string> warnings;
  ResourceNames resource_names;

  // The global section.
  StatementLog global_guaranteed;
  StatementLog global_max;
  std::map<int, StatedPolicy> policies;  ///< By node.
  /// The `allowed` lists of global queues that no sub-cluster has, by path.
  std::map<std::string, std::vector<std::string>> absent_queues;
  std::vector<UnroutableWork> unroutable_work;

  Dimensions dimensions() const;

  /// The resources that a capacity has named, in the order in which it first did.
  const std::vector<ResourceKey>& resources() const { return resources_; }
  void set_capacity(int slot, ResourceKey resource, Amount amount);
  void clear_capacity(int slot);
  /// States every capacity again, so that `resources` no longer depends on the past.
  void restate_capacities();

  const std::vector<StatedSubCluster>& sub_clusters() const { return sub_clusters_; }
  /// These refuse a sub-cluster that was removed.
  const StatedSubCluster& sub_cluster(int slot) const;
  void set_settings(int slot, const SubClusterSettings& settings);
  void remove_sub_cluster(int slot);
  int add_sub_cluster(std::string_view id);
  std::optional<int> find_sub_cluster(std::string_view id) const;
  /// Refuses an unknown id.
  int slot_of(std::string_view id) const;

  const QueuePaths& paths() const { return paths_; }
  std::optional<int> find_node(int parent, std::string_view queue_name) const {
    // Sub-clusters mostly list the same queues in the same order.
    return paths_.find(parent, queue_name, last_added_ + 1);
  }
  int add_node(int parent, std::string_view queue_name);
  /// In how many sub-clusters the queue exists. It is 0 for the root and for `(self)`.
  int cell_count(int node) const { return cell_counts_[node]; }
  /// Whether `node` is a leaf in one sub-cluster and a parent in another.
  bool needs_self(int node) const;

  /// Refuses a cell that was removed.
  const StatedCell& cell(int slot, int node) const {
    if (!sub_clusters_[slot].cell(node).exists) refuse_removed_cell(slot, node);
    return sub_clusters_[slot].cells[node];
  }
  /// Returns the node.
  int add_cell(int slot, int parent, std::string_view queue_name);
  /// With all below it.
  void remove_cell(int slot, int node);
  /// Leaves only the root.
  void clear_cells(int slot);

  /// Keeps only `nodes` and `slots`, and numbers them by their positions there. Returns each old node's new
  /// number. Precondition: the root is first, parents come before their children, and no cell is dropped.
  std::vector<int> renumber(std::span<const int> nodes, std::span<const int> slots);

 private:
  [[noreturn]] void refuse_removed_cell(int slot, int node) const;
  StatedSubCluster& editable(int slot);
  void drop_cell(StatedSubCluster& sub_cluster, int node);

  std::vector<ResourceKey> resources_;
  std::map<ResourceKey, Amount> total_capacities_;

  std::vector<StatedSubCluster> sub_clusters_;
  NameIndex slots_;

  QueuePaths paths_;
  std::vector<int> cell_counts_{0};
  int last_added_ = QueuePaths::kRootNode;
  int queue_count_ = 1;  ///< The root, and the nodes that have a cell.
};

/// Refuses more entries than `limits::kEntries`.
void check_entry_count(std::int64_t queues, std::int64_t sub_clusters, std::int64_t resources);

/// A capacity's resources in the order in which they are stated: memory and vcores lead, as they do
/// everywhere in YARN, and the others follow by name.
bool is_listed_before(std::string_view resource, std::string_view other);

}  // namespace fedq::model
