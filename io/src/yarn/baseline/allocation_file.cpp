#include "fedq/io/yarn/allocation_file.h"

#include <memory>
#include <span>

#include <fmt/core.h>

#include "fedq/model/messages.h"

#include "queues/fair/resources.h"

namespace fedq::yarn {
namespace {

constexpr const char* kOnlyId = "only";

AmountMap named_amounts(const Scheduler& scheduler, const Amounts& amounts) {
  AmountMap map;
  for (std::size_t resource = 0; resource < amounts.size(); ++resource)
    map[scheduler.resources[resource].name] = amounts[resource];
  return map;
}

QuotaMap named_quotas(const Scheduler& scheduler, const Amounts& amounts) {
  QuotaMap quotas;
  for (const auto& [name, amount] : named_amounts(scheduler, amounts)) quotas[name] = Quota::of(amount);
  return quotas;
}

/// The sub-cluster alone, in its scheduler's own units, which are those of its file. Each leaf has load, so
/// that one that the file does not declare stays for as long as the scheduler has it.
Federation as_reported_alone(const Scheduler& scheduler) {
  SubClusterChange change{.id = kOnlyId, .capacity = named_amounts(scheduler, scheduler.capacity)};
  change.cells.reserve(scheduler.queues.size());
  for (const SchedulerQueue& queue : std::span(scheduler.queues).subspan(1)) {
    change.cells.push_back({.queue = queue.path,
                            .guaranteed = named_quotas(scheduler, queue.guaranteed),
                            .max = named_quotas(scheduler, queue.max),
                            .min = named_amounts(scheduler, queue.configured.min)});
    if (!queue.has_children) change.cells.back().pending = AmountMap{{scheduler.resources[kMemory].name, 1}};
  }
  return make_federation({.sub_clusters = {change}});
}

LocalShares shares_of_only(const Federation& alone) {
  return local_shares(alone, alone.sub_cluster(kOnlyId));
}

}  // namespace

LocalShares reported_shares(const Scheduler& scheduler) {
  return shares_of_only(as_reported_alone(scheduler));
}

LocalShares shares_under(const Scheduler& scheduler, const QueueFile& file) {
  return shares_of_only(with_queues(as_reported_alone(scheduler), kOnlyId, file));
}

std::optional<std::string> queue_difference(const LocalShares& in_file, const LocalShares& reported) {
  for (const auto& [path, share] : reported) {
    if (!in_file.contains(path))
      return fmt::format("it has the queue {}, which the file lacks", printable(path));
  }
  for (const auto& [path, share] : in_file) {
    if (!reported.contains(path))
      return fmt::format("it lacks the queue {}, which the file has", printable(path));
  }
  return std::nullopt;
}

Amounts placed_amounts(const Scheduler& scheduler, const AmountMap& map) {
  Amounts amounts;
  amounts.reserve(scheduler.resources.size());
  for (const ResourceType& type : scheduler.resources) amounts.push_back(map.at(type.name));
  return amounts;
}

std::optional<Amount> stated_amount(const std::string& max_resources, std::string_view resource) {
  if (max_resources.empty()) return std::nullopt;
  queues::XmlElement element;
  element.name = "maxResources";
  element.text = element.first_text = max_resources;
  element.source_name = std::make_shared<const std::string>("the baseline");
  const Quota max = queues::fair::read_resources(queues::fair::Field(element)).of(resource);
  return max.is_amount() ? std::optional(max.amount()) : std::nullopt;
}

}  // namespace fedq::yarn
