#include "files/file_guards.h"

#include <algorithm>
#include <system_error>

#include <fmt/core.h>

#include "fedq/io/yarn/file_store.h"
#include "fedq/io/yarn/records.h"
#include "fedq/model/messages.h"

#include "files/capacity_differences.h"
#include "files/fair_shares.h"
#include "targets.h"

namespace fedq::yarn {
namespace {

std::string_view scheduler_name(SchedulerKind kind) {
  return kind == SchedulerKind::kFair ? "Fair Scheduler" : "Capacity Scheduler";
}

std::optional<std::string> why_file_is_not_loaded(const ApplyTarget& target, const Properties& properties) {
  const FileStore& file = *target.file;
  const std::string name = printable(file.path().string());
  if (const std::string owner = read_run(properties).value_or(RunRecord()).owner;
      !owner.empty() && owner != target.id) {
    return fmt::format("{} is the file of {}, for which fedq has rewritten it", name, printable(owner));
  }
  // What Hadoop would refuse is bad input, whatever the ResourceManager has.
  file.queues();
  target.source->begin_poll({});
  const Schedulers schedulers = read_schedulers(*target.source, {});
  const Scheduler& top = schedulers.at("");
  if (top.kind != file.kind()) {
    return fmt::format("{} is for the {}, and its ResourceManager runs the {}", name,
                       scheduler_name(file.kind()), scheduler_name(top.kind));
  }
  if (top.kind == SchedulerKind::kCapacity && file.is_ignored()) {
    return fmt::format(
        "its ResourceManager has a mutable store ({}), and so ignores {}; without the file, fedq writes to "
        "that store",
        kStoreSetting, name);
  }
  const std::optional<std::string> difference = top.kind == SchedulerKind::kFair
                                                    ? fair_difference(file, properties, top)
                                                    : capacity_difference(properties, schedulers);
  if (!difference) return std::nullopt;
  return fmt::format(
      "its ResourceManager has not loaded {}: {}; deploy the file, or name your copy of the one that is "
      "deployed",
      name, *difference);
}

}  // namespace

bool has_allocation_file(const ApplyTarget& target) {
  return target.file && target.file->kind() == SchedulerKind::kFair;
}

void refuse_shared_files(std::span<const ApplyTarget> targets) {
  for (std::size_t position = 0; position < targets.size(); ++position) {
    const ApplyTarget& target = targets[position];
    for (const ApplyTarget& other : targets.first(position)) {
      std::error_code ignored;
      if (!target.file || !other.file ||
          !std::filesystem::equivalent(target.file->path(), other.file->path(), ignored))
        continue;
      throw InputError(
          fmt::format("{} and {} both have the file {}; each gets other values, so give each a copy",
                      printable(other.id), printable(target.id), printable(target.file->path().string())));
    }
  }
}

std::optional<std::string> why_not_loaded(const ApplyTarget& target, const Properties& properties) {
  if (!target.file) return std::nullopt;
  return read_from(target, [&] { return why_file_is_not_loaded(target, properties); });
}

bool check_loaded(ApplyPlan& plan, std::span<const ApplyTarget> targets) {
  const std::size_t refusals = plan.refusals.size();
  for (std::size_t position = 0; position < targets.size(); ++position) {
    const ApplyTarget& target = targets[position];
    if (const auto reason = why_not_loaded(target, plan.sub_clusters[position].properties))
      plan.refusals.push_back(fmt::format("{}: {}", printable(target.id), *reason));
  }
  return plan.refusals.size() == refusals;
}

void check_rewritable(ApplyPlan& plan, std::span<const ApplyTarget> targets, const ApplyOptions& options) {
  for (std::size_t position = 0; position < targets.size(); ++position) {
    const ApplyTarget& target = targets[position];
    const std::vector<SettingChange>& changes = plan.sub_clusters[position].changes;
    if (!target.file || changes.empty()) continue;
    const std::optional<std::string> reason = options.rewrites_files
                                                  ? target.file->why_unwritable(changes)
                                                  : "its file must change, which only \"fedq apply\" does";
    if (reason) plan.refusals.push_back(fmt::format("{}: {}", printable(target.id), *reason));
  }
}

}  // namespace fedq::yarn
