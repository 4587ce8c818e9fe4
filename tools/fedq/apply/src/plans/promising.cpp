#include "plans/promising.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/json/document.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "files/file_guards.h"
#include "guards/guards.h"
#include "plans/opening.h"
#include "settings/baseline_rules.h"
#include "settings/maxima.h"

namespace fedq::yarn {
namespace {

/// The properties with these records in place of theirs.
Properties with_records(Properties properties, const Records& records) {
  for (const auto& [queue, record] : records) {
    const std::string name = property_name(queue, kBaselineKey);
    properties.erase(name);
    if (!record.empty()) properties[name] = to_text(record);
  }
  return properties;
}

/// The scheduler passes over much that it cannot read, so a promise must be in a plain form.
bool is_plain(std::string_view text, const CapacityValue& value, const Scheduler& scheduler) {
  if (value.mode != QueueMode::kAbsolute) {
    const std::string_view number = text.substr(0, text.size() - (value.mode == QueueMode::kWeight ? 1 : 0));
    return value.mode != QueueMode::kMixed && !number.empty() &&
           number.find_first_not_of("0123456789.") == std::string::npos &&
           value.share <= (value.mode == QueueMode::kWeight ? 10'000 : 100);
  }
  for (std::size_t start = 1; start < text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size() - 1);
    const std::string_view entry = text.substr(start, end - start);
    const std::string_view name = json::trimmed(entry.substr(0, entry.find('=')));
    const bool is_known =
        name == "memory" ||
        (name != "memory-mb" && std::ranges::count(scheduler.resources, name, &ResourceType::name) > 0);
    if (!is_known ||
        (value.is_zero() && entry.substr(name.size()).find_first_of("123456789") != std::string::npos))
      return false;
    start = end + 1;
  }
  return std::ranges::max(value.amounts) < Amount{1} << 48;
}

/// The text to store. Throws an `InputError` if the queue cannot be promised that.
std::string checked_capacity(const SubClusterState& state, std::size_t queue, std::string_view given) {
  std::string_view text = json::trimmed(given);
  if (text.ends_with('%')) text.remove_suffix(1);
  const CapacityValue value = parse_capacity(text, state.scheduler.resources);
  const std::string path = printable(state.path(queue));
  if (queue == 0) throw InputError("root has the whole sub-cluster");
  if (state.is_inside_unit[queue])
    throw InputError(
        path + " is below a parent of auto-created queues, where fedq changes nothing; edit it directly");
  if (!is_plain(text, value, state.scheduler)) {
    throw InputError(fmt::format(
        "{} is no capacity; give a percentage, a weight such as 3w, or amounts with memory, such as {}",
        in_quotes(given), absolute_text(state.scheduler.capacity, state.scheduler.resources)));
  }
  const CapacityValue& old = state.promised[queue];
  if ((value.mode == QueueMode::kAbsolute) != state.is_absolute ||
      (value.mode != old.mode && !old.is_zero())) {
    throw InputError(fmt::format(
        "{} is promised {}, and {} is of another kind", path,
        in_quotes(original(state.properties, state.records, state.path(queue), state.capacity_key())),
        in_quotes(given)));
  }
  // Hadoop misreads a custom resource without its unit.
  return state.is_absolute ? absolute_text(value.amounts, state.scheduler.resources) : std::string(text);
}

std::size_t position_of(const SubClusterState& state, const std::string& queue) {
  for (const std::string& path : {queue, "root." + queue}) {
    if (const auto found = state.scheduler.positions.find(path); found != state.scheduler.positions.end())
      return found->second;
  }
  std::vector<std::string> paths;
  paths.reserve(state.scheduler.queues.size());
  for (const SchedulerQueue& each : state.scheduler.queues) paths.push_back(each.path);
  throw InputError(fmt::format("it has no queue {}{}", in_quotes(queue), did_you_mean(queue, paths)));
}

/// Each guarantee in force follows its promise, and so keeps its move. Empty if one has no room for that.
std::optional<Encoding> with_the_same_moves(const SubClusterState& before, const SubClusterState& after) {
  std::vector<Amounts> wanted = after.baseline;
  const std::size_t resources = after.is_absolute ? after.scheduler.resources.size() : 1;
  for (std::size_t queue = 1; queue < wanted.size(); ++queue) {
    for (std::size_t resource = 0; resource < resources && !after.is_inside_unit[queue]; ++resource) {
      const Amount move = before.in_force[queue][resource] - before.baseline[queue][resource];
      Amount& amount = wanted[queue][resource] += move;
      if (amount < 0 || (move > 0 && amount > after.max_baseline[queue][resource])) return std::nullopt;
    }
  }
  Encoding encoding = encode(after, wanted);
  for (std::size_t queue = 1; queue < wanted.size(); ++queue) {
    if (after.is_inside_unit[queue] || wanted[queue] == after.baseline[queue]) continue;
    if (why_hold(after, queue, wanted[queue], encoding)) return std::nullopt;
    for (std::size_t resource = 0; resource < resources; ++resource) {
      const Amount rounding =
          (resource == kMemory ? 8 + encoding.traces : 1) + after.scheduler.capacity[resource] / 10'000;
      if (std::abs(encoding.guarantees[queue][resource] - wanted[queue][resource]) > rounding)
        return std::nullopt;
    }
  }
  return encoding;
}

/// A Fair Scheduler has no rule that a baseline could break, so its records only forget the edited keys.
void adopt_fair_edits(const std::vector<SettingChange>& edits, ApplyPlan::SubCluster& part) {
  std::map<std::string, QueueRecord> kept;
  const Records records = read_records(part.properties);
  for (const SettingChange& edit : edits) {
    const QueueRecord& record = records.at(edit.queue);
    part.promises.push_back({edit.queue, edit.key, record.at(edit.key).was, edit.after});
    kept.try_emplace(edit.queue, record).first->second.erase(edit.key);
  }
  for (const auto& [queue, record] : kept) {
    part.changes.push_back(
        {queue, std::string(kBaselineKey), setting(part.properties, queue, kBaselineKey), to_text(record)});
  }
}

/// Edits are adopted in all partitions, so any one will do to plan that from.
std::string first_with_nodes(const Schedulers& schedulers) {
  const auto found =
      std::ranges::find_if(schedulers, [](const auto& each) { return each.second.capacity[kMemory] > 0; });
  return found == schedulers.end() ? "" : found->first;
}

/// Returns why it must be refused.
std::optional<std::string> plan_part(const ApplyTarget& target, const std::vector<Promise>& promises,
                                     const std::vector<SettingChange>& edits, const ApplyOptions& options,
                                     ApplyPlan::SubCluster& part) {
  if (has_allocation_file(target)) {
    adopt_fair_edits(edits, part);
    if (promises.empty()) return std::nullopt;
    return fmt::format(
        "a Fair Scheduler's queue has no capacity; edit its weight in {}, which is then part of the baseline",
        printable(part.file.string()));
  }
  if (std::optional<std::string> reason = why_not_loaded(target, part.properties)) return reason;
  SubClusterReading read = read_sub_cluster(target, options.partition, !part.properties.empty());
  if (!options.partition && promises.empty()) read.partition = first_with_nodes(read.schedulers);
  try {
    std::optional<std::string> refusal = plan_promises(read, promises, edits, part);
    if (!part.changes.empty()) add_missing_promises(part);
    return refusal;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", printable(part.id), error.what()));
  }
}

}  // namespace

std::optional<std::string> plan_promises(const SubClusterReading& read, const std::vector<Promise>& promises,
                                         const std::vector<SettingChange>& edits,
                                         ApplyPlan::SubCluster& part) {
  const SubClusterState before(read, part.properties);
  // Every guarantee is nothing then, so no move could be told from the baseline.
  if (!part.properties.empty() && before.scheduler.has_partition && before.scheduler.capacity[kMemory] == 0)
    return "it has no nodes; try again when they are back";
  if (before.frozen) return "fedq cannot change it: " + *before.frozen;
  Records records = before.records;
  for (const SettingChange& edit : edits) {
    part.promises.push_back({edit.queue, edit.key, records.at(edit.queue).at(edit.key).was, edit.after});
    records.at(edit.queue).erase(edit.key);
  }
  const std::string key = before.capacity_key();
  for (const Promise& promise : promises) {
    const std::size_t queue = position_of(before, promise.queue);
    const std::string& path = before.path(queue);
    if (std::ranges::any_of(part.promises,
                            [&](const auto& other) { return other.queue == path && other.key == key; }))
      throw InputError(printable(path) + " is given two promises");
    const std::string text = checked_capacity(before, queue, promise.capacity);
    const std::string was = original(before.properties, before.records, path, key);
    const bool is_same = parse_capacity(text, before.scheduler.resources) == before.promised[queue];
    part.promises.push_back({path, key, was, is_same ? was : text});
    records[path][key] = {part.promises.back().after, setting(part.properties, path, key)};
  }
  std::erase_if(part.promises, [](const SettingChange& change) { return change.before == change.after; });
  if (part.promises.empty() && edits.empty()) return std::nullopt;

  const SubClusterState after(read, with_records(part.properties, records));
  if (const std::optional<std::string> rule = after.frozen ? after.frozen : broken_rule(after))
    return *rule + "; name each queue that must change in a --promise";
  if (const std::optional<std::string> rule = broken_maximum(before, after))
    return *rule + "; raise the maximum first";
  // An operator who edits a capacity has said what should be in force, so nothing moves.
  const std::optional<Encoding> moved = edits.empty() ? with_the_same_moves(before, after) : std::nullopt;
  if (!moved)
    part.notes.emplace_back(
        "the guarantees in force stay as they are; the next runs of apply move them to the new promise");
  Encoding encoding = moved.value_or(encode_in_force(after));
  keep_maxima(after, encoding);
  plan_changes(after, encoding, part);
  return std::nullopt;
}

ApplyPlan plan_promising(std::span<const ApplyTarget> targets, const NewPromises& wishes,
                         const ApplyOptions& options) {
  std::vector<std::string> ids;
  for (const ApplyTarget& target : targets) ids.push_back(target.id);
  for (const Promise& promise : wishes.promises) {
    if (std::ranges::count(ids, promise.sub_cluster) == 0)
      throw InputError(fmt::format("there is no sub-cluster {}{}", in_quotes(promise.sub_cluster),
                                   did_you_mean(promise.sub_cluster, ids)));
  }
  ApplyPlan plan = open_plan(ApplyPlan::Action::kPromise, targets, options);
  if (plan.is_recovery()) return plan;
  std::vector<bool> is_left_alone;
  for (const ApplyTarget& target : targets)
    is_left_alone.push_back(target.frozen &&
                            std::ranges::count(wishes.promises, target.id, &Promise::sub_cluster) == 0);
  if (!wishes.adopt_edits) report_edits(plan, options, is_left_alone);
  for (std::size_t target = 0; target < targets.size(); ++target) {
    ApplyPlan::SubCluster& part = plan.sub_clusters[target];
    std::vector<Promise> promises = wishes.promises;
    std::erase_if(promises, [&](const Promise& promise) { return promise.sub_cluster != part.id; });
    std::vector<SettingChange> edits;
    if (wishes.adopt_edits) edits = edits_since(part.properties, read_records(part.properties));
    if (promises.empty() && edits.empty()) continue;
    if (const auto refusal = plan_part(targets[target], promises, edits, options, part))
      plan.refusals.push_back(fmt::format("{}: {}", printable(part.id), *refusal));
  }
  check_rewritable(plan, targets, options);
  check_stores(plan, targets, options);
  return plan;
}

}  // namespace fedq::yarn
