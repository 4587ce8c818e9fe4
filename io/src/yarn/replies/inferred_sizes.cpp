#include "yarn/replies/inferred_sizes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "fedq/json/decimal.h"

#include "yarn/replies/reply_document.h"

namespace fedq::yarn {
namespace {

/// Percentages are 32-bit floats.
constexpr double kFloatNoise = 1e-5;
/// No gauge is this large. It keeps sums within 64 bits.
constexpr Amount kLargestSize = Amount{1} << 50;

std::optional<Amount> gauge_in(json::Value bean, std::string_view kind, const SchedulerReply& tree,
                               std::size_t resource) {
  const std::string name = resource == kMemory   ? "MB"
                           : resource == kVcores ? "VCores"
                                                 : "Resource." + tree.resources[resource].name;
  const std::optional<Amount> amount = json::to_integer(text_of(bean, fmt::format("{}{}", kind, name)));
  return amount >= 0 && amount < kLargestSize ? amount : std::nullopt;
}

/// What is available drops to 0 in every resource once the partition is full. It is 0 too where the default
/// calculator has handed out more vcores than there are.
void add_size_in_bean(json::Value bean, const SchedulerReply& tree, KnownAmounts& known) {
  const auto available = [&](std::size_t resource) { return gauge_in(bean, "Available", tree, resource); };
  const bool has_room = available(kMemory) > 0 || available(kVcores) > 0;
  const auto is_zero = [&](std::string_view kind) { return gauge_in(bean, kind, tree, kMemory) == 0; };
  if (!known[kMemory] && is_zero("Available") && is_zero("Allocated") && is_zero("Reserved"))
    known[kMemory] = 0;
  for (std::size_t resource = 0; resource < known.size(); ++resource) {
    const std::optional<Amount> free = available(resource);
    const std::optional<Amount> allocated = gauge_in(bean, "Allocated", tree, resource);
    const bool may_be_overdrawn = resource == kVcores && free == 0 && !weighs_all_resources(tree);
    if (!known[resource] && has_room && free && allocated && !may_be_overdrawn)
      known[resource] = *free + *allocated + gauge_in(bean, "Reserved", tree, resource).value_or(0);
  }
}

class SizeInference {
 public:
  SizeInference(const SchedulerReply& tree, KnownSizes known, std::optional<Amounts> cluster)
      : tree_(tree), known_(std::move(known)), cluster_(std::move(cluster)) {
    for (auto& [label, amounts] : known_) {
      if (!amounts[kMemory]) amounts[kMemory] = memory_by_use(label);
    }
    give_out_memory();
  }

  std::optional<PartitionSize> size_of(const std::string& label) const {
    const KnownAmounts& own = known_.at(label);
    if (!own[kMemory]) return std::nullopt;
    const Amount memory = *own[kMemory];
    PartitionSize size{.is_estimate = estimated_.contains(label)};
    for (std::size_t resource = 0; resource < own.size(); ++resource) {
      if (!own[resource] && !cluster_) return std::nullopt;
      Amount amount = own[resource].value_or(memory == 0 ? 0 : rest(resource));
      // Several partitions share the rest, and are taken to have nodes that are alike.
      if (const Amount shared = memory_without(resource); !own[resource] && amount > 0 && shared > memory) {
        // Labels are there because their nodes are unlike the default partition's.
        if (resource >= kFirstCustom && !known_.at("")[resource]) return std::nullopt;
        const auto used =
            static_cast<Amount>(std::min(used_in(label, resource), static_cast<double>(amount)));
        amount = std::max(static_cast<Amount>(static_cast<long double>(amount) * memory / shared), used);
        size.is_estimate = true;
      }
      size.amounts.push_back(amount);
    }
    return size;
  }

 private:
  /// What the cluster has beyond the amounts that are known. It is 0 if the cluster's size is not.
  Amount rest(std::size_t resource) const {
    Amount left = cluster_ ? (*cluster_)[resource] : 0;
    for (const auto& partition : known_)
      left = std::max<Amount>(left - std::max<Amount>(partition.second[resource].value_or(0), 0), 0);
    return left;
  }

  /// The memory of all the nodes whose amount of the resource is not known.
  Amount memory_without(std::size_t resource) const {
    Amount memory = rest(kMemory);
    for (const auto& [label, amounts] : known_)
      memory += amounts[resource] ? 0 : std::clamp<Amount>(amounts[kMemory].value_or(0), 0, kLargestSize);
    return memory;
  }

  double used_in(const std::string& label, std::size_t resource) const {
    double used = 0;
    for (std::size_t queue = 1; queue < tree_.queues.size(); ++queue) {
      const QueueFields& fields = tree_.queues[queue];
      const PartitionFields* const usage = fields.parent == 0 ? entry_for(fields.usages, label) : nullptr;
      if (usage != nullptr && resource < usage->used.size())
        used += static_cast<double>(usage->used[resource]);
    }
    return used;
  }

  /// The percentage is that of the dominant resource. Which that is depends on the nodes' proportions, so
  /// these are taken to be those of the rest of the cluster.
  std::optional<Amount> memory_by_use(const std::string& label) {
    const PartitionFields* const root = entry_for(tree_.queues[0].capacities, label);
    const double fraction = root != nullptr ? root->absolute_used_capacity.value_or(0) / 100 : 0;
    if (!(fraction > 0) || used_in(label, kMemory) <= 0) return std::nullopt;
    const auto left = static_cast<double>(rest(kMemory));
    const bool is_dominant = weighs_all_resources(tree_);
    double memory = used_in(label, kMemory) / fraction;
    for (std::size_t resource = kVcores; is_dominant && resource < tree_.resources.size(); ++resource) {
      if (known_.at(label)[resource] || rest(resource) == 0) continue;
      const double part = used_in(label, resource) / fraction / static_cast<double>(rest(resource));
      memory = std::max(memory, part * left);
    }
    if (std::abs(memory - left) <= kFloatNoise * left) return rest(kMemory);
    if (is_dominant) estimated_.insert(label);
    return std::llround(std::min(memory, static_cast<double>(kLargestSize)));
  }

  /// The rest is that of the only partition without a size, unless a label that no reply names has nodes.
  void give_out_memory() {
    const auto is_open = [](const auto& partition) { return !partition.second[kMemory]; };
    const Amount left = rest(kMemory);
    if (!cluster_ || (left > 0 && std::ranges::count_if(known_, is_open) > 1)) return;
    for (auto& partition : known_) {
      if (!is_open(partition)) continue;
      partition.second[kMemory] = left;
      if (left > 0) estimated_.insert(partition.first);
    }
  }

  const SchedulerReply& tree_;
  KnownSizes known_;
  std::optional<Amounts> cluster_;
  std::set<std::string> estimated_;
};

}  // namespace

void add_sizes_in_beans(const Reply& beans, const SchedulerReply& tree, KnownSizes& known) {
  const ReplyDocument document(beans);
  for (const json::Value bean : values_of(document.root(), "beans")) {
    // The plain beans of a version without these count idle labels as available.
    if (!text_of(bean, "name").ends_with(",q0=root") || bean.find("tag.Partition").is_absent()) continue;
    const std::string label = text_of(bean, "tag.Partition");
    const PartitionFields* const root = entry_for(tree.queues[0].capacities, label);
    if (root != nullptr && root->absolute_capacity == 100 && known.contains(label))
      add_size_in_bean(bean, tree, known.at(label));
  }
}

std::optional<PartitionSize> infer_size(const SchedulerReply& tree, KnownSizes known,
                                        const std::optional<Amounts>& cluster, const std::string& label) {
  return SizeInference(tree, std::move(known), cluster).size_of(label);
}

}  // namespace fedq::yarn
