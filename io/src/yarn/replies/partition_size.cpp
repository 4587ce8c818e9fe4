#include "yarn/replies/partition_size.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "fedq/json/decimal.h"
#include "fedq/model/messages.h"

#include "yarn/replies/reply_document.h"
#include "yarn/replies/reply_parser.h"

namespace fedq::yarn {
namespace {

constexpr std::string_view kAddNodes = "the reply of /ws/v1/cluster/nodes has it, so add that";

class SizeReader {
 public:
  SizeReader(const Reply& reply, const SchedulerReply& tree) : reply_(reply), types_(tree.resources) {}

  Amount number(json::Value object, std::string_view key) const {
    // The bound keeps a sum over all nodes within 64 bits.
    constexpr Amount kLargest = Amount{1} << 40;
    const std::optional<Amount> amount = json::to_integer(text_of(object, key));
    if (!amount || *amount > kLargest || *amount < -kLargest)
      refuse(reply_,
             fmt::format("{} is {}, but should be a whole number", key, in_quotes(text_of(object, key))));
    return *amount;
  }

  /// Adds the resource object under `key`, and returns whether there is one with all of the tree's resources.
  bool add(json::Value object, std::string_view key, Amounts& sum) const {
    const std::vector<json::Value> resources = values_of(object, key);
    if (resources.empty()) return false;
    sum[kMemory] += number(resources[0], "memory");
    sum[kVcores] += number(resources[0], "vCores");
    std::size_t found = kFirstCustom;
    for (const json::Value list : values_of(resources[0], "resourceInformations")) {
      for (const json::Value entry : values_of(list, "resourceInformation")) {
        const ResourceType type{text_of(entry, "name"), text_of(entry, "units")};
        const auto resource = static_cast<std::size_t>(std::ranges::find(types_, type) - types_.begin());
        if (resource < kFirstCustom || resource == types_.size()) continue;
        sum[resource] += number(entry, "value");
        ++found;
      }
    }
    return found == types_.size();
  }

  [[noreturn]] void lacks_custom_resources(std::string_view remedy) const {
    throw InputError(fmt::format("{}: the cluster's amount of {} is missing: {}", escaped(reply_.origin),
                                 printable(types_[kFirstCustom].name), remedy));
  }

 private:
  const Reply& reply_;
  const std::vector<ResourceType>& types_;
};

Amounts sum_of_nodes(Source& source, const SchedulerReply& tree, std::string_view partition,
                     const std::stop_token& stop) {
  const Reply reply = source.get(Topic::kNodes, "/ws/v1/cluster/nodes", stop);
  const ReplyDocument document(reply);
  if (document.root().find("nodes").is_absent()) refuse(reply, "the reply has no list of nodes");
  const SizeReader reader(reply, tree);
  Amounts size(tree.resources.size());
  for (const json::Value node : values_of(document.unwrapped("nodes"), "node")) {
    const std::string state = text_of(node, "state");
    if ((state != "RUNNING" && state != "DECOMMISSIONING") || text_of(node, "nodeLabels") != partition)
      continue;
    if (size.size() == kFirstCustom) {
      size[kMemory] += reader.number(node, "usedMemoryMB") + reader.number(node, "availMemoryMB");
      size[kVcores] += reader.number(node, "usedVirtualCores") + reader.number(node, "availableVirtualCores");
    } else if (!reader.add(node, "usedResource", size) || !reader.add(node, "availableResource", size)) {
      reader.lacks_custom_resources("this ResourceManager does not report it");
    }
  }
  return size;
}

}  // namespace

Amounts read_partition_size(Source& source, const SchedulerReply& tree, std::string_view partition,
                            std::vector<std::string>& warnings, const std::stop_token& stop) {
  if (source.has(Topic::kNodes) && (!partition.empty() || !source.has(Topic::kClusterMetrics)))
    return sum_of_nodes(source, tree, partition, stop);
  if (!partition.empty())
    throw InputError(fmt::format("the size of partition {} is missing: {}", in_quotes(partition), kAddNodes));
  if (!source.has(Topic::kClusterMetrics)) {
    throw InputError(
        "the cluster's size is missing: the scheduler's reply gives only percentages; the reply of "
        "/ws/v1/cluster/metrics has the size, so add that");
  }
  const Reply reply = source.get(Topic::kClusterMetrics, "/ws/v1/cluster/metrics", stop);
  const ReplyDocument document(reply);
  const json::Value metrics = document.unwrapped("clusterMetrics");
  const SizeReader reader(reply, tree);
  Amounts size{reader.number(metrics, "totalMB"), reader.number(metrics, "totalVirtualCores")};
  Amounts whole(tree.resources.size());
  if (reader.add(metrics, "totalClusterResourcesAcrossPartition", whole) && whole[kMemory] == size[kMemory])
    return whole;

  const auto gauge = [&](std::string_view key) { return json::to_integer(text_of(metrics, key)); };
  // The total counts one vcore for each reserved container.
  const bool are_vcores_exact = gauge("availableMB") != 0 && gauge("availableVirtualCores") != 0 &&
                                gauge("containersReserved") == gauge("reservedVirtualCores");
  const bool has_custom = tree.resources.size() > kFirstCustom;
  if (source.has(Topic::kNodes) && (!are_vcores_exact || has_custom || !tree.partitions.empty()))
    return sum_of_nodes(source, tree, partition, stop);
  if (has_custom) reader.lacks_custom_resources(kAddNodes);
  if (are_vcores_exact || size[kMemory] <= 0) return size;
  if (whole[kMemory] > size[kMemory]) {
    const double part = static_cast<double>(size[kMemory]) / static_cast<double>(whole[kMemory]);
    size[kVcores] = std::max(size[kVcores], static_cast<Amount>(part * static_cast<double>(whole[kVcores])));
  }
  warnings.push_back(
      fmt::format("its {} vcores are an estimate, since Hadoop 2 misreports the number in a full cluster: {}",
                  size[kVcores], kAddNodes));
  return size;
}

}  // namespace fedq::yarn
