#include "text/plan_text.h"

#include <algorithm>
#include <ostream>
#include <set>

#include <fmt/core.h>

#include "fedq/documents/units.h"
#include "fedq/model/messages.h"

#include "text/partition_text.h"
#include "text/table.h"

namespace fedq::cli {
namespace {

using yarn::ApplyPlan;

constexpr std::size_t kMostRows = 20;

std::string_view heading(ApplyPlan::Action action) {
  switch (action) {
    case ApplyPlan::Action::kRebalance:
      return "rebalance local guarantees";
    case ApplyPlan::Action::kRestore:
      return "restore the original configuration";
    case ApplyPlan::Action::kAdopt:
      return "make the guarantees in force the new baseline";
    case ApplyPlan::Action::kPromise:
      return "change what queues are promised";
    case ApplyPlan::Action::kUndo:
      return "undo an unfinished run";
    case ApplyPlan::Action::kFinish:
      break;
  }
  return "complete an unfinished run";
}

void print_sub_cluster(const ApplyPlan::SubCluster& part, const std::vector<yarn::SettingChange>& changes,
                       std::ostream& out) {
  const auto shown = [](const std::string& value) { return value.empty() ? "(not set)" : value; };
  Table table({"queue", "setting", "now", "then"}, 4);
  std::size_t settings = 0;
  for (const yarn::SettingChange& change : changes) {
    if (change.is_record()) continue;
    table.add_row({change.queue, change.key, shown(change.before), shown(change.after)});
    ++settings;
  }
  // Records that go with another partition's settings are no news here.
  const bool has_only_records = !changes.empty() && changes.size() == part.changes.size();
  const std::string extent = settings > 0       ? counted(settings, "setting")
                             : has_only_records ? "only fedq's records change"
                                                : "no change";
  out << fmt::format("\n{}: {}\n", escaped(part.id), extent);
  if (!part.file.empty() && !part.changes.empty()) out << "  in " << escaped(part.file.string()) << '\n';
  for (const yarn::SettingChange& promise : part.promises) {
    out << fmt::format("  promised {} of {}: {} in place of {}\n", escaped(promise.key),
                       escaped(promise.queue), escaped(shown(promise.after)), escaped(shown(promise.before)));
  }
  if (settings > 0) table.print(out, 2);
  for (const ApplyPlan::Preemptable& work : part.preemptable) {
    out << fmt::format("  becomes preemptable: {} of {}, {} of the sub-cluster\n",
                       rounded_amount(work.amount, work.resource), escaped(work.resource),
                       percentage(work.amount, work.capacity));
  }
  for (const std::string& note : part.notes) out << "  " << escaped(note) << '\n';
}

void print_honoured(const yarn::PlanOutlook& outlook, std::ostream& out) {
  const auto share = [](const Honoured& guarantees) {
    return percentage(guarantees.delivered, guarantees.due);
  };
  Table table({"resource", "now", "then", "ideal"});
  for (const yarn::PlanOutlook::Resource& resource : outlook.resources)
    table.add_row({resource.name, share(resource.now), share(resource.then), share(resource.ideal)});
  out << "\nGuarantees honoured, as far as queues want them\n";
  table.print(out, 2);
}

void print_shortfalls(std::span<const yarn::PlanOutlook::Shortfall> shortfalls, std::ostream& out) {
  if (shortfalls.empty()) return;
  Table table({"queue", "resource", "promised", "then"}, 2);
  for (const yarn::PlanOutlook::Shortfall& row : shortfalls.first(std::min(shortfalls.size(), kMostRows))) {
    table.add_row({row.queue, row.resource, rounded_amount(row.promised, row.resource),
                   rounded_amount(row.then, row.resource)});
  }
  out << "\nLocal guarantees that will add up to less than the global one\n";
  table.print(out, 2);
  if (shortfalls.size() > kMostRows) out << fmt::format("  and {} more\n", shortfalls.size() - kMostRows);
}

void print_unmet_maxima(std::span<const yarn::PlanOutlook::UnmetMax> maxima, std::ostream& out) {
  if (maxima.empty()) return;
  Table table({"queue", "resource", "global max", "then"}, 2);
  for (const yarn::PlanOutlook::UnmetMax& row : maxima.first(std::min(maxima.size(), kMostRows))) {
    table.add_row({row.queue, row.resource, rounded_amount(row.global, row.resource),
                   rounded_amount(row.then, row.resource)});
  }
  out << "\nLocal maxima that will not add up to the global one\n";
  table.print(out, 2);
  if (maxima.size() > kMostRows) out << fmt::format("  and {} more\n", maxima.size() - kMostRows);
}

/// Whether nothing moves although there is plainly something to gain, and a tied sub-cluster may be why.
bool is_held_by_ties(const Federation& before, const yarn::PlanOutlook& outlook) {
  const auto falls_short = [](const yarn::PlanOutlook::Resource& resource) {
    return resource.now.delivered < resource.ideal.delivered - resource.ideal.delivered / 50;
  };
  return std::ranges::any_of(outlook.resources, falls_short) &&
         std::ranges::any_of(before.sub_clusters(), [&](SubClusterId sub_cluster) {
           return before.details(sub_cluster).tied && !before.details(sub_cluster).frozen;
         });
}

void print_outlook(const Federation& before, const Federation& after, bool stands_still, std::ostream& out) {
  const yarn::PlanOutlook outlook = yarn::outlook_of(before, after);
  print_honoured(outlook, out);
  print_shortfalls(outlook.shortfalls, out);
  print_unmet_maxima(outlook.unmet_maxima, out);
  if (stands_still && is_held_by_ties(before, outlook)) {
    out << "\nWith percentages or weights, a guarantee moves only if the other sub-clusters can make up "
           "for it in\n"
           "every resource. A queue's `needs` in the config releases the custom resources that it leaves "
           "out.\n";
  }
}

void print_top_level(const ApplyPlan& plan, std::ostream& out) {
  if (!plan.partitions.empty()) out << '\n' << section_heading("") << '\n';
  bool moves = plan.partitions.empty() && plan.has_changes();
  for (std::size_t position = 0; position < plan.sub_clusters.size(); ++position) {
    const std::vector<yarn::SettingChange> changes = top_level_changes(plan, position);
    print_sub_cluster(plan.sub_clusters[position], changes, out);
    moves |= std::ranges::any_of(changes, yarn::is_capacity, &yarn::SettingChange::key);
  }
  if (plan.before && plan.after)
    print_outlook(*plan.before, *plan.after, !moves && plan.refusals.empty(), out);
}

void print_label(const ApplyPlan::Partition& partition, bool is_refused, std::ostream& out) {
  out << '\n' << section_heading(partition.label) << '\n';
  if (partition.left_alone) out << "\nLeft alone: " << escaped(*partition.left_alone) << '\n';
  bool moves = false;
  for (const ApplyPlan::SubCluster& part : partition.sub_clusters) {
    if (!partition.left_alone || !part.changes.empty() || !part.notes.empty())
      print_sub_cluster(part, part.changes, out);
    moves |= !part.changes.empty();
  }
  if (!partition.left_alone) print_outlook(partition.before, partition.after, !moves && !is_refused, out);
}

}  // namespace

std::vector<yarn::SettingChange> top_level_changes(const ApplyPlan& plan, std::size_t sub_cluster) {
  std::set<std::string_view> keys;
  for (const ApplyPlan::Partition& partition : plan.partitions) {
    for (const yarn::SettingChange& change : partition.sub_clusters[sub_cluster].changes)
      keys.insert(change.key);
  }
  std::vector<yarn::SettingChange> changes = plan.sub_clusters[sub_cluster].changes;
  std::erase_if(changes, [&](const yarn::SettingChange& change) { return keys.contains(change.key); });
  return changes;
}

void print_plan(const ApplyPlan& plan, std::ostream& out) {
  out << "Plan: " << heading(plan.action) << '\n';
  print_top_level(plan, out);
  for (const ApplyPlan::Partition& partition : plan.partitions)
    print_label(partition, !plan.refusals.empty(), out);
  for (const std::string& note : plan.notes) out << '\n' << escaped(note) << '\n';
}

}  // namespace fedq::cli
