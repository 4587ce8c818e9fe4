#include "fedq/io/yarn/scheduler.h"

#include <set>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "yarn/replies/node_labels.h"
#include "yarn/replies/partition_size.h"
#include "yarn/replies/scheduler_interpreter.h"

namespace fedq::yarn {
namespace {

Reply get_tree(Source& source, const std::stop_token& stop) {
  if (!source.has(Topic::kScheduler)) {
    throw InputError("the queue tree is missing: the reply of /ws/v1/cluster/scheduler has it, so add that");
  }
  return source.get(Topic::kScheduler, "/ws/v1/cluster/scheduler", stop);
}

std::string estimate_warning(const std::string& label, const Amounts& size) {
  if (label.empty()) {
    return fmt::format(
        "its {} vcores are an estimate, since Hadoop 2 misreports the number in a full cluster: {}",
        size[kVcores], kAddNodes);
  }
  return fmt::format("the size of partition {}, {} MB and {} vcores, is an estimate: {}", in_quotes(label),
                     size[kMemory], size[kVcores], kAddNodes);
}

/// One read of the tree, and the other replies that its partitions need.
class PartitionReader {
 public:
  PartitionReader(Source& source, const std::stop_token& stop)
      : source_(source),
        stop_(stop),
        reply_(get_tree(source, stop)),
        sent_(parse_scheduler_reply(reply_)),
        has_partitions_(kind_of(reply_, sent_) == SchedulerKind::kCapacity),
        sizes_(source, sent_, stop),
        names_(sent_.labels.begin(), sent_.labels.end()) {
    for (const QueueFields& fields : sent_.queues) names_.emplace(default_label_of(fields));
    names_.erase("");
  }

  Schedulers read_all(Amount cluster_memory) {
    Schedulers all;
    Scheduler& top = all[""] = of_size("", sizes_.of_default_partition());
    if (!names_.empty() || std::max(cluster_memory, sizes_.cluster_memory()) > top.capacity[kMemory])
      read_labels(top.warnings);
    for (const std::string& label : names_) {
      if (const std::optional<PartitionSize> size = sizes_.of_label(label, labels_)) {
        all[label] = of_size(label, *size);
      } else {
        top.warnings.push_back(fmt::format("partition {} is left out, since its size is missing: {}",
                                           in_quotes(label), kAddNodes));
      }
    }
    if (!source_.has(Topic::kNodeLabels) && all.size() > names_.size()) warn_of_unnamed_labels(top.warnings);
    for (auto& partition : all) describe_labels(partition.second);
    return all;
  }

  Scheduler read_one(const std::string& label) {
    Scheduler scheduler = label.empty() ? of_size("", sizes_.of_default_partition()) : of_label(label);
    describe_labels(scheduler);
    return scheduler;
  }

 private:
  void read_labels(std::vector<std::string>& warnings) {
    if (!has_partitions_) return;
    labels_ = read_node_labels(source_, sent_, warnings, stop_);
    for (const auto& label : labels_) names_.insert(label.first);
  }

  /// Precondition: every partition that is named has a size.
  void warn_of_unnamed_labels(std::vector<std::string>& warnings) {
    if (names_.empty() || !source_.has(Topic::kClusterMetrics)) return;
    Amount left = sizes_.read_cluster_memory();
    for (const auto& partition : capacities_) left -= std::min(left, partition.second[kMemory]);
    if (left <= 0) return;
    warnings.push_back(
        fmt::format("{} MB are left out, since they are on nodes whose label the queue tree does not name: "
                    "the reply of /ws/v1/cluster/get-node-labels has it, so add that",
                    left));
  }

  Scheduler of_label(const std::string& label) {
    std::vector<std::string> warnings;
    read_labels(warnings);
    const bool exists = names_.contains(label);
    const std::optional<PartitionSize> size = exists ? sizes_.of_label(label, labels_) : std::nullopt;
    if (exists && !size)
      throw InputError(fmt::format("the size of partition {} is missing: {}", in_quotes(label), kAddNodes));
    Scheduler scheduler = size ? of_size(label, *size) : interpret(reply_, sent_, label, std::nullopt);
    scheduler.warnings.insert(scheduler.warnings.end(), warnings.begin(), warnings.end());
    return scheduler;
  }

  Scheduler of_size(const std::string& label, const PartitionSize& size) {
    Scheduler scheduler = interpret(reply_, sent_, label, size.amounts);
    if (size.is_estimate) scheduler.warnings.push_back(estimate_warning(label, size.amounts));
    if (const auto found = labels_.find(label); found != labels_.end()) {
      if (const std::optional<bool> is_exclusive = found->second.is_exclusive)
        scheduler.is_shareable = !*is_exclusive;
    }
    if (label.empty()) scheduler.is_shareable = false;
    capacities_[label] = scheduler.capacity;
    return scheduler;
  }

  /// A label whose size was not needed, and is not in the tree, may have nodes.
  void describe_labels(Scheduler& scheduler) const {
    scheduler.partitions.assign(names_.begin(), names_.end());
    const auto describe = [&](const std::string& label) {
      const auto found = capacities_.find(label);
      const std::optional<Amounts> size =
          found != capacities_.end() ? found->second : size_in_tree(sent_, label);
      if (!label.empty() && (!size || (*size)[kMemory] > 0)) scheduler.partitions_with_nodes.push_back(label);
      if (!size || !has_partitions_) return;
      std::vector<std::string>& present = scheduler.partition_resources[label];
      for (std::size_t resource = 0; resource < size->size(); ++resource) {
        if ((*size)[resource] > 0) present.push_back(sent_.resources[resource].name);
      }
    };
    describe("");
    for (const std::string& label : names_) describe(label);
  }

  Source& source_;
  const std::stop_token& stop_;
  Reply reply_;
  SchedulerReply sent_;
  /// The Fair Scheduler ignores labels.
  bool has_partitions_;
  PartitionSizes sizes_;
  std::set<std::string> names_;
  NodeLabels labels_;
  std::map<std::string, Amounts> capacities_;
};

}  // namespace

Schedulers read_schedulers(Source& source, const std::stop_token& stop, Amount cluster_memory) {
  return PartitionReader(source, stop).read_all(cluster_memory);
}

Scheduler read_scheduler(Source& source, std::string_view partition, const std::stop_token& stop) {
  return PartitionReader(source, stop).read_one(std::string(partition));
}

}  // namespace fedq::yarn
