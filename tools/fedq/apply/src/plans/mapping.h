// Maps a scheduler's positions and units to the ids and units of a federation, whose units may be smaller.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fedq/model/delta.h"

#include "settings/sub_cluster_state.h"

namespace fedq::yarn {

/// Precondition: every federation that a method gets has the ids of the one that the mapping was made with.
class SubClusterMapping {
 public:
  SubClusterMapping(const Federation& federation, const std::string& id, const SubClusterState& state);

  const SubClusterState& state() const { return state_; }
  SubClusterId id() const { return id_; }
  ResourceId resource(std::size_t position) const { return resources_[position]; }
  /// Empty for the root and for a queue that is folded into its unit.
  std::optional<QueueId> queue(std::size_t position) const { return queues_[position]; }

  /// Whether the federation shows the same cluster and the same baseline as the scheduler.
  bool agrees() const;
  /// The `applied` amount, in the federation's units. Precondition: the queue is in the federation, and every
  /// cell has such an amount.
  Amount applied(const Federation& federation, std::size_t queue, std::size_t resource) const;
  /// From the scheduler's units to the federation's, and back.
  Amount to_federation(Amount amount, std::size_t resource) const;
  Amount to_scheduler(Amount amount, std::size_t resource) const;
  /// In the federation's units, with all its resources.
  AmountMap amount_map(const Amounts& amounts) const;
  /// The change that puts these guarantees, by position, in force in the federation.
  SubClusterChange change_to(std::span<const Amounts> guarantees) const;

 private:
  Federation federation_;
  SubClusterId id_;
  const SubClusterState& state_;
  std::vector<ResourceId> resources_;
  std::vector<std::optional<QueueId>> queues_;
};

}  // namespace fedq::yarn
