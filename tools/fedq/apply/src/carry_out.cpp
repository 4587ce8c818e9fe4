// YARN has neither transactions nor compare-and-set. So each sub-cluster is read just before it is written
// and again after, and the journal stays until every one is known to be all new or all old.
//
// scheduler-conf/validate is not used. It starts a second scheduler, which adds the cluster's size to the
// metric CapabilityMB, cannot open a leveldb store, and overlooks keys that are to be unset. A write makes
// the same checks, and the ResourceManager keeps its old configuration if they fail.
#include <algorithm>

#include <fmt/format.h>

#include "fedq/io/yarn/apply.h"
#include "fedq/io/yarn/file_store.h"
#include "fedq/io/yarn/records.h"
#include "fedq/io/yarn/state_folder.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "guards/zookeeper_log.h"

namespace fedq::yarn {
namespace {

using Report = std::function<void(const std::string&)>;

/// The change of one sub-cluster.
struct SubClusterWrite {
  const ApplyPlan::SubCluster& part;
  ConfigurationStore& store;
  std::optional<ZooKeeperStore> zookeeper;

  std::string name() const { return printable(part.id); }

  Properties read() const {
    std::optional<Properties> properties = store.read();
    if (!properties) throw ClusterError("its configuration can no longer be changed");
    return *std::move(properties);
  }
  bool holds(const Properties& properties, std::string SettingChange::*side) const {
    return std::ranges::all_of(part.changes, [&](const SettingChange& change) {
      return setting(properties, change.queue, change.key) == change.*side;
    });
  }
  void require_unchanged() const {
    if (read() != part.properties)
      throw ClusterError("its configuration has changed since the plan was made");
  }
  void confirm(std::string SettingChange::*side) const {
    if (!holds(read(), side)) throw ClusterError("it took the change, but does not show it");
  }

  /// Sends the empty requests that keep a `zk` store's log small. They count even if they are refused.
  void pad(std::span<const SettingChange> changes) const {
    for (int left = zookeeper ? padding_for(*zookeeper, part.properties, changes) : 0; left > 0; --left)
      store.write({});
  }
  std::optional<std::string> send(std::span<const SettingChange> changes) const {
    std::optional<std::string> refusal = store.write(changes);
    // Hadoop 3.3 keeps its old configuration, but leaves the queues that it had reached as they were to be.
    if (refusal) store.write({});
    return refusal;
  }
  std::string hint() const {
    if (!zookeeper || zookeeper->max_logs <= 0) return "";
    return fmt::format(" (if the log of its zk store is full, set {} to 0 and restart it)", kMaxLogsSetting);
  }

  /// Returns whether there was anything to take back.
  bool take_back() const {
    const Properties properties = read();
    if (holds(properties, &SettingChange::before)) return false;
    if (!holds(properties, &SettingChange::after))
      throw ClusterError("someone else has changed it meanwhile");
    const std::vector<SettingChange> reverse = reversed(part.changes);
    pad(reverse);
    if (const auto refusal = send(reverse)) throw ClusterError(*refusal);
    confirm(&SettingChange::before);
    return true;
  }
};

SubClusterWrite prepare(const ApplyPlan& plan, const ApplyPlan::SubCluster& part, ConfigurationStore& store,
                        const Report& report) {
  SubClusterWrite write{part, store};
  try {
    write.require_unchanged();
    try {
      write.zookeeper = store.zookeeper();
    } catch (const ClusterError& error) {
      // Each rebalancing has left room for the way back.
      if (plan.action == ApplyPlan::Action::kRebalance) throw;
      report(fmt::format("{}: going ahead without its store's limits: {}", write.name(), error.what()));
    }
  } catch (const ClusterError& error) {
    throw ClusterError(fmt::format("{}: {}; nothing was changed", write.name(), error.what()));
  }
  return write;
}

/// Returns whether all sub-clusters are known to be as they were.
bool roll_back(std::span<const SubClusterWrite> writes, const Report& report) {
  bool is_whole = true;
  for (; !writes.empty(); writes = writes.first(writes.size() - 1)) {
    const SubClusterWrite& write = writes.back();
    try {
      if (write.take_back()) report(write.name() + ": rolled back");
    } catch (const ClusterError& error) {
      report(fmt::format("{}: could not be rolled back: {}", write.name(), error.what()));
      is_whole = false;
    }
  }
  return is_whole;
}

void write_all(const ApplyPlan& plan, const std::vector<SubClusterWrite>& writes, const StateFolder& folder,
               const Report& report) {
  std::size_t sent = 0;
  for (const SubClusterWrite& write : writes) {
    // A request that got no answer may still take effect.
    bool is_unanswered = false;
    bool is_writing = true;
    try {
      write.pad(write.part.changes);
      is_writing = false;
      write.require_unchanged();
      ++sent;
      is_unanswered = is_writing = true;
      const std::optional<std::string> refusal = write.send(write.part.changes);
      is_unanswered = is_writing = false;
      if (refusal) throw ClusterError("it refuses the change: " + *refusal);
      write.confirm(&SettingChange::after);
    } catch (const ClusterError& error) {
      const bool is_settled =
          !plan.is_recovery() && roll_back(std::span(writes).first(sent), report) && !is_unanswered;
      if (is_settled) folder.close_journal();
      folder.note_failure(write.part.id);
      throw ClusterError(fmt::format("{}: {}{}; {}", write.name(), error.what(),
                                     is_writing ? write.hint() : "",
                                     is_settled ? "every sub-cluster is as it was"
                                                : "the run is unfinished, and the next one will settle it"));
    }
    report(write.name() + (write.part.file.empty() ? ": changed" : ": its file is rewritten"));
  }
}

Journal journal_of(const ApplyPlan& plan, std::span<const ApplyTarget> targets) {
  Journal run{.time_ms = plan.time.time_since_epoch().count(),
              .is_rebalancing = plan.action == ApplyPlan::Action::kRebalance,
              .is_padded = true};
  for (std::size_t target = 0; target < targets.size(); ++target) {
    const ApplyPlan::SubCluster& part = plan.sub_clusters[target];
    run.entries.push_back(
        {part.id, targets[target].address, part.changes, part.file.empty() ? part.properties : Properties()});
  }
  return run;
}

void back_up(const Journal& run, std::span<const ApplyTarget> targets, const StateFolder& folder,
             const Report& report) {
  for (std::size_t position = 0; position < targets.size(); ++position) {
    const ApplyTarget& target = targets[position];
    if (!target.file || run.entries[position].changes.empty()) continue;
    report(fmt::format("backup of the file of {}: {}", printable(target.id),
                       folder.write_copy(run, position, target.file->bytes()).string()));
  }
  report("backup: " + folder.write_backup(run).string());
}

void ask_to_deploy(const ApplyPlan& plan, std::span<const ApplyTarget> targets, const Report& report) {
  for (std::size_t position = 0; position < targets.size(); ++position) {
    const ApplyTarget& target = targets[position];
    if (!target.file || plan.sub_clusters[position].changes.empty()) continue;
    report(fmt::format("{}: not in force until you deploy {} to its ResourceManagers{}", printable(target.id),
                       printable(target.file->path().string()),
                       target.file->kind() == SchedulerKind::kFair
                           ? ", which reload it by themselves"
                           : " and run \"yarn rmadmin -refreshQueues\""));
  }
}

}  // namespace

bool ApplyPlan::has_changes() const {
  return std::ranges::any_of(sub_clusters, [](const SubCluster& part) { return !part.changes.empty(); });
}

void carry_out(const ApplyPlan& plan, std::span<const ApplyTarget> targets, const ApplyOptions& options,
               const Report& report) {
  if (!plan.refusals.empty()) throw InputError("the plan is refused: " + plan.refusals.front());
  if (!std::ranges::equal(plan.sub_clusters, targets, {}, &ApplyPlan::SubCluster::id, &ApplyTarget::id))
    throw InputError("the plan was made for other sub-clusters");
  if (!plan.has_changes() && !plan.is_recovery()) return;

  const StateFolder folder(options.state_folder);
  const std::optional<Journal> journal = read_journal(options.state_folder);
  if (journal.has_value() != plan.is_recovery() ||
      (journal && journal->time_ms > plan.time.time_since_epoch().count())) {
    throw ClusterError("another run has come between the plan and now; nothing was changed");
  }
  // A sub-cluster that keeps failing goes first, so that the others are not changed and rolled back in every
  // run.
  const std::string failed_last = folder.last_failure();
  std::vector<SubClusterWrite> writes;
  for (const bool is_first : {true, false}) {
    for (std::size_t target = 0; target < targets.size(); ++target) {
      const ApplyPlan::SubCluster& part = plan.sub_clusters[target];
      if (!part.changes.empty() && (part.id == failed_last) == is_first)
        writes.push_back(prepare(plan, part, *targets[target].store, report));
    }
  }
  if (plan.action == ApplyPlan::Action::kRebalance &&
      std::chrono::system_clock::now() - plan.time > options.stale_after) {
    throw ClusterError("the reading is stale by now; nothing was changed");
  }
  const Journal run = journal_of(plan, targets);
  if (!writes.empty()) back_up(run, targets, folder, report);
  if (!plan.is_recovery()) folder.open_journal(run);
  write_all(plan, writes, folder, report);
  folder.close_journal();
  if (!plan.is_recovery()) folder.forget_failure();
  ask_to_deploy(plan, targets, report);
}

}  // namespace fedq::yarn
