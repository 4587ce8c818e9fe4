// One parent and its children in one sub-cluster, with all that decides the children's steady shares.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "fedq/model/federation.h"

namespace fedq::model {

/// What a parent has of one resource.
struct ParentsShare {
  std::string_view resource;
  /// What the scheduler divides among the children.
  long double share = 0;
  /// What their percentages are of. It is less where minima exceed what there is.
  long double guarantee = 0;
  Amount max = 0;

  bool operator==(const ParentsShare&) const = default;
};

/// What a child states of one resource.
struct ShareStatement {
  Quota guaranteed;
  Quota max;
  Amount min = 0;
  /// For a child that states no guarantee: what its own children ask for.
  long double asked_below = 0;

  bool operator==(const ShareStatement&) const = default;
};

struct FairChild {
  QueueId queue;
  std::string_view name;
  std::optional<SchedulesBy> steady_share;
  double weight = 1;
  /// In the order of the parent's resources.
  std::vector<ShareStatement> stated;
};

/// It refers to the federation's names.
struct FairFamily {
  /// The resources of which the sub-cluster has any: memory first, and then by name.
  std::vector<ParentsShare> parent;
  /// By name.
  std::vector<FairChild> children;
  bool amounts_first = false;

  const FairChild* find(std::string_view name) const;
  /// By child, as the solver will resolve the statements.
  std::vector<std::vector<ParentsShare>> shares() const;
  /// By child: whether its guarantee is its steady share, to within the scheduler's rounding.
  std::vector<bool> follows_weights() const;
  /// Of the children that have `steady_share`.
  void restate_shares();
};

std::vector<ParentsShare> roots_shares(const Federation& federation, SubClusterId sub_cluster);
FairFamily read_family(const Federation& federation, SubClusterId sub_cluster, QueueId parent,
                       std::vector<ParentsShare> shares);

}  // namespace fedq::model
