// Writes rebalanced guarantees to schedulers or to their files, and takes them back. docs/applying.md is the
// manual. This header belongs to the library fedq::apply, which is part of fedq::fedq.
//
//   const ApplyPlan plan = plan_rebalancing(targets, options);  // only reads
//   if (plan.refusals.empty()) carry_out(plan, targets, options);
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fedq/engine/rebalance.h"
#include "fedq/engine/snapshot.h"
#include "fedq/io/yarn/audit.h"
#include "fedq/io/yarn/feed.h"
#include "fedq/io/yarn/store.h"
#include "fedq/model/federation.h"
#include "fedq/model/honoured.h"

namespace fedq::yarn {

/// These defaults are also those of `fedq apply`.
struct ApplyOptions {
  /// A run moves a guarantee by at most this part of its sub-cluster.
  static constexpr double kDefaultMaxStep = 0.05;

  /// For backups, the journal and the lock.
  std::filesystem::path state_folder;
  /// The only partition to rebalance; without one, all are. A promise is for this one, or else for the
  /// default one. It replaces the `partition` of `federation` and of `feeds`.
  std::optional<std::string> partition;
  /// The least time between two rebalancings, by any fedq.
  std::chrono::milliseconds cool_down = std::chrono::minutes(30);
  /// How long a ResourceManager must have run, so that its nodes and applications are back.
  std::chrono::milliseconds min_uptime = std::chrono::minutes(10);
  /// A rebalancing is not begun on a reading that is older.
  std::chrono::milliseconds stale_after = std::chrono::minutes(1);
  /// For the audit that precedes a rebalancing.
  std::chrono::milliseconds jmx_cache = AuditOptions().jmx_cache;
  /// The most running work that may lose its guarantee, as a part of its partition in its sub-cluster.
  double max_preemptable = 0.1;
  /// Goes ahead though someone has edited a setting that fedq wrote.
  bool overwrite_edits = false;
  /// Without a `max_step` it has `kDefaultMaxStep`. A step of 1 lifts the limit.
  RebalanceOptions rebalance{.max_step = kDefaultMaxStep};
  /// How the targets are read for a rebalancing.
  FederationSettings federation;
  FeedOptions feeds;
  /// Turn it off where nobody would deploy a rewritten file. Files are then only read, and their sub-clusters
  /// are frozen.
  bool rewrites_files = true;
};

struct ApplyPlan {
  enum class Action : std::uint8_t {
    kRebalance,
    kRestore,  ///< The baseline is put back in force, in all partitions.
    kAdopt,    ///< What is in force becomes the baseline.
    kPromise,  ///< The baseline of some queues changes.
    kUndo,     ///< An interrupted run is taken back.
    kFinish,   ///< An interrupted run is completed.
  };
  /// Running work that lies within its leaf's local guarantee now and will not, or that a lowered max has
  /// preempted.
  struct Preemptable {
    std::string resource;
    Amount amount = 0;
    Amount capacity = 0;
  };
  struct SubCluster {
    std::string id;
    /// The configuration as it was read. Nothing is written if it has changed since.
    Properties properties;
    /// Of all partitions. They are written in one request.
    std::vector<SettingChange> changes;
    std::vector<Preemptable> preemptable;
    std::vector<std::string> notes;
    /// Of `kPromise`: the settings of the baseline that change.
    std::vector<SettingChange> promises;
    /// The file that gets the changes. Empty if the ResourceManager does.
    std::filesystem::path file;
  };
  /// What a rebalancing of all partitions does on one label. The plan's own `preemptable`, `before` and
  /// `after` are then the default partition's.
  struct Partition {
    std::string label;
    /// Why none of its guarantees can move in this run. That does not hold up the other partitions.
    std::optional<std::string> left_alone;
    /// In the order of the targets, and without `properties`. Their `changes` repeat those of the plan's that
    /// are this label's own settings.
    std::vector<SubCluster> sub_clusters;
    Federation before;
    Federation after;
  };

  /// While a run is unfinished, every plan is `kUndo` or `kFinish`, whatever was asked for.
  Action action = Action::kRebalance;
  /// When the reading began. This time also names the run.
  std::chrono::sys_time<std::chrono::milliseconds> time;
  /// In the order of the targets.
  std::vector<SubCluster> sub_clusters;
  std::vector<std::string> notes;
  /// Why the plan must not be carried out.
  std::vector<std::string> refusals;
  /// Of a rebalancing, with each parent of auto-created queues as a leaf. `after` has an `applied` amount in
  /// every cell: what the schedulers will make of the changes.
  std::optional<Federation> before;
  std::optional<Federation> after;
  /// By label.
  std::vector<Partition> partitions;

  bool has_changes() const;
  bool is_recovery() const { return action == Action::kUndo || action == Action::kFinish; }
};

/// A queue's `capacity` in the baseline of one sub-cluster, in the scheduler's words.
struct Promise {
  std::string sub_cluster;
  std::string queue;
  std::string capacity;
};

struct NewPromises {
  std::vector<Promise> promises;
  /// Each setting that someone has changed since fedq wrote it joins the baseline as it is now.
  bool adopt_edits = false;
};

/// The four planning functions change nothing. They throw a `ClusterError` if a target cannot be read.
///
/// `on_reading` gets the federation as it was read, with its warnings, before any move is planned.
ApplyPlan plan_rebalancing(std::span<const ApplyTarget> targets, const ApplyOptions& options,
                           const std::function<void(const Federation&)>& on_reading = {});
ApplyPlan plan_restoring(std::span<const ApplyTarget> targets, const ApplyOptions& options);
ApplyPlan plan_adopting(std::span<const ApplyTarget> targets, const ApplyOptions& options);
/// Throws an `InputError` for a promise that names no queue, or that is no capacity of its kind.
ApplyPlan plan_promising(std::span<const ApplyTarget> targets, const NewPromises& wishes,
                         const ApplyOptions& options);

/// What a planned rebalancing gains, and what it leaves unplaced.
struct PlanOutlook {
  /// What ResourceManagers acting alone honour `now` and `then`, and what the global allocation does.
  struct Resource {
    std::string name;
    Honoured now;
    Honoured then;
    Honoured ideal;
  };
  /// A leaf whose local guarantees will add up to less than its global one, by more than rounding.
  struct Shortfall {
    std::string queue;
    std::string resource;
    Amount promised = 0;
    Amount then = 0;
  };
  /// A queue whose local maxima will not add up to its global one, by more than rounding.
  struct UnmetMax {
    std::string queue;
    std::string resource;
    Amount global = 0;
    Amount then = 0;
  };

  std::vector<Resource> resources;
  std::vector<Shortfall> shortfalls;
  std::vector<UnmetMax> unmet_maxima;
};

/// Empty unless the plan has a rebalancing.
std::optional<PlanOutlook> outlook_of(const ApplyPlan& plan);
/// For the `before` and `after` of one of a plan's `partitions`.
PlanOutlook outlook_of(const Federation& before, const Federation& after);

/// Writes a backup and a journal, and changes one sub-cluster after the other. If one fails, it takes the
/// others back and throws a `ClusterError` that says how things stand. `report` gets a sentence for each
/// step. Throws an `InputError` if the plan has refusals.
void carry_out(
    const ApplyPlan& plan, std::span<const ApplyTarget> targets, const ApplyOptions& options,
    const std::function<void(const std::string&)>& report = [](const std::string&) {});

}  // namespace fedq::yarn
