// One partition's share of a rebalancing: its new capacities and maxima in every sub-cluster. The limits that
// go with them depend on all partitions, and so are not here.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plans/moves.h"

namespace fedq::yarn {

/// Positions and vectors are by target. Nothing moves until `find` is called.
class PartitionMoves {
 public:
  /// `partition` carries no others, and `states` say which sub-clusters are frozen in it.
  PartitionMoves(const Federation& partition, std::span<const ApplyTarget> targets,
                 std::vector<SubClusterState> states);
  /// The mappings refer to the states, which a copy would leave behind.
  PartitionMoves(const PartitionMoves&) = delete;
  PartitionMoves& operator=(const PartitionMoves&) = delete;

  /// Why no moves can be found from what was read. Each sentence names its sub-cluster.
  std::vector<std::string> why_unusable() const;
  void find(const RebalanceOptions& options);
  /// With a reason, everything stays as it is in force. Without one, what was found counts again.
  void leave_alone(std::optional<std::string> reason) { left_alone_ = std::move(reason); }

  const std::string& label() const { return before_.partition(); }
  const std::optional<std::string>& left_alone() const { return left_alone_; }
  const std::vector<SubClusterState>& states() const { return states_; }
  /// Null if the plan has no say in that sub-cluster's capacities.
  const Encoding* encoding(std::size_t position) const;
  bool has_moves() const;
  /// Each one's id, notes and preemptable work.
  std::vector<ApplyPlan::SubCluster> parts() const;

  const Federation& before() const { return before_; }
  /// With the user limits that the plan's changes put in force.
  Federation after(const ApplyPlan& plan) const;

 private:
  std::vector<ApplyPlan::Preemptable> preemptable(std::size_t position) const;
  bool has_found() const { return moves_ && !left_alone_; }

  std::vector<SubClusterState> states_;
  Federation before_;
  std::vector<SubClusterMapping> mappings_;
  std::optional<Moves> moves_;
  std::optional<std::string> left_alone_;
};

}  // namespace fedq::yarn
