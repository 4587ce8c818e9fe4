// Whether the sub-clusters are fit to be rebalanced. One that is not ready, or too old, is frozen. One whose
// numbers are wrong stops the run, unless it is frozen anyway. What is wrong only on a label stops only that
// label.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fedq/io/yarn/apply.h"

#include "settings/sub_cluster_state.h"

namespace fedq::yarn {

class HealthCheck {
 public:
  /// Reads each target's version, uptime and backlog, and audits all targets, which may wait for their
  /// metrics.
  HealthCheck(ApplyPlan& plan, std::span<const ApplyTarget> targets, const ApplyOptions& options);

  /// Freezes those that are too old or not ready, in the plan's own partition. `states` are by target.
  void freeze_unfit(std::span<SubClusterState> states);
  /// The same in each other partition, after `freeze_unfit`. Returns why that must be left alone as a whole.
  std::optional<std::string> freeze_unfit_on_label(std::span<SubClusterState> states);
  /// Adds its refusals and notes, once the plan has its changes.
  void conclude();

 private:
  struct Findings {
    std::optional<std::string> too_old;
    std::optional<std::string> too_young;
    /// Each continues a sentence that begins with the sub-cluster's id.
    std::vector<std::string> faults;
    /// By label, the first such fault in each of the other partitions.
    std::map<std::string, std::string> label_faults;
    /// As frozen, by the caller.
    bool is_marked = false;
    /// In the plan's own partition.
    bool is_frozen = false;
  };

  void take(const Finding& error, const std::string& own_partition);
  /// Returns why it must wait, if nothing else keeps it from changing.
  static std::optional<std::string> freeze_if_unfit(SubClusterState& state, const Findings& found);

  ApplyPlan& plan_;
  std::vector<Findings> findings_;
  /// Why sub-clusters that could otherwise change are frozen for now.
  std::vector<std::string> waits_;
  /// By label, a fault that is no one sub-cluster's.
  std::map<std::string, std::string> label_faults_;
  /// Whether any partition has the two sub-clusters that it takes to move a guarantee.
  bool has_two_to_move_ = false;
  /// Whether any sub-cluster has nodes in the plan's own partition.
  bool has_own_nodes_ = false;
};

}  // namespace fedq::yarn
