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

/// One percentage for all of a scheduler's resources holds for any that a what-if adds, too.
QuotaMap quota_map(const Tree& tree, std::span<const Quota> quotas) {
  if (!quotas.empty() && quotas[0].is_percentage() &&
      std::ranges::count(quotas, quotas[0]) == std::ssize(quotas))
    return {{kEveryResource, quotas[0]}};
  QuotaMap map;
  for (std::size_t resource = 0; resource < quotas.size(); ++resource) {
    const Quota quota = quotas[resource];
    if (!quota.is_stated()) continue;
    map.emplace(tree.scheduler.resources[resource].name,
                quota.is_amount() ? Quota::of(tree.conversions[resource](quota.amount())) : quota);
  }
  return map;
}

AmountMap stated_amounts(const Tree& tree, std::span<const Quota> quotas) {
  AmountMap map;
  for (const auto& [name, quota] : quota_map(tree, quotas)) map.emplace(name, quota.amount());
  return map;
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

using QuotaKind = QueueTable<Quota> StatedQuotas::*;

/// Empty if the cell states none. An `unlabelled` one states no max.
std::span<const Quota> quotas_in(const Reading& reading, QuotaKind kind, std::size_t position) {
  const bool is_max = kind == &StatedQuotas::max || kind == &StatedQuotas::applied_max;
  const std::span<const Quota> row = (*reading.quotas.*kind)[position];
  if ((is_max && reading.settings[position].unlabelled) || std::ranges::none_of(row, &Quota::is_stated))
    return {};
  return row;
}

/// Of two readings with the same quotas.
bool is_unchanged(const Reading& before, const Reading& after, std::size_t position) {
  return std::ranges::equal(after.load.used(position), before.load.used(position)) &&
         std::ranges::equal(after.load.pending(position), before.load.pending(position)) &&
         after.load.containers(position) == before.load.containers(position) &&
         after.settings[position] == before.settings[position];
}

/// `old` is its position in `before`, if it was there.
CellChange cell_change(const Reading* before, std::optional<std::size_t> old, const Reading& after,
                       std::size_t position) {
  const Tree& tree = *after.tree;
  const Amounts nothing(tree.scheduler.resources.size());
  CellChange cell;
  const auto note = [&](QuotaKind kind, auto& changed, const auto& to_map) {
    const std::span<const Quota> now = quotas_in(after, kind, position);
    if (!std::ranges::equal(now, old ? quotas_in(*before, kind, *old) : std::span<const Quota>()))
      changed = to_map(tree, now);
  };
  note(&StatedQuotas::guaranteed, cell.guaranteed, quota_map);
  note(&StatedQuotas::max, cell.max, quota_map);
  note(&StatedQuotas::min, cell.min, stated_amounts);
  note(&StatedQuotas::applied, cell.applied, stated_amounts);
  note(&StatedQuotas::applied_max, cell.applied_max, stated_amounts);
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
  if (before == nullptr || after.quotas->amounts_first != before->quotas->amounts_first)
    change.amounts_first = after.quotas->amounts_first;
  CellChange root;
  note_settings(before != nullptr ? before->settings[0] : CellSettings(), after.settings[0], root);
  change.auto_create = root.auto_create;
  change.closed = root.closed;

  // The root has no cell: its quotas are the capacity, and nothing runs in it.
  for (std::size_t position = 1; position < scheduler.queues.size(); ++position) {
    if (same_tree && before->quotas == after.quotas && is_unchanged(*before, after, position)) continue;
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
