#include "yarn/replies/partition_size.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/json/decimal.h"
#include "fedq/model/messages.h"

#include "yarn/replies/reply_document.h"
#include "yarn/replies/reply_parser.h"
#include "yarn/replies/resource_reader.h"

namespace fedq::yarn {
namespace {

std::optional<Amounts> size_of_node(json::Value node, const ResourceReader& reader, std::size_t resources) {
  if (resources == kFirstCustom) {
    return Amounts{reader.number(node, "usedMemoryMB") + reader.number(node, "availMemoryMB"),
                   reader.number(node, "usedVirtualCores") + reader.number(node, "availableVirtualCores")};
  }
  std::optional<Amounts> size = reader.amounts(node, "usedResource");
  const std::optional<Amounts> available = reader.amounts(node, "availableResource");
  if (!size || !available) return std::nullopt;
  std::ranges::transform(*size, *available, size->begin(), std::plus());
  return size;
}

std::string custom_resource_is_missing(const SchedulerReply& tree, std::string_view remedy) {
  return fmt::format("the cluster's amount of {} is missing: {}",
                     printable(tree.resources[kFirstCustom].name), remedy);
}

std::map<std::string, Amounts> read_node_sums(Source& source, const SchedulerReply& tree,
                                              const std::stop_token& stop) {
  const Reply reply = source.get(Topic::kNodes, "/ws/v1/cluster/nodes", stop);
  const ReplyDocument document(reply);
  if (document.root().find("nodes").is_absent()) refuse(reply, "the reply has no list of nodes");
  const ResourceReader reader(reply, tree.resources);
  std::map<std::string, Amounts> sums;
  for (const json::Value node : values_of(document.unwrapped("nodes"), "node")) {
    const std::string state = text_of(node, "state");
    if (state != "RUNNING" && state != "DECOMMISSIONING") continue;
    const std::optional<Amounts> size = size_of_node(node, reader, tree.resources.size());
    if (!size) {
      throw InputError(
          fmt::format("{}: {}", escaped(reply.origin),
                      custom_resource_is_missing(tree, "this ResourceManager does not report it")));
    }
    Amounts& sum = sums.try_emplace(text_of(node, "nodeLabels"), size->size()).first->second;
    std::ranges::transform(sum, *size, sum.begin(), std::plus());
  }
  return sums;
}

std::optional<Amounts> stated_size(const SchedulerReply& tree, const NodeLabels& labels,
                                   std::string_view label) {
  if (std::optional<Amounts> size = size_in_tree(tree, label)) return size;
  const auto found = labels.find(label);
  return found == labels.end() ? std::nullopt : found->second.size;
}

}  // namespace

std::optional<Amounts> size_in_tree(const SchedulerReply& tree, std::string_view label) {
  const QueueFields& root = tree.queues[0];
  const PartitionFields* const entry = entry_for(root.capacities, label);
  Amounts size = entry != nullptr ? entry->effective_max : root.own.cluster;
  if (size.empty() ||
      (!label.empty() && (entry == nullptr || (entry->absolute_capacity == 0 && size[kMemory] == 0))))
    return std::nullopt;
  size.resize(tree.resources.size());
  return size;
}

PartitionSize PartitionSizes::of_default_partition() {
  if (std::optional<Amounts> size = size_in_tree(tree_, "")) return {*std::move(size)};
  const bool has_nodes = source_.has(Topic::kNodes);
  if (!source_.has(Topic::kClusterMetrics)) {
    if (has_nodes) return {sum_of_nodes("")};
    throw InputError(
        "the cluster's size is missing: the scheduler's reply gives only percentages; the reply of "
        "/ws/v1/cluster/metrics has the size, so add that");
  }
  const Totals& read = totals();
  if (read.cluster && (*read.cluster)[kMemory] == read.memory) return {*read.cluster};
  const bool has_custom = tree_.resources.size() > kFirstCustom;
  if (has_nodes && (!read.are_vcores_exact || has_custom || !tree_.labels.empty())) return {sum_of_nodes("")};
  if (!has_custom && (read.are_vcores_exact || read.memory <= 0)) return {{read.memory, read.vcores}};
  if (std::optional<PartitionSize> size = inferred("", {})) {
    if (size->is_estimate) size->amounts[kVcores] = std::max(size->amounts[kVcores], read.vcores);
    return *std::move(size);
  }
  if (has_custom) throw InputError(custom_resource_is_missing(tree_, kAddNodes));
  return {{read.memory, read.vcores}, /*is_estimate=*/true};
}

std::optional<PartitionSize> PartitionSizes::of_label(const std::string& label, const NodeLabels& labels) {
  if (std::optional<Amounts> size = stated_size(tree_, labels, label)) return PartitionSize{*std::move(size)};
  return source_.has(Topic::kNodes) ? PartitionSize{sum_of_nodes(label)} : inferred(label, labels);
}

Amount PartitionSizes::read_cluster_memory() {
  totals();
  return cluster_memory();
}

const PartitionSizes::Totals& PartitionSizes::totals() {
  if (totals_) return *totals_;
  const Reply reply = source_.get(Topic::kClusterMetrics, "/ws/v1/cluster/metrics", stop_);
  const ReplyDocument document(reply);
  const json::Value metrics = document.unwrapped("clusterMetrics");
  const ResourceReader reader(reply, tree_.resources);
  const auto gauge = [&](std::string_view key) { return json::to_integer(text_of(metrics, key)); };
  // The total counts one vcore for each reserved container.
  const bool are_vcores_exact = gauge("availableMB") != 0 && gauge("availableVirtualCores") != 0 &&
                                gauge("containersReserved") == gauge("reservedVirtualCores");
  return totals_.emplace(Totals{reader.number(metrics, "totalMB"),
                                reader.number(metrics, "totalVirtualCores"), are_vcores_exact,
                                reader.amounts(metrics, "totalClusterResourcesAcrossPartition")});
}

Amounts PartitionSizes::sum_of_nodes(const std::string& label) {
  if (!node_sums_) node_sums_ = read_node_sums(source_, tree_, stop_);
  const auto found = node_sums_->find(label);
  return found == node_sums_->end() ? Amounts(tree_.resources.size()) : found->second;
}

std::optional<PartitionSize> PartitionSizes::inferred(const std::string& label, const NodeLabels& labels) {
  KnownSizes known;
  const auto add = [&](std::string_view name) {
    KnownAmounts& amounts = known.try_emplace(std::string(name), tree_.resources.size()).first->second;
    if (const std::optional<Amounts> size = stated_size(tree_, labels, name))
      amounts.assign(size->begin(), size->end());
  };
  add("");
  add(label);
  std::ranges::for_each(tree_.labels, add);
  for (const auto& listed : labels) add(listed.first);
  std::optional<Amounts> cluster;
  if (source_.has(Topic::kClusterMetrics)) {
    const Totals& read = totals();
    cluster = read.cluster;
    // Where the tree has the size, the totals are not needed. Hadoop 3.1's count idle labels in.
    if (KnownAmounts& own = known[""]; !own[kMemory]) {
      own[kMemory] = read.memory;
      if (read.are_vcores_exact) own[kVcores] = read.vcores;
    }
  }
  if (source_.has(Topic::kQueueBeans))
    add_sizes_in_beans(source_.get(Topic::kQueueBeans, "/jmx", stop_), tree_, known);
  return infer_size(tree_, std::move(known), cluster, label);
}

}  // namespace fedq::yarn
