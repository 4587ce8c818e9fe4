// `fedq apply` as a library: plans changes to a cluster's schedulers within the config's limits, and carries
// them out if it is told to. docs/applying.md is the manual.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "fedq/io/yarn/apply.h"
#include "fedq/runtime/cluster.h"

namespace fedq::runtime {

struct ApplyRequest {
  enum class Goal : std::uint8_t { kRebalance, kRestore, kAdopt, kPromise };

  Goal goal = Goal::kRebalance;
  /// Only `kPromise` reads these.
  yarn::NewPromises promises;
  /// A dry run plans, and changes nothing.
  bool dry_run = true;
};

enum class ApplyOutcome : std::uint8_t {
  kRefused,  ///< The last plan's `refusals` say why.
  kNothingToChange,
  kOnlyPlanned,
  kCarriedOut,
  /// An unfinished run was settled in place of the rebalancing, which waits for the next run.
  kOnlyRecovered,
};

/// Follows a run as it goes, so it knows how far a run had come that ends in an exception.
struct ApplyListener {
  Warn on_warning = [](std::string_view /*sentence*/) {};
  std::function<void(const yarn::ApplyPlan&)> on_plan = [](const yarn::ApplyPlan& /*plan*/) {};
  std::function<void(const std::string&)> on_step = [](const std::string& /*sentence*/) {};
  /// The last plan is in force.
  std::function<void()> on_carried_out = [] {};
};

/// It has connections of its own, which serve one call at a time.
class Applier {
 public:
  /// What is done with the sub-clusters' queue files. A rewritten one is in force only once it is deployed.
  enum class Files : std::uint8_t { kRewrite, kOnlyRead };

  /// Sends nothing. Throws an `InputError` unless every sub-cluster is live and there is a state folder.
  explicit Applier(const Cluster& cluster, Files files = Files::kRewrite);

  /// Plans and, unless it is a dry run, carries out. An unfinished earlier run is settled first. Throws a
  /// `ClusterError` if a sub-cluster cannot be read or changed, and what `Cluster::check_identities` does.
  ApplyOutcome run(const ApplyRequest& request = {}, const ApplyListener& listener = {}) const;

  /// The two halves of `run`, for a caller that decides in between.
  yarn::ApplyPlan plan(const ApplyRequest& request = {}, const ApplyListener& listener = {}) const;
  void carry_out(const yarn::ApplyPlan& plan, const ApplyListener& listener = {}) const;

  const yarn::ApplyOptions& options() const { return options_; }

 private:
  Cluster cluster_;
  yarn::ApplyOptions options_;
  std::vector<yarn::ApplyTarget> targets_;
};

}  // namespace fedq::runtime
