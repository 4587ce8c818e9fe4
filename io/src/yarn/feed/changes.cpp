#include "yarn/feed/changes.h"

#include <algorithm>

namespace fedq::yarn {
namespace {

AmountMap amount_map(const Tree& tree, std::span<const Amount> amounts) {
  AmountMap map;
  for (std::size_t resource = 0; resource < amounts.size(); ++resource) {
    map.emplace(tree.scheduler.resources[resource].name, tree.conversions[resource](amounts[resource]));
  }
  return map;
}

AmountMap load_map(const Tree& tree, std::span<const Amount> amounts) {
  AmountMap map = amount_map(tree, amounts);
  std::erase_if(map, [](const auto& entry) { return entry.second == 0; });
  return map;
}

QuotaMap quota_map(const Tree& tree, std::span<const Amount> amounts) {
  QuotaMap map;
  for (const auto& [name, amount] : amount_map(tree, amounts)) map.emplace(name, Quota::of(amount));
  return map;
}

/// Empty while the baseline is in force.
AmountMap applied_map(const Tree& tree, std::size_t position) {
  const Amounts& in_force = tree.scheduler.queues[position].guaranteed;
  return in_force == tree.promised(position) ? AmountMap() : amount_map(tree, in_force);
}

/// Only the topmost of the queues that went.
std::vector<std::string> removed_queues(const Scheduler& before, const Scheduler& after) {
  std::vector<std::string> paths;
  for (const SchedulerQueue& queue : before.queues) {
    if (!after.find(queue.path) && after.find(before.queues[queue.parent].path)) paths.push_back(queue.path);
  }
  return paths;
}

std::optional<std::size_t> position_before(const Reading& before, const Reading& after,
                                           std::size_t position) {
  if (before.tree == after.tree) return position;
  const auto& positions = before.tree->scheduler.positions;
  const auto found = positions.find(after.tree->scheduler.queues[position].path);
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

void note_settings(const CellSettings& before, const CellSettings& after, CellChange& change) {
  const auto note = [](std::string_view /*key*/, const auto& now, const auto& old, auto& changed) {
    if (now != old) changed.emplace(now);
  };
  for_each_setting(after, note, before, change);
}

/// Empty for an `unlabelled` cell, which states none.
std::span<const Amount> stated_max(const Reading& reading, std::size_t position) {
  if (reading.settings[position].unlabelled) return {};
  const auto raised = reading.lending.raised_maxima.find(position);
  return raised != reading.lending.raised_maxima.end() ? raised->second
                                                       : reading.tree->scheduler.queues[position].max;
}

/// Of two readings with the same tree.
bool is_unchanged(const Reading& before, const Reading& after, std::size_t position) {
  const bool may_be_raised = !before.lending.raised_maxima.empty() || !after.lending.raised_maxima.empty();
  return std::ranges::equal(after.load.used(position), before.load.used(position)) &&
         std::ranges::equal(after.load.pending(position), before.load.pending(position)) &&
         after.load.containers(position) == before.load.containers(position) &&
         after.settings[position] == before.settings[position] &&
         (!may_be_raised || std::ranges::equal(stated_max(after, position), stated_max(before, position)));
}

/// `old` is its position in `before`, if it was there.
CellChange cell_change(const Reading* before, std::optional<std::size_t> old, const Reading& after,
                       std::size_t position) {
  const Tree& tree = *after.tree;
  const Amounts nothing(tree.scheduler.resources.size());
  CellChange cell;
  if (!old || before->tree->promised(*old) != tree.promised(position))
    cell.guaranteed = quota_map(tree, tree.promised(position));
  if (AmountMap applied = applied_map(tree, position);
      applied != (old ? applied_map(*before->tree, *old) : AmountMap()))
    cell.applied = std::move(applied);
  if (!std::ranges::equal(stated_max(after, position),
                          old ? stated_max(*before, *old) : std::span<const Amount>()))
    cell.max = quota_map(tree, stated_max(after, position));
  if (!std::ranges::equal(after.load.used(position), old ? before->load.used(*old) : nothing))
    cell.used = load_map(tree, after.load.used(position));
  if (!std::ranges::equal(after.load.pending(position), old ? before->load.pending(*old) : nothing))
    cell.pending = load_map(tree, after.load.pending(position));
  if (after.load.containers(position) != (old ? before->load.containers(*old) : Containers()))
    cell.containers = after.load.containers(position);
  note_settings(old ? before->settings[*old] : CellSettings(), after.settings[position], cell);
  return cell;
}

}  // namespace

SubClusterChange change_between(const Reading* before, const Reading& after) {
  const Tree& tree = *after.tree;
  const Scheduler& scheduler = tree.scheduler;
  if (before != nullptr && before->tree->scheduler.resources != scheduler.resources) before = nullptr;
  const bool same_tree = before != nullptr && before->tree == after.tree;

  SubClusterChange change{.whole = before == nullptr};
  if (before == nullptr || before->tree->scheduler.capacity != scheduler.capacity) {
    change.capacity = amount_map(tree, scheduler.capacity);
  }
  if (before != nullptr && !same_tree)
    change.removed_queues = removed_queues(before->tree->scheduler, scheduler);
  if (before == nullptr || scheduler.is_tied != before->tree->scheduler.is_tied)
    change.tied = scheduler.is_tied;
  if (before == nullptr || scheduler.ranks_by_memory != before->tree->scheduler.ranks_by_memory)
    change.ranks_by = scheduler.ranks_by_memory ? SchedulesBy::kMemory : SchedulesBy::kAll;
  if (after.lending.is_shareable != (before != nullptr && before->lending.is_shareable))
    change.shareable = after.lending.is_shareable;
  CellChange root;
  note_settings(before != nullptr ? before->settings[0] : CellSettings(), after.settings[0], root);
  change.auto_create = root.auto_create;
  change.closed = root.closed;

  // The root has no cell: its quotas are the capacity, and nothing runs in it.
  for (std::size_t position = 1; position < scheduler.queues.size(); ++position) {
    if (same_tree && is_unchanged(*before, after, position)) continue;
    const std::optional<std::size_t> old =
        before == nullptr ? std::nullopt : position_before(*before, after, position);
    if (CellChange cell = cell_change(before, old, after, position); cell != CellChange()) {
      cell.queue = scheduler.queues[position].path;
      change.cells.push_back(std::move(cell));
    }
  }
  return change;
}

}  // namespace fedq::yarn
