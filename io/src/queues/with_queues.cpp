#include "queues/with_queues.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "fedq/model/error.h"
#include "fedq/model/inferred_fairness.h"
#include "fedq/model/partitions.h"
#include "fedq/model/steady_shares.h"

#include "queues/calculators.h"
#include "queues/carried_load.h"
#include "queues/scheduler_file.h"

namespace fedq::queues {
namespace {

/// The top level first. Each has only what it states itself.
std::vector<Federation> stated_partitions(const Federation& federation) {
  std::vector<Federation> all{with_partitions(federation, {})};
  all.insert(all.end(), federation.partitions().begin(), federation.partitions().end());
  return all;
}

void check_file_ids(std::span<const Federation> partitions, std::span<const SubClusterQueues> files) {
  std::vector<std::string> known;
  for (const Federation& partition : partitions) {
    for (const SubClusterId id : partition.sub_clusters()) known.push_back(partition.name(id));
  }
  std::set<std::string_view> seen;
  for (const auto& [id, file] : files) {
    if (!file) throw InputError(fmt::format("the file for {} is null", in_quotes(id)));
    if (std::ranges::find(known, id) == known.end()) {
      throw InputError(fmt::format(
          "{}: there is no sub-cluster {}{} for these queues; an overlay with its id and capacity adds one",
          printable(file->source_name()), in_quotes(id), did_you_mean(id, known)));
    }
    if (!seen.insert(id).second)
      throw InputError(fmt::format("the sub-cluster {} is given two files of queues", in_quotes(id)));
  }
}

bool has_nodes(const Federation& partition, SubClusterId sub_cluster) {
  const auto resources = partition.resources();
  return std::any_of(resources.begin(), resources.end(),
                     [&](ResourceId resource) { return partition.capacity(sub_cluster, resource) > 0; });
}

bool has_any_queue(const Federation& partition, SubClusterId sub_cluster) {
  return std::ranges::any_of(partition.tree().children(kRoot),
                             [&](QueueId queue) { return partition.exists(queue, sub_cluster); });
}

/// What is about no one partition.
std::vector<std::string> general_warnings(const Federation& federation,
                                          std::span<const SubClusterQueues> files) {
  CappedWarnings ignored("labels for which the scenario has no nodes");
  std::set<std::string> limits;
  for (const SubClusterQueues& given : files) {
    for (const std::string& limit : given.file->unmodelled_limits()) limits.insert(printable(limit));
    for (const std::string& label : given.file->labels()) {
      const Federation* const partition = find_partition(federation, label);
      if (partition != nullptr && partition->find_sub_cluster(given.sub_cluster)) continue;
      ignored.add([&] {
        return fmt::format(
            "{} divides the label {}, for which the scenario has no nodes in {}; that is left out",
            printable(given.file->source_name()), in_quotes(label), printable(given.sub_cluster));
      });
    }
  }
  std::vector<std::string> warnings = ignored.sentences();
  if (!limits.empty()) {
    warnings.push_back(fmt::format("these limits are not modelled, so a queue may get less than is shown: {}",
                                   fmt::join(limits, ", ")));
  }
  return warnings;
}

class QueueReplacement {
 public:
  explicit QueueReplacement(const Federation& partition)
      : before_(partition),
        builder_(partition),
        said_(partition.warnings().begin(), partition.warnings().end()) {
    displaced_.unroutable = partition.unroutable_work();
  }

  Dimensions dimensions() const { return builder_.dimensions(); }

  /// Sub-clusters often share a file, and so its warnings.
  void warn(std::vector<std::string> warnings) {
    for (std::string& warning : warnings) {
      if (said_.insert(warning).second) builder_.warn(std::move(warning));
    }
  }

  void replace(SubClusterId sub_cluster, const SchedulerFile& file) {
    ConfiguredQueues configured = file.configure(before_, sub_cluster);
    if (configured.fairness) calculators_[sub_cluster] = *configured.fairness;
    SubClusterChange& change = configured.change;
    const bool is_fair = std::ranges::any_of(
        change.cells, [](const CellChange& cell) { return cell.steady_share && *cell.steady_share; });
    const std::string& label = before_.partition();
    if (!label.empty() && std::ranges::count(file.labels(), label) == 0) {
      // A sub-cluster that lacks a label has only its root in that partition.
      if (!has_nodes(before_, sub_cluster) && !has_any_queue(before_, sub_cluster)) return;
      if (has_nodes(before_, sub_cluster)) warn_of_unnamed_label(sub_cluster, file, is_fair);
    }
    warn(std::move(configured.warnings));
    complete(change, before_.name(sub_cluster));
    carry_load(before_, sub_cluster, file.source_name(), change, displaced_);
    if (is_fair) with_steady_shares_.push_back(sub_cluster);
    try {
      apply_change(builder_, change);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", printable(file.source_name()), error.what()));
    }
  }

  Federation finish() && {
    warn(displaced_.kept.sentences());
    builder_.unroutable_work(std::move(displaced_.unroutable));
    const std::optional<Fairness> mode = follow_calculators(before_, std::move(calculators_), builder_);
    const Federation after = with_steady_shares(std::move(builder_).build(), with_steady_shares_);
    return mode ? with_inferred_fairness(after, *mode) : after;
  }

 private:
  /// What the old file decided does not outlive it.
  static void complete(SubClusterChange& change, const std::string& id) {
    const SubClusterSettings defaults;
    change.id = id;
    change.whole = true;
    change.tied = change.tied.value_or(defaults.tied);
    change.ranks_by = change.ranks_by.value_or(defaults.ranks_by);
    change.amounts_first = change.amounts_first.value_or(defaults.amounts_first);
    change.schedules_by.reset();
  }

  void warn_of_unnamed_label(SubClusterId sub_cluster, const SchedulerFile& file, bool is_fair) {
    warn({fmt::format(
        "{} {} {}, where {} has nodes", printable(file.source_name()),
        is_fair ? "knows no node labels, so it is applied a second time to" : "gives no queue a capacity in",
        describe_partition(before_.partition()), printable(before_.name(sub_cluster)))});
  }

  const Federation& before_;
  FederationBuilder builder_;
  std::set<std::string> said_;
  DisplacedLoad displaced_;
  Calculators calculators_;
  std::vector<SubClusterId> with_steady_shares_;
};

}  // namespace

Federation replace_queues(const Federation& federation, std::span<const SubClusterQueues> files,
                          const std::optional<std::string>& picked, const ReadProgress& progress) {
  std::vector<Federation> partitions = stated_partitions(federation);
  check_file_ids(partitions, files);
  const std::string& shown =
      picked && find_partition(federation, *picked) != nullptr ? *picked : federation.partition();
  int earlier_queues = 0;
  for (Federation& partition : partitions) {
    QueueReplacement replacement(partition);
    for (const auto& [id, file] : files) {
      if (const std::optional<SubClusterId> sub_cluster = partition.find_sub_cluster(id))
        replacement.replace(*sub_cluster, *file);
      const Dimensions now = replacement.dimensions();
      if (progress) progress({earlier_queues + now.queues, now.sub_clusters, now.resources});
    }
    if (partition.partition() == shown) replacement.warn(general_warnings(federation, files));
    partition = std::move(replacement).finish();
    earlier_queues += partition.queues().size();
  }
  return with_partitions(partitions.front(), {partitions.begin() + 1, partitions.end()});
}

}  // namespace fedq::queues

namespace fedq {

Federation with_queues(const Federation& federation, std::string_view sub_cluster, const QueueFile& file) {
  const SubClusterQueues given{std::string(sub_cluster), file};
  return queues::replace_queues(federation, {&given, 1}, std::nullopt, {});
}

}  // namespace fedq
