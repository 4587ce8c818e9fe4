// The two plans that drop fedq's records: one puts the baseline back, and one adopts what is in force.
#include <algorithm>

#include <fmt/core.h>

#include "fedq/io/yarn/apply.h"
#include "fedq/io/yarn/records.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "files/file_guards.h"
#include "plans/opening.h"

namespace fedq::yarn {
namespace {

/// Whether fedq has changed a capacity or a max in another partition than this one.
bool has_records_beside(const ApplyPlan& plan, const std::string& label) {
  const std::string own = partition_key(label, "capacity");
  const std::string own_max = partition_key(label, "maximum-capacity");
  const auto is_other = [&](const auto& entry) {
    return (is_capacity(entry.first) && entry.first != own) ||
           (is_maximum(entry.first) && entry.first != own_max);
  };
  for (const ApplyPlan::SubCluster& part : plan.sub_clusters) {
    for (const auto& [queue, record] : read_records(part.properties)) {
      if (std::ranges::any_of(record, is_other)) return true;
    }
  }
  return false;
}

ApplyPlan plan_without_records(ApplyPlan::Action action, std::span<const ApplyTarget> targets,
                               const ApplyOptions& options) {
  ApplyPlan plan = open_plan(action, targets, options);
  if (plan.is_recovery()) return plan;
  const bool restores = action == ApplyPlan::Action::kRestore;
  if (restores) report_edits(plan, options);
  for (const std::string& id : latest_run(plan).value_or(RunRecord()).members) {
    if (std::ranges::count(targets, id, &ApplyTarget::id) > 0) continue;
    plan.notes.push_back(printable(id) + " was part of the last rebalancing, and is left as it is");
  }
  for (ApplyPlan::SubCluster& part : plan.sub_clusters)
    part.changes = without_records(part.properties, restores);
  check_rewritable(plan, targets, options);
  if (options.partition && has_records_beside(plan, *options.partition)) {
    plan.notes.push_back(
        fmt::format("this covers every partition, and not only {}", describe_partition(*options.partition)));
  }
  return plan;
}

}  // namespace

ApplyPlan plan_restoring(std::span<const ApplyTarget> targets, const ApplyOptions& options) {
  return plan_without_records(ApplyPlan::Action::kRestore, targets, options);
}

ApplyPlan plan_adopting(std::span<const ApplyTarget> targets, const ApplyOptions& options) {
  return plan_without_records(ApplyPlan::Action::kAdopt, targets, options);
}

}  // namespace fedq::yarn
