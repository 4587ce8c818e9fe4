#include "files/capacity_differences.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fedq/io/yarn/partition.h"
#include "fedq/json/document.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

namespace fedq::yarn {
namespace {

std::set<std::string> listed_children(const Properties& file, const std::string& parent) {
  const std::string list = setting(file, parent, "queues");
  std::set<std::string> paths;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    if (const std::string_view name = json::trimmed(std::string_view(list).substr(start, end - start));
        !name.empty())
      paths.insert(fmt::format("{}.{}", parent, name));
    start = end + 1;
  }
  return paths;
}

/// Fills in `listed`. Old releases do not say which queues they have created, so only listed families count.
std::optional<std::string> queue_difference(const Properties& file, const Scheduler& scheduler,
                                            std::set<std::string>& listed) {
  for (const SchedulerQueue& queue : scheduler.queues) {
    const std::string& parent = scheduler.queues[queue.parent].path;
    if (queue.path != parent && !queue.dynamic && !listed.contains(queue.path) &&
        !setting(file, parent, "queues").empty())
      return fmt::format("it has the queue {}, which the file lacks", printable(queue.path));
    for (const std::string& path : listed_children(file, queue.path)) {
      if (scheduler.find(path) == nullptr)
        return fmt::format("it lacks the queue {}, which the file has", printable(path));
      listed.insert(path);
    }
  }
  return std::nullopt;
}

std::optional<std::string> amount_difference(std::string_view what, const Partition& tree,
                                             std::span<const Amounts> in_file,
                                             std::span<const Amounts> reported) {
  const Scheduler& scheduler = tree.scheduler;
  for (std::size_t queue = 1; queue < in_file.size(); ++queue) {
    // A percentage or a weight shows best in memory.
    const bool has_amounts = tree.values[queue].mode == QueueMode::kAbsolute;
    for (std::size_t resource = 0; resource < (has_amounts ? scheduler.resources.size() : 1); ++resource) {
      const ResourceType& type = scheduler.resources[resource];
      const Amount rounding = resource == kMemory ? 8 + (scheduler.capacity[kMemory] / 50'000) : 0;
      const bool is_misread = !type.unit.empty() && type.unit != "Mi";
      if (is_misread || std::abs(in_file[queue][resource] - reported[queue][resource]) <= rounding) continue;
      return describe_difference(what, tree.path(queue), type.name, in_file[queue][resource],
                                 reported[queue][resource]);
    }
  }
  return std::nullopt;
}

/// The partition is made from the tree alone, so its own numbers stand wherever the file agrees with the
/// tree.
std::optional<std::string> share_difference(const Properties& file, const Scheduler& scheduler,
                                            const std::set<std::string>& listed) {
  const Properties mode{{property_name("", kLegacyModeKey), setting(file, "", kLegacyModeKey)}};
  const Partition tree(scheduler, mode, {}, scheduler.partition);
  CapacityValues values = tree.values;
  CapacityValues max_values = tree.max_values;
  for (std::size_t queue = 1; queue < values.size(); ++queue) {
    if (!listed.contains(tree.path(queue))) continue;
    values[queue] = parse_capacity(setting(file, tree.path(queue), tree.capacity_key()), scheduler.resources);
    max_values[queue] =
        parse_max_capacity(setting(file, tree.path(queue), tree.max_key()), scheduler.resources);
  }
  if (auto difference = amount_difference("guarantee", tree, tree.guarantees_with(values), tree.in_force))
    return difference;
  return amount_difference("max", tree, tree.maxima_with(max_values), tree.max_in_force);
}

}  // namespace

std::optional<std::string> capacity_difference(const Properties& file, const Schedulers& schedulers) {
  std::set<std::string> listed;
  if (auto difference = queue_difference(file, schedulers.at(""), listed)) return difference;
  for (const auto& [label, scheduler] : schedulers) {
    const std::optional<std::string> difference = share_difference(file, scheduler, listed);
    if (difference)
      return label.empty() ? *difference : fmt::format("in {}, {}", describe_partition(label), *difference);
  }
  return std::nullopt;
}

std::string describe_difference(std::string_view what, const std::string& path, const std::string& resource,
                                Amount in_file, Amount reported) {
  return fmt::format("the {} of {} is {} of {} by the file, and {} there", what, printable(path), in_file,
                     printable(resource), reported);
}

}  // namespace fedq::yarn
