#include "guards/guards.h"

#include <algorithm>
#include <cassert>

#include <fmt/core.h>

#include "fedq/io/yarn/state_folder.h"
#include "fedq/model/messages.h"

#include "guards/zookeeper_log.h"
#include "plans/opening.h"
#include "targets.h"

namespace fedq::yarn {

using std::chrono::milliseconds;

namespace {

/// A file that is back at its baseline has no record of that run, so the backups tell its time. 0 if the last
/// run was no rebalancing of these files, or has been taken back.
std::int64_t last_rewrite(const ApplyPlan& plan, const ApplyOptions& options) {
  if (std::ranges::all_of(plan.sub_clusters, [](const auto& part) { return part.file.empty(); })) return 0;
  const std::optional<Journal> run = read_last_backup(options.state_folder);
  const auto is_in_force = [&](const Journal::Entry& entry) {
    const auto part = std::ranges::find(plan.sub_clusters, entry.id, &ApplyPlan::SubCluster::id);
    return part != plan.sub_clusters.end() && changed(part->properties, entry.changes) == part->properties;
  };
  return run && run->is_rebalancing && std::ranges::all_of(run->entries, is_in_force) ? run->time_ms : 0;
}

/// Whether a file may hold fedq's values without the records that tell them from its baseline.
bool has_lost_records(const ApplyPlan::SubCluster& part, const std::optional<RunRecord>& run,
                      const ApplyOptions& options) {
  const Properties& now = part.properties;
  if (part.file.empty() || read_run(now) || !read_records(now).empty()) return false;
  const Journal backup = read_last_backup(options.state_folder).value_or(Journal());
  if (const auto entry = std::ranges::find(backup.entries, part.id, &Journal::Entry::id);
      entry != backup.entries.end()) {
    const std::vector<SettingChange>& changes = entry->changes;
    const auto adds_record = [](const SettingChange& each) {
      return each.key == kBaselineKey && !each.after.empty();
    };
    const auto is_there = [&](const SettingChange& each) {
      return !each.after.empty() && setting(now, each.queue, each.key) == each.after;
    };
    if (changed(now, reversed(changes)) == now) return false;
    if ((!run || backup.time_ms >= run->time_ms) && changed(now, changes) == now) return false;
    if (std::ranges::any_of(changes, adds_record) && std::ranges::any_of(changes, is_there)) return true;
  }
  return run && std::ranges::count(run->changed, part.id) > 0;
}

void check_records(ApplyPlan& plan, const std::optional<RunRecord>& run, const ApplyOptions& options) {
  for (ApplyPlan::SubCluster& part : plan.sub_clusters) {
    if (!has_lost_records(part, run, options)) continue;
    const std::string fault = fmt::format("fedq has rewritten {}, but its fedq-baseline records are gone",
                                          printable(part.file.string()));
    if (options.overwrite_edits) {
      part.notes.push_back(fault + "; this plan takes its values for the baseline");
    } else {
      plan.refusals.push_back(fmt::format(
          "{}: {}; name the copy that has them, or give --overwrite-edits if its values are the baseline",
          printable(part.id), fault));
    }
  }
}

}  // namespace

std::string rounded_time(milliseconds time) {
  const std::int64_t seconds = std::chrono::ceil<std::chrono::seconds>(time).count();
  return seconds < 120 ? fmt::format("{} s", seconds) : fmt::format("{} min", seconds / 60);
}

milliseconds since(const ApplyPlan& plan, std::int64_t time_ms) {
  return std::max(plan.time.time_since_epoch() - milliseconds(time_ms), milliseconds(0));
}

void check_last_run(ApplyPlan& plan, const ApplyOptions& options) {
  const std::optional<RunRecord> run = latest_run(plan);
  if (plan.has_changes()) {
    const std::int64_t last = std::max(run ? run->time_ms : 0, last_rewrite(plan, options));
    if (last > 0 && since(plan, last) < options.cool_down) {
      plan.refusals.push_back(fmt::format("the last rebalancing was {} ago, and --cool-down is {}",
                                          rounded_time(since(plan, last)), rounded_time(options.cool_down)));
    }
  }
  check_records(plan, run, options);
  if (!run) return;
  for (const std::string& id : run->members) {
    const auto part = std::ranges::find(plan.sub_clusters, id, &ApplyPlan::SubCluster::id);
    if (part == plan.sub_clusters.end()) {
      plan.refusals.push_back(fmt::format(
          "{} is missing: it was part of the last rebalancing; if it is gone for good, --restore first",
          printable(id)));
    } else if (std::ranges::count(run->files, id) > 0 && part->properties.empty()) {
      plan.refusals.push_back(
          fmt::format("{}: the last rebalancing read its baseline from a file; name that with --queues, or "
                      "--restore first",
                      printable(id)));
    } else if (std::ranges::count(run->changed, id) > 0 && !part->properties.empty() &&
               read_run(part->properties).value_or(RunRecord()).time_ms != run->time_ms) {
      part->notes.emplace_back(
          "the last rebalancing is not in force here, as it is elsewhere; this plan starts from what is");
    }
  }
}

std::vector<std::string> too_much_preemptable(std::span<const ApplyPlan::SubCluster> parts,
                                              const ApplyOptions& options) {
  std::vector<std::string> reasons;
  for (const ApplyPlan::SubCluster& part : parts) {
    for (const ApplyPlan::Preemptable& work : part.preemptable) {
      const double share = static_cast<double>(work.amount) / static_cast<double>(work.capacity);
      if (share <= options.max_preemptable) continue;
      reasons.push_back(fmt::format(
          "{}: running work on {:.3g}% of its {} would become preemptable, and --max-preemptable "
          "is {:.3g}%; a smaller --max-step moves less",
          printable(part.id), 100 * share, printable(work.resource), 100 * options.max_preemptable));
    }
  }
  return reasons;
}

void check_stores(ApplyPlan& plan, std::span<const ApplyTarget> targets, const ApplyOptions& options) {
  assert(targets.size() == plan.sub_clusters.size());
  for (std::size_t position = 0; position < targets.size(); ++position) {
    const ApplyTarget& target = targets[position];
    ApplyPlan::SubCluster& part = plan.sub_clusters[position];
    if (part.changes.empty()) continue;
    const std::optional<ZooKeeperStore> store = read_from(target, [&] { return target.store->zookeeper(); });
    if (!store) continue;
    std::int64_t unpadded_bytes = 0;
    for (const std::vector<SettingChange>& changes :
         unpadded_changes(options.state_folder, target.address, std::min(store->max_logs, store->writes))) {
      unpadded_bytes += logged_bytes(changes);
    }
    if (const auto reason = why_it_would_fill(*store, part.properties, part.changes, unpadded_bytes)) {
      plan.refusals.push_back(fmt::format("{}: {}", printable(part.id), *reason));
    } else if (const int padding = padding_for(*store, part.properties, part.changes); padding > 0) {
      part.notes.push_back(fmt::format("its zk store gets {} empty request{} first, to keep its log small",
                                       padding, padding == 1 ? "" : "s"));
    }
  }
}

}  // namespace fedq::yarn
