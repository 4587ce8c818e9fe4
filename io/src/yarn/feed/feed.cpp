// YARN has no delta protocol. A poll reads the queues' beans and a few counters, reads the much larger tree
// only if those show that it has changed, and reports the difference from the last poll.
#include "fedq/io/yarn/feed.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include <fmt/core.h>

#include "fedq/io/yarn/partition.h"
#include "fedq/json/decimal.h"
#include "fedq/json/document.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "yarn/feed/cell_rules.h"
#include "yarn/feed/changes.h"
#include "yarn/feed/configuration_watch.h"
#include "yarn/feed/fair_weights.h"
#include "yarn/feed/stored_rules.h"
#include "yarn/feed/system_limit.h"
#include "yarn/replies/cluster_replies.h"

namespace fedq::yarn {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kShortestTreePeriod = std::chrono::seconds(10);
constexpr std::chrono::milliseconds kTreePeriodPerQueue{100};
constexpr int kMostTreeReads = 3;

/// What the feeds of one federation know together.
struct FeedPeers {
  explicit FeedPeers(std::size_t members) : units(members), lacks_partition(members) {}

  UnitAgreement units;
  std::vector<std::atomic<bool>> lacks_partition;
};

/// While the fingerprint stays the same, so does the tree. It is read before the tree, so the tree is never
/// the older of the two.
struct TreeFingerprint {
  RmEpoch epoch;
  std::uint64_t bean_shapes = 0;
  std::map<std::string, std::int64_t> counters;
  /// Empty if a change to the configuration would not show. The tree is then read at every poll.
  std::optional<std::string> configuration;

  bool operator==(const TreeFingerprint&) const = default;
};

std::uint64_t sum_of_shapes(const std::optional<QueueBeans>& beans) {
  std::uint64_t sum = 0;
  if (!beans) return sum;
  for (const QueueBean& bean : beans->beans) sum += bean.shape;
  if (beans->default_beans) {
    for (const QueueBean& bean : *beans->default_beans) sum += bean.shape;
  }
  return sum;
}

Fairness fairness_of(const Scheduler& scheduler, const std::optional<QueueBeans>& beans) {
  // Under the default calculator no bean has more than one vcore as its max.
  const bool counts_vcores =
      beans && std::ranges::any_of(beans->of_default_partition(),
                                   [](const QueueBean& bean) { return bean.max_vcores > 1; });
  return scheduler.weighs_all_resources || counts_vcores ? Fairness::kDominant : Fairness::kMemory;
}

/// The default calculator looks at memory alone, so a queue runs though its absolute max names no vcores.
void lift_ignored_maxima(Scheduler& scheduler, Fairness fairness) {
  if (scheduler.kind != SchedulerKind::kCapacity || fairness != Fairness::kMemory) return;
  for (SchedulerQueue& queue : scheduler.queues) {
    if (queue.max[kMemory] > 0 && queue.max[kVcores] == 0)
      queue.max[kVcores] = scheduler.queues[queue.parent].max[kVcores];
  }
}

HealthReading health_without_jmx(const std::string& refusal) {
  return {.warnings = {fmt::format(
              "/jmx is closed to this user, so the load is read from the queue tree at every poll, and its "
              "launch delays and event backlog are unknown ({})",
              refusal)}};
}

class ResourceManagerFeed final : public Feed {
 public:
  ResourceManagerFeed(SubClusterSource source, FeedOptions options, std::shared_ptr<FeedPeers> peers,
                      std::size_t member)
      : id_(std::move(source.id)),
        source_(std::move(source.source)),
        options_(std::move(options)),
        peers_(std::move(peers)),
        member_(member) {}

  std::string sub_cluster() const override { return id_; }
  void reset() override { reported_.reset(); }

  Poll poll(const std::stop_token& stop) override {
    try {
      return read(stop);
    } catch (...) {
      peers_->units.excuse(member_);
      throw;
    }
  }

 private:
  struct State {
    TreeFingerprint fingerprint;
    /// When the tree was last read because it was due or its fingerprint had changed.
    Clock::time_point tree_read;
    Reading reading;
  };

  std::string label() const { return options_.partition.value_or(""); }

  Poll read(const std::stop_token& stop) {
    const RmEpoch epoch = read_epoch(*source_, stop);
    const BeansReading jmx = read_queue_beans(*source_, label(), stop);
    const std::optional<QueueBeans>& beans = jmx.beans;
    HealthReading status = jmx.refusal ? health_without_jmx(*jmx.refusal) : read_health(*source_, stop);
    if (std::exchange(epoch_, epoch) != epoch) {
      configuration_ = {};
      system_limit_ = {};
      fair_preemption_.reset();
    }
    TreeFingerprint fingerprint{epoch, sum_of_shapes(beans), std::move(status.change_counters),
                                configuration_.fingerprint(*source_, status, stop)};
    State state = next_state(std::move(fingerprint), beans, stop);
    state.reading.settings = find_rules(*state.reading.tree, beans, status, stop);

    const Tree& tree = *state.reading.tree;
    Poll poll{.change = change_between(reported_ ? &reported_->reading : nullptr, state.reading),
              .health = std::move(status.health)};
    poll.change.id = id_;
    poll.health.node_labels = tree.scheduler.partitions_with_nodes;
    poll.health.partition_resources = tree.scheduler.partition_resources;
    if (tree.scheduler.has_partition) poll.fairness = fairness_of(tree.scheduler, beans);
    if (epoch.started_ms) {
      poll.health.active_since =
          std::chrono::system_clock::time_point(std::chrono::milliseconds(*epoch.started_ms));
    }
    const auto warn = [&](const std::vector<std::string>& warnings) {
      for (const std::string& each : warnings)
        poll.warnings.push_back(fmt::format("{}: {}", printable(id_), each));
    };
    warn(tree.scheduler.warnings);
    warn(tree.warnings);
    warn(state.reading.load.warnings());
    warn(status.warnings);
    reported_ = std::move(state);
    return poll;
  }

  /// Some changes do not show in the fingerprint. A small tree is cheap, so it is checked for them more
  /// often.
  bool tree_is_due() const {
    if (!reported_) return true;
    const auto queues = std::ssize(reported_->reading.tree->scheduler.queues);
    const std::chrono::milliseconds by_size = std::max(kShortestTreePeriod, kTreePeriodPerQueue * queues);
    return Clock::now() - reported_->tree_read >= std::min(by_size, options_.tree_period);
  }

  State next_state(TreeFingerprint fingerprint, const std::optional<QueueBeans>& beans,
                   const std::stop_token& stop) {
    const bool is_tree_stale = tree_is_due() || reported_->fingerprint != fingerprint;
    if (!is_tree_stale && fingerprint.configuration) {
      Reading reading = reading_of(reported_->reading.tree, beans);
      if (!reading.load.needs_fresh_tree(reported_->reading.load)) {
        return {std::move(fingerprint), reported_->tree_read, std::move(reading)};
      }
    }
    const Clock::time_point read = is_tree_stale ? Clock::now() : reported_->tree_read;
    return {std::move(fingerprint), read, reading_of(read_tree(beans, is_tree_stale, stop), beans)};
  }

  Reading reading_of(const std::shared_ptr<const Tree>& tree, const std::optional<QueueBeans>& beans) const {
    if (tree->overrules_beans)
      return {tree, LeafLoad(tree->scheduler, std::nullopt, /*beans_are_lazy=*/false)};
    return {tree, LeafLoad(tree->scheduler, beans, /*beans_are_lazy=*/!label().empty())};
  }

  std::vector<CellSettings> find_rules(const Tree& tree, const std::optional<QueueBeans>& beans,
                                       HealthReading& status, const std::stop_token& stop) {
    const Scheduler& scheduler = tree.scheduler;
    const ActivityByQueue activity = activity_by_queue(scheduler, beans);
    const std::vector<Applications> applications = count_applications(scheduler, tree.activity, activity);
    const auto rules_under = [&](std::optional<std::int64_t> system_limit) {
      const std::vector<bool> closed = closed_queues(scheduler, applications, activity, system_limit);
      status.health.application_room = application_room(scheduler, applications, closed, system_limit);
      return cell_rules(scheduler, applications, closed, tree.activity, activity);
    };
    if (scheduler.kind == SchedulerKind::kFair || tree.system_limit || scheduler.has_stock_limit)
      return rules_under(tree.system_limit);
    try {
      system_limit_.look(*source_, applications[0].accepted, status.rejections, stop);
    } catch (const ClusterError& error) {
      if (stop.stop_requested()) throw;
      status.warnings.push_back(
          fmt::format("whether it is at its own maximum-applications is unknown: {}", error.what()));
    }
    return rules_under(system_limit_.limit());
  }

  /// A tree from before an `apply` and a baseline from after it do not belong together.
  std::shared_ptr<const Tree> read_tree(const std::optional<QueueBeans>& beans, bool is_tree_stale,
                                        const std::stop_token& stop) {
    for (int reads = 0; reads < kMostTreeReads; ++reads) {
      auto tree = std::make_shared<Tree>(Tree{read_scheduler(*source_, label(), stop)});
      Scheduler& scheduler = tree->scheduler;
      choose_units(*tree, stop);
      check_partition(*tree);
      const StoredConfiguration stored = configuration_.read(*source_, scheduler, is_tree_stale, stop);
      if (configuration_.has_changed(*source_, stop)) continue;
      lift_ignored_maxima(scheduler, fairness_of(scheduler, beans));
      tree->activity = activity_by_queue(scheduler, beans);
      tree->overrules_beans = beans && mixes_partitions(*beans, scheduler, epoch_.release);
      if (scheduler.kind == SchedulerKind::kFair) take_fair_rules(*tree, stop);
      take_settings(*tree, stored.properties);
      if (scheduler.kind == SchedulerKind::kCapacity && !scheduler.states_priorities)
        take_stored_priorities(*tree, stored.properties);
      take_baseline(*tree, stored);
      return tree;
    }
    throw ClusterError(fmt::format("its configuration changed during each of {} reads", kMostTreeReads));
  }

  /// The Fair Scheduler's tree has no weights, and calls a queue preemptable even while preemption is off.
  void take_fair_rules(Tree& tree, const std::stop_token& stop) {
    for (std::string& guess :
         infer_fair_weights(tree.scheduler, reported_ ? &reported_->reading.tree->scheduler : nullptr))
      tree.warnings.push_back(std::move(guess));
    std::string why_unknown = "the saved replies have no /conf";
    try {
      if (!fair_preemption_) fair_preemption_ = read_fair_preemption(*source_, stop);
    } catch (const ClusterError& error) {
      if (stop.stop_requested()) throw;
      why_unknown = error.what();
    }
    if (!fair_preemption_ && tree.scheduler.has_partition) {
      tree.warnings.push_back(
          fmt::format("whether preemption is on is unknown, so it is taken as off: {}", why_unknown));
    }
    for (SchedulerQueue& queue : tree.scheduler.queues)
      queue.sharing.preemptable &= fair_preemption_.value_or(false);
  }

  void take_stored_priorities(Tree& tree, const Properties& properties) const {
    if (!properties.empty()) return take_priorities(tree.scheduler, properties);
    // Priorities came with Hadoop 2.9, and they rank siblings.
    if ((epoch_.release && *epoch_.release < Release{2, 9, 0}) || tree.scheduler.queues.size() <= 2) return;
    tree.warnings.emplace_back(
        "its queues' priorities are unknown, so they are taken as 0: the queue tree has none, and "
        "scheduler-conf cannot be read; state any in an overlay");
  }

  /// The tree leaves out two settings: the scheduler's own limit on applications, and the root's state.
  static void take_settings(Tree& tree, const Properties& properties) {
    tree.system_limit = json::to_integer(json::trimmed(setting(properties, "", "maximum-applications")));
    tree.scheduler.queues[0].admission.is_stopped |=
        equal_ignoring_case(json::trimmed(setting(properties, "root", "state")), "STOPPED");
  }

  void take_baseline(Tree& tree, const StoredConfiguration& stored) {
    const bool is_hidden = stored.access == StoreAccess::kHidden;
    // A store that gave a baseline earlier and is hidden now has failed. The tree's promises may be
    // incomplete.
    if (is_hidden && has_seen_baseline_) throw ClusterError(stored.refusal);
    if (is_hidden || !source_->has(Topic::kConfiguration)) return take_promises(tree, stored);
    const Properties& properties = stored.properties;
    const Records records = read_records(properties);
    has_seen_baseline_ = !records.empty();
    if (records.empty()) return;
    tree.baseline = Partition(tree.scheduler, properties, records, label()).baseline;
    take_promised_user_limits(tree.scheduler, properties, records);
    CappedWarnings edits("edited settings");
    for (const SettingChange& edit : edits_since(properties, records))
      edits.add([&] { return describe_edit(edit) + "; the baseline is still the one from before"; });
    edits.append_to(tree.warnings);
  }

  void take_promises(Tree& tree, const StoredConfiguration& stored) const {
    Records records;
    for (const SchedulerQueue& queue : tree.scheduler.queues) {
      if (!queue.promise.empty()) records[queue.path] = parse_promise(queue.path, queue.promise);
    }
    if (!records.empty()) tree.baseline = Partition(tree.scheduler, {}, records, label()).baseline;
    if (stored.access == StoreAccess::kHidden && records.empty()) {
      tree.warnings.push_back(fmt::format(
          "this user may not read scheduler-conf, so guarantees that an earlier release of fedq has "
          "moved, if any, are taken for the promised ones ({})",
          stored.refusal));
    }
  }

  void choose_units(Tree& tree, const std::stop_token& stop) {
    const std::vector<ResourceType>& types = tree.scheduler.resources;
    const std::vector<std::string> units = peers_->units.agree(member_, types, stop);
    for (std::size_t resource = 0; resource < types.size(); ++resource) {
      const std::optional<Conversion> conversion = Conversion::between(types[resource].unit, units[resource]);
      const std::string difference =
          fmt::format("{} is counted {} here and {} in another sub-cluster", printable(types[resource].name),
                      in_unit(types[resource].unit), in_unit(units[resource]));
      if (!conversion) throw InputError(difference + ", and one cannot be converted to the other");
      if (*conversion != Conversion()) {
        tree.warnings.push_back(fmt::format("{}; its amounts are given {}{}", difference,
                                            in_unit(units[resource]),
                                            conversion->rounds() ? ", rounded down" : ""));
      }
      tree.conversions.push_back(*conversion);
    }
  }

  /// A partition need not be everywhere, but one that is nowhere is a mistake in its name.
  void check_partition(Tree& tree) {
    std::vector<std::atomic<bool>>& lacks = peers_->lacks_partition;
    lacks[member_] = !tree.scheduler.has_partition;
    if (tree.scheduler.has_partition) return;
    const std::string name = in_quotes(label()) + did_you_mean(label(), tree.scheduler.partitions);
    if (std::ranges::all_of(lacks, [](const std::atomic<bool>& each) { return each.load(); })) {
      throw InputError(fmt::format("no sub-cluster has the partition {}", name));
    }
    tree.warnings.push_back(fmt::format("it has no partition {}, so it adds no capacity", name));
  }

  std::string id_;
  std::shared_ptr<Source> source_;
  FeedOptions options_;
  std::shared_ptr<FeedPeers> peers_;
  std::size_t member_;
  std::optional<State> reported_;
  RmEpoch epoch_;
  ConfigurationWatch configuration_;
  SystemLimitWatch system_limit_;
  /// Only a restart changes it.
  std::optional<bool> fair_preemption_;
  /// It is kept when the ResourceManager restarts, since the store is too.
  bool has_seen_baseline_ = false;
};

}  // namespace

std::vector<std::shared_ptr<Feed>> make_feeds(std::span<const SubClusterSource> sources,
                                              const FeedOptions& options) {
  const auto peers = std::make_shared<FeedPeers>(sources.size());
  std::vector<std::shared_ptr<Feed>> feeds;
  for (const SubClusterSource& source : sources) {
    feeds.push_back(std::make_shared<ResourceManagerFeed>(source, options, peers, feeds.size()));
  }
  return feeds;
}

}  // namespace fedq::yarn
