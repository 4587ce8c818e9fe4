// A rebalancing finds each partition's moves apart, and then makes one change of them for each sub-cluster.
//
// The first partition is the plan's own: the default one, or the one that was picked. What is wrong with it
// refuses the plan. What is wrong with one of the others only leaves that one alone.
#include <algorithm>
#include <deque>
#include <iterator>

#include <fmt/format.h>

#include "fedq/io/yarn/apply.h"
#include "fedq/io/yarn/file_store.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "files/fair_shares.h"
#include "files/file_guards.h"
#include "guards/guards.h"
#include "guards/health.h"
#include "plans/opening.h"
#include "plans/partition_moves.h"
#include "targets.h"

namespace fedq::yarn {
namespace {

/// Throws a `ClusterError` unless every target can be read.
Federation read_federation(std::span<const ApplyTarget> targets, const ApplyOptions& options) {
  FeedOptions feeds = options.feeds;
  FederationSettings settings = options.federation;
  feeds.partition = options.partition;
  feeds.states_amounts = true;
  for (const ApplyTarget& target : targets) {
    if (target.file) feeds.queue_files[target.id] = target.file->path();
  }
  settings.partition = options.partition.value_or("");
  const Snapshot snapshot = take_snapshot(make_feeds(sources_of(targets), feeds), settings);
  for (const Snapshot::Reading& reading : snapshot.readings) {
    if (reading.error)
      throw ClusterError(fmt::format("cannot read sub-cluster {}: {}", reading.sub_cluster, *reading.error));
  }
  if (!snapshot.federation) throw InputError("a rebalancing needs sub-clusters");
  return *snapshot.federation;
}

/// A file that is back at its baseline has its original text, with nothing of fedq's in it.
bool gets_run_record(const ApplyPlan::SubCluster& part) {
  if (part.changes.empty()) return false;
  return part.file.empty() || !read_records(changed(part.properties, part.changes)).empty();
}

void record_run(ApplyPlan& plan) {
  RunRecord run{.time_ms = plan.time.time_since_epoch().count()};
  for (const ApplyPlan::SubCluster& part : plan.sub_clusters) {
    run.members.push_back(part.id);
    if (!part.file.empty()) run.files.push_back(part.id);
    if (gets_run_record(part)) run.changed.push_back(part.id);
  }
  for (ApplyPlan::SubCluster& part : plan.sub_clusters) {
    if (part.changes.empty()) continue;
    run.owner = part.file.empty() ? "" : part.id;
    SettingChange change{"root", std::string(kRunKey), setting(part.properties, "root", kRunKey),
                         gets_run_record(part) ? to_text(run) : ""};
    if (change.before != change.after) part.changes.push_back(std::move(change));
  }
}

void append_sentences(std::vector<std::string>& all, std::vector<std::string> more) {
  std::ranges::move(more, std::back_inserter(all));
}

std::optional<std::string> as_one_reason(const std::vector<std::string>& reasons) {
  if (reasons.empty()) return std::nullopt;
  return fmt::format("{}", fmt::join(reasons, "; "));
}

/// Why a label in which nothing moves could not have moved anyway.
std::optional<std::string> why_too_few(const PartitionMoves& label, std::span<const ApplyTarget> targets) {
  std::vector<std::string> ids;
  for (std::size_t position = 0; position < targets.size(); ++position) {
    if (!label.states()[position].frozen) ids.push_back(printable(targets[position].id));
  }
  if (ids.size() >= 2) return std::nullopt;
  if (ids.empty()) return "it can change in no sub-cluster";
  return fmt::format("it can change only in {}, and it takes two sub-clusters to move a guarantee",
                     ids.front());
}

/// A template's settings for a label are that label's too.
bool is_setting_of(const std::string& label, const SettingChange& change) {
  return change.key.find(partition_key(label, "")) != std::string::npos;
}

class RebalancingPlanner {
 public:
  RebalancingPlanner(ApplyPlan& plan, std::span<const ApplyTarget> targets, const ApplyOptions& options)
      : plan_(plan),
        targets_(targets),
        options_(options),
        rules_(options.rebalance),
        health_(plan, targets, options) {
    rules_.max_step = rules_.max_step.value_or(ApplyOptions::kDefaultMaxStep);
  }

  void plan(const Federation& snapshot) {
    const std::vector<Federation> partitions = every_partition(snapshot);
    if (add_own(partitions.front())) {
      for (const Federation& label : std::span(partitions).subspan(1)) add_label(label);
      leave_out_what_overfills();
      add_changes(plan_);
      add_outcomes();
    } else {
      add_parts(plan_);
    }
    health_.conclude();
    check_last_run(plan_, options_);
    append_sentences(plan_.refusals, too_much_preemptable(plan_.sub_clusters, options_));
    check_stores(plan_, targets_, options_);
    check_rewritable(plan_, targets_, options_);
  }

 private:
  const PartitionMoves& own() const { return partitions_.front(); }

  /// Why the caller wants it left alone.
  std::optional<std::string> why_marked(const Federation& partition, std::size_t target) const {
    if (targets_[target].frozen || partition.details(partition.sub_cluster(targets_[target].id)).frozen)
      return "the config says so";
    if (targets_[target].file && !options_.rewrites_files)
      return "only \"fedq apply\" rewrites a file, since someone must deploy it";
    return std::nullopt;
  }

  SubClusterState own_state(const Federation& partition, std::size_t position) const {
    const ApplyTarget& target = targets_[position];
    const Properties& properties = plan_.sub_clusters[position].properties;
    const std::optional<std::string> mark = why_marked(partition, position);
    const bool is_fair = has_allocation_file(target);
    SubClusterState state(
        read_sub_cluster(target, options_.partition, !mark && !properties.empty() && !is_fair), properties);
    if (is_fair) read_from(target, [&] { take_allocation_file(state, *target.file); });
    if (mark) state.frozen = mark;
    return state;
  }

  /// Returns whether a plan can be made from what was read.
  bool add_own(const Federation& partition) {
    std::vector<SubClusterState> states;
    states.reserve(targets_.size());
    for (std::size_t target = 0; target < targets_.size(); ++target)
      states.push_back(own_state(partition, target));
    health_.freeze_unfit(states);
    std::vector<bool> is_frozen;
    is_frozen.reserve(states.size());
    for (const SubClusterState& state : states) is_frozen.push_back(state.frozen.has_value());
    report_edits(plan_, options_, is_frozen);

    PartitionMoves& moves = partitions_.emplace_back(partition, targets_, std::move(states));
    plan_.before = moves.before();
    const std::vector<std::string> refusals = moves.why_unusable();
    append_sentences(plan_.refusals, refusals);
    if (refusals.empty()) moves.find(rules_);
    return refusals.empty();
  }

  SubClusterState state_on_label(const Federation& partition, std::size_t target) const {
    const SubClusterState& first = own().states()[target];
    SubClusterState state = first.in_partition(partition.partition());
    if (std::optional<std::string> mark = why_marked(partition, target)) state.frozen = std::move(mark);
    // The plan has only noted these edits, and said that it leaves them alone.
    if (!state.frozen && first.frozen && !edits_since(first.properties, first.records).empty())
      state.frozen = "someone has changed what fedq wrote";
    // The limits that all partitions share would be worked out from a wrong baseline.
    if (!state.frozen && first.frozen && first.scheduler.capacity[kMemory] > 0 && !first.is_understood())
      state.frozen = fmt::format("in {}, {}", describe_partition(first.label), *first.frozen);
    return state;
  }

  void add_label(const Federation& partition) {
    std::vector<SubClusterState> states;
    states.reserve(targets_.size());
    for (std::size_t target = 0; target < targets_.size(); ++target)
      states.push_back(state_on_label(partition, target));
    const std::optional<std::string> fault = health_.freeze_unfit_on_label(states);
    PartitionMoves& label = partitions_.emplace_back(partition, targets_, std::move(states));
    label.leave_alone(fault ? fault : as_one_reason(label.why_unusable()));
    if (label.left_alone()) return;
    // A new global guarantee can move a label even in one sub-cluster.
    if (std::ranges::any_of(label.states(), [](const SubClusterState& state) { return !state.frozen; }))
      label.find(rules_);
    label.leave_alone(label.has_moves() ? as_one_reason(too_much_preemptable(label.parts(), options_))
                                        : why_too_few(label, targets_));
  }

  /// Why a `zk` store would not take the moves as they stand.
  std::optional<std::string> why_too_large() const {
    ApplyPlan trial{.time = plan_.time, .sub_clusters = plan_.sub_clusters};
    add_changes(trial);
    check_stores(trial, targets_, options_);
    return as_one_reason(trial.refusals);
  }

  /// If the moves are too many for one request, only those labels move that still fit, in their order.
  void leave_out_what_overfills() {
    std::vector<PartitionMoves*> moving;
    for (PartitionMoves& partition : partitions_) {
      if (&partition != &own() && partition.has_moves()) moving.push_back(&partition);
    }
    const std::optional<std::string> reason = moving.empty() ? std::nullopt : why_too_large();
    if (!reason) return;
    for (PartitionMoves* const label : moving) label->leave_alone(reason);
    for (PartitionMoves* const label : moving) {
      label->leave_alone(std::nullopt);
      label->leave_alone(why_too_large());
    }
  }

  void add_parts(ApplyPlan& plan) const {
    std::vector<ApplyPlan::SubCluster> parts = own().parts();
    for (std::size_t target = 0; target < targets_.size(); ++target) {
      plan.sub_clusters[target].preemptable = std::move(parts[target].preemptable);
      append_sentences(plan.sub_clusters[target].notes, std::move(parts[target].notes));
    }
    for (const PartitionMoves& label : partitions_) {
      if (&label != &own())
        plan.partitions.push_back(
            {label.label(), label.left_alone(), label.parts(), label.before(), label.before()});
    }
  }

  void add_changes(ApplyPlan& plan) const {
    add_parts(plan);
    for (std::size_t target = 0; target < targets_.size(); ++target) add_changes(plan, target);
    record_run(plan);
  }

  void add_changes(ApplyPlan& plan, std::size_t target) const {
    std::map<std::string, Encoding> encodings;
    for (const PartitionMoves& partition : partitions_) {
      if (const Encoding* const encoding = partition.encoding(target))
        encodings[partition.label()] = *encoding;
    }
    // Where the plan's own partition is frozen, only a label's move is a reason to write.
    const auto moves_here = [&](const PartitionMoves& label) {
      const Encoding* const encoding = label.encoding(target);
      return encoding != nullptr && encoding->differs_from(label.states()[target]);
    };
    if (own().encoding(target) == nullptr && std::ranges::none_of(partitions_, moves_here)) return;
    ApplyPlan::SubCluster& part = plan.sub_clusters[target];
    SubClusterChanges found = changes_for(own().states()[target], encodings, part.properties);
    part.changes = std::move(found.changes);
    append_sentences(part.notes, std::move(found.notes[own().label()]));
    found.notes.erase(own().label());
    add_missing_promises(part);
    for (ApplyPlan::Partition& label : plan.partitions) {
      ApplyPlan::SubCluster& share = label.sub_clusters[target];
      append_sentences(share.notes, std::move(found.notes[label.label]));
      found.notes.erase(label.label);
      std::ranges::copy_if(part.changes, std::back_inserter(share.changes),
                           [&](const SettingChange& change) { return is_setting_of(label.label, change); });
    }
    for (const auto& [label, notes] : found.notes) {
      for (const std::string& note : notes)
        part.notes.push_back(fmt::format("in {}, {}", describe_partition(label), note));
    }
  }

  void add_outcomes() {
    plan_.after = own().after(plan_);
    for (std::size_t label = 0; label < plan_.partitions.size(); ++label)
      plan_.partitions[label].after = partitions_[label + 1].after(plan_);
  }

  ApplyPlan& plan_;
  std::span<const ApplyTarget> targets_;
  const ApplyOptions& options_;
  RebalanceOptions rules_;
  HealthCheck health_;
  std::deque<PartitionMoves> partitions_;
};

}  // namespace

ApplyPlan plan_rebalancing(std::span<const ApplyTarget> targets, const ApplyOptions& options,
                           const std::function<void(const Federation&)>& on_reading) {
  ApplyPlan plan = open_plan(ApplyPlan::Action::kRebalance, targets, options);
  if (plan.is_recovery() || !check_loaded(plan, targets)) return plan;
  RebalancingPlanner planner(plan, targets, options);

  // The audit may have waited for the metrics to settle. The numbers that count are read from here on.
  plan.time = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const Federation snapshot = read_federation(targets, options);
  if (on_reading) on_reading(snapshot);
  planner.plan(snapshot);
  return plan;
}

}  // namespace fedq::yarn
