// Writes rebalanced guarantees to Capacity Schedulers, and takes them back. docs/applying.md is the manual.
//
//   const ApplyPlan plan = plan_rebalancing(targets, engine, options);  // only reads
//   if (plan.refusals.empty()) carry_out(plan, targets, options);
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fedq/io/yarn/source.h"
#include "fedq/model/federation.h"

namespace fedq::yarn {

/// A Capacity Scheduler's properties, by their whole names. An empty value is the same as none.
using Properties = std::map<std::string, std::string, std::less<>>;

/// Of `yarn.scheduler.capacity.<queue>.<key>`. An empty value means that it is not set.
struct SettingChange {
  std::string queue;
  std::string key;
  std::string before;
  std::string after;

  bool operator==(const SettingChange&) const = default;
  /// Whether it is fedq's own record, which the scheduler does not read.
  bool is_record() const;
};

/// What bounds a `zk` store. It keeps the configuration in one znode, and a log of changes in another.
struct ZooKeeperStore {
  /// The most that a znode can hold.
  std::int64_t znode_bytes = 0;
  /// `yarn.scheduler.configuration.store.max-logs`. At 0 there is no log.
  std::int64_t max_logs = 0;
  /// How many changes it has ever taken.
  std::int64_t writes = 0;
};

/// One sub-cluster's `scheduler-conf`. A `ClusterError` means that there was no clear answer.
class ConfigurationStore {
 public:
  virtual ~ConfigurationStore() = default;

  /// Empty only on evidence that the configuration cannot be changed this way. Throws a `TurnedAway` if it
  /// is hidden from this caller.
  virtual std::optional<Properties> read() = 0;
  /// Empty if it is a store of another kind.
  virtual std::optional<ZooKeeperStore> zookeeper() = 0;
  /// Returns the reason if the ResourceManager refuses. A write is whole or not at all. One without changes
  /// makes the scheduler load its configuration again.
  virtual std::optional<std::string> write(std::span<const SettingChange> changes) = 0;
};

struct ApplyTarget {
  std::string id;
  /// Tells it from another federation's sub-cluster of the same id.
  std::string address;
  std::shared_ptr<Source> source;
  std::shared_ptr<ConfigurationStore> store;
  /// A rebalancing leaves it alone, and goes ahead even if its store turns the caller away.
  bool frozen = false;
};

struct ApplyOptions {
  /// For backups, the journal and the lock.
  std::filesystem::path state_folder;
  std::string partition;
  /// The least time between two rebalancings, by any fedq.
  std::chrono::milliseconds cool_down = std::chrono::minutes(30);
  /// How long a ResourceManager must have run, so that its nodes and applications are back.
  std::chrono::milliseconds min_uptime = std::chrono::minutes(10);
  /// A rebalancing is not begun on a reading that is older.
  std::chrono::milliseconds stale_after = std::chrono::minutes(1);
  /// For the audit.
  std::chrono::milliseconds jmx_cache = std::chrono::seconds(10);
  /// The most running work that may lose its guarantee, as a part of its sub-cluster's capacity.
  double max_preemptable = 0.1;
  bool overwrite_edits = false;
};

/// What planning needs of the engine.
struct ApplyEngine {
  /// A fresh reading of all targets. It throws if one cannot be read.
  std::function<Federation()> snapshot;
  /// Its argument with an `applied` amount in every cell. It may be called several times.
  std::function<Federation(const Federation&)> rebalance;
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
  /// Running work that lies within its leaf's local guarantee now, and will not.
  struct Preemptable {
    std::string resource;
    Amount amount = 0;
    Amount capacity = 0;
  };
  struct SubCluster {
    std::string id;
    /// As they were read. Nothing is written if they have changed since.
    Properties properties;
    std::vector<SettingChange> changes;
    std::vector<Preemptable> preemptable;
    std::vector<std::string> notes;
    /// Of `kPromise`: the settings of the baseline that change.
    std::vector<SettingChange> promises;
  };

  /// While a run is unfinished, every plan is `kUndo` or `kFinish`, whatever was asked for.
  Action action = Action::kRebalance;
  /// When the reading began. It also names the run.
  std::chrono::sys_time<std::chrono::milliseconds> time;
  /// By target.
  std::vector<SubCluster> sub_clusters;
  std::vector<std::string> notes;
  /// Why it must not be carried out.
  std::vector<std::string> refusals;
  /// Of a rebalancing, with each parent of auto-created queues as a leaf. `after` has an `applied` amount in
  /// every cell: what the schedulers will make of the changes.
  std::optional<Federation> before;
  std::optional<Federation> after;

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

/// These change nothing. They throw a `ClusterError` if a target cannot be read.
ApplyPlan plan_rebalancing(std::span<const ApplyTarget> targets, const ApplyEngine& engine,
                           const ApplyOptions& options);
ApplyPlan plan_restoring(std::span<const ApplyTarget> targets, const ApplyOptions& options);
ApplyPlan plan_adopting(std::span<const ApplyTarget> targets, const ApplyOptions& options);
/// Throws an `InputError` for a promise that names no queue, or that is no capacity of its kind.
ApplyPlan plan_promising(std::span<const ApplyTarget> targets, const NewPromises& wishes,
                         const ApplyOptions& options);

/// Writes a backup and a journal, and changes one sub-cluster after the other. If one fails, it takes the
/// others back and throws a `ClusterError` that says how things stand. `report` gets a sentence for each
/// step. Throws an `InputError` if the plan has refusals.
void carry_out(
    const ApplyPlan& plan, std::span<const ApplyTarget> targets, const ApplyOptions& options,
    const std::function<void(const std::string&)>& report = [](const std::string&) {});

}  // namespace fedq::yarn
