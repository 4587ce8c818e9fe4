// The leaves that a sub-cluster would create on demand.
//
// No scenario has the scheduler's template, so a new leaf is taken to be like the leaves beside it, or like
// those of the same parent in another sub-cluster that creates them. docs/formats.md has the rules.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "fedq/model/federation_builder.h"
#include "fedq/model/unlabelled.h"

#include "quota/capacities.h"

namespace fedq::detail {

class NewQueues {
 public:
  /// `capacities` are by resource.
  NewQueues(const Federation& federation, std::span<const Capacities<Narrow>> capacities)
      : federation_(federation), capacities_(capacities) {}

  /// False if the cell runs work of its own, as only a leaf can.
  bool can_have_children(Cell parent) const;
  /// The local max that a new child would have.
  Amount max(Cell parent, ResourceId resource) const;
  /// States the new children, and what they take from their siblings. Steady shares are left to
  /// `with_steady_shares_after`.
  void create(Cell parent, std::span<const std::string_view> names, FederationBuilder& builder) const;

 private:
  struct Family {
    std::vector<QueueId> siblings;
    bool has_steady_shares = false;
    /// The leaves that show the template, and the sub-cluster that they are in.
    std::vector<QueueId> examples;
    SubClusterId home{};
    /// The example whose guarantee most of them have.
    std::optional<QueueId> typical;
    /// By resource: the max, if they all state the same one.
    std::vector<Quota> max;
  };
  struct Child {
    std::string_view name;
    CellEditor editor;
  };

  const Family& family(Cell parent) const;
  Family find_family(Cell parent) const;
  std::vector<QueueId> children(Cell parent) const;
  std::vector<QueueId> leaves(Cell parent) const;
  bool has_steady_shares(Cell parent) const;
  std::optional<QueueId> most_typical(std::span<const QueueId> examples, SubClusterId home) const;

  Quota guarantee(QueueId queue, SubClusterId sub_cluster, ResourceId resource) const;
  /// 0 for an amount.
  double percent(QueueId queue, SubClusterId sub_cluster, ResourceId resource) const;
  /// Whether the children's percentages add up to 100, as weights always do.
  bool is_dealt_out(Cell parent, ResourceId resource) const;
  /// On the scale of the siblings' percentages.
  double weight_of(Cell parent, std::string_view name, ResourceId resource) const;

  CellSettings settings_below(Cell parent) const;
  void dilute(Cell parent, std::span<const Child> added, ResourceId resource,
              FederationBuilder& builder) const;
  void fill_room(Cell parent, std::span<const Child> added, ResourceId resource, ResourceKey key) const;

  const Federation& federation_;
  std::span<const Capacities<Narrow>> capacities_;
  mutable std::map<std::pair<QueueId, SubClusterId>, Family> families_;
};

}  // namespace fedq::detail
