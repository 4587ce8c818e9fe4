#include "plans/opening.h"

#include <algorithm>
#include <cassert>

#include <fmt/core.h>

#include "fedq/io/yarn/file_store.h"
#include "fedq/io/yarn/state_folder.h"
#include "fedq/model/messages.h"

#include "files/file_guards.h"
#include "targets.h"

namespace fedq::yarn {
namespace {

void report_edit(ApplyPlan& plan, ApplyPlan::SubCluster& part, const SettingChange& edit,
                 const ApplyOptions& options) {
  if (options.overwrite_edits) {
    part.notes.push_back(describe_edit(edit) + "; this plan may overwrite that");
  } else {
    plan.refusals.push_back(fmt::format("{}: {}", printable(part.id), describe_edit(edit)));
  }
}

/// Plans the changes that bring a sub-cluster to the journal's old values, or to its new ones.
void lead_to(ApplyPlan& plan, ApplyPlan::SubCluster& part, const Journal::Entry& entry,
             const ApplyOptions& options) {
  for (const SettingChange& change : entry.changes) {
    const std::string now = setting(part.properties, change.queue, change.key);
    const std::string& goal = plan.action == ApplyPlan::Action::kUndo ? change.before : change.after;
    if (now == goal) continue;
    if (now != change.before && now != change.after)
      report_edit(plan, part, {change.queue, change.key, change.after, now}, options);
    part.changes.push_back({change.queue, change.key, now, goal});
  }
}

void plan_recovery(ApplyPlan& plan, const Journal& journal, std::span<const ApplyTarget> targets,
                   const ApplyOptions& options) {
  plan.action = ApplyPlan::Action::kFinish;
  std::vector<ApplyPlan::SubCluster*> parts;
  for (const Journal::Entry& entry : journal.entries) {
    const auto target = std::ranges::find(targets, entry.id, &ApplyTarget::id);
    if (target == targets.end() || target->address != entry.address) {
      plan.refusals.push_back(fmt::format("{} holds an unfinished run that needs sub-cluster {} at {}",
                                          printable(journal.file.string()), printable(entry.id),
                                          printable(entry.address)));
      return;
    }
    parts.push_back(&plan.sub_clusters[target - targets.begin()]);
  }
  if (const std::optional<RunRecord> run = latest_run(plan); run && run->time_ms > journal.time_ms) {
    plan.notes.emplace_back("a later run from elsewhere has taken its place, so only the journal is removed");
    return;
  }
  // Load has moved on since a rebalancing was planned, so one that has not reached all is taken back.
  const auto has_it = [&](const ApplyPlan::SubCluster* part) {
    const std::optional<RunRecord> run = read_run(part->properties);
    if (run && run->time_ms == journal.time_ms) return true;
    // A file that has gone back to its baseline has no record of the run.
    const auto entry = std::ranges::find(journal.entries, part->id, &Journal::Entry::id);
    return !part->file.empty() && changed(part->properties, entry->changes) == part->properties;
  };
  if (journal.is_rebalancing) {
    if (std::ranges::all_of(parts, has_it)) return;
    plan.action = ApplyPlan::Action::kUndo;
  }
  for (std::size_t entry = 0; entry < parts.size(); ++entry) {
    if (journal.is_rebalancing ? has_it(parts[entry]) : !parts[entry]->properties.empty())
      lead_to(plan, *parts[entry], journal.entries[entry], options);
  }
}

}  // namespace

ApplyPlan open_plan(ApplyPlan::Action action, std::span<const ApplyTarget> targets,
                    const ApplyOptions& options) {
  if (options.state_folder.empty()) throw InputError("applying needs a state folder, for its backups");
  refuse_shared_files(targets);
  ApplyPlan plan{.action = action,
                 .time = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now())};
  const std::optional<Journal> journal = read_journal(options.state_folder);
  for (const ApplyTarget& target : targets) {
    ApplyPlan::SubCluster& part = plan.sub_clusters.emplace_back(ApplyPlan::SubCluster{target.id});
    if (target.file) part.file = target.file->path();
    const bool is_needed =
        !target.frozen || action != ApplyPlan::Action::kRebalance ||
        (journal && std::ranges::count(journal->entries, target.id, &Journal::Entry::id) > 0);
    read_from(target, [&] {
      try {
        part.properties = target.store->read().value_or(Properties());
      } catch (const TurnedAway& error) {
        if (is_needed) throw;
        part.notes.push_back(fmt::format("its configuration was not read: {}", error.what()));
      }
    });
  }
  if (journal) plan_recovery(plan, *journal, targets, options);
  check_rewritable(plan, targets, options);
  for (ApplyPlan::SubCluster& part : plan.sub_clusters) {
    if (part.properties.empty() && part.notes.empty() && plan.action != ApplyPlan::Action::kRebalance)
      part.notes.emplace_back(
          "its queues cannot be changed by REST; if fedq has rewritten its file, name that with --queues");
  }
  return plan;
}

void report_edits(ApplyPlan& plan, const ApplyOptions& options, const std::vector<bool>& is_frozen) {
  assert(is_frozen.empty() || is_frozen.size() == plan.sub_clusters.size());
  const std::size_t refusals = plan.refusals.size();
  for (std::size_t target = 0; target < plan.sub_clusters.size(); ++target) {
    ApplyPlan::SubCluster& part = plan.sub_clusters[target];
    const Records records = read_records(part.properties);
    for (const SettingChange& edit : edits_since(part.properties, records)) {
      const bool is_put_back = edit.after == records.at(edit.queue).at(edit.key).was;
      if (!is_frozen.empty() && is_frozen[target]) {
        part.notes.push_back(describe_edit(edit) + "; this plan leaves that alone");
      } else if (!is_put_back || plan.action != ApplyPlan::Action::kRestore) {
        report_edit(plan, part, edit, options);
      }
    }
  }
  if (plan.refusals.size() > refusals) {
    plan.notes.emplace_back(
        "--adopt-edits makes the edits part of the baseline; --overwrite-edits goes ahead regardless");
  }
}

std::optional<RunRecord> latest_run(const ApplyPlan& plan) {
  std::optional<RunRecord> latest;
  for (const ApplyPlan::SubCluster& part : plan.sub_clusters) {
    std::optional<RunRecord> run = read_run(part.properties);
    if (run && (!latest || run->time_ms > latest->time_ms)) latest = std::move(run);
  }
  return latest;
}

}  // namespace fedq::yarn
