#include "text/comparison_text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <ostream>
#include <set>
#include <span>

#include <fmt/core.h>

#include "fedq/documents/units.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "text/partition_text.h"
#include "text/table.h"
#include "text/unroutable_text.h"

namespace fedq::cli {
namespace {

using Change = Comparison::Change;
using Status = Comparison::Status;

constexpr std::array kCapacityAndLoad{Quantity::kGuaranteed, Quantity::kMax, Quantity::kUsed,
                                      Quantity::kPending};

std::string heading_of(Quantity quantity) {
  std::string heading(to_string(quantity));
  heading.front() = static_cast<char>(std::toupper(heading.front()));
  return heading;
}

/// A column for each of `quantities` that changed anywhere, after the one of the names.
std::map<Quantity, std::size_t> columns_of(const Comparison& comparison, ResourceId resource,
                                           std::span<const Quantity> quantities) {
  std::map<Quantity, std::size_t> columns;
  for (const Comparison::Row& row : comparison.queues) {
    for (const Change& change : row.changes) {
      if (change.resource == resource && std::ranges::count(quantities, change.quantity) > 0) {
        columns.try_emplace(change.quantity);
      }
    }
  }
  std::size_t position = 0;
  for (auto& column : columns) column.second = ++position;
  return columns;
}

void print_changes(const Comparison& comparison, ResourceId resource, std::span<const Quantity> quantities,
                   std::ostream& out) {
  const std::map<Quantity, std::size_t> columns = columns_of(comparison, resource, quantities);
  if (columns.empty()) return;
  const std::string& name = comparison.resources[index(resource)];
  std::vector<std::string> headings{name};
  for (const auto& column : columns) headings.push_back(heading_of(column.first));

  Table table(headings);
  for (const Comparison::Row& row : comparison.queues) {
    std::map<std::optional<SubClusterId>, std::vector<std::string>> lines;
    for (const Change& change : row.changes) {
      if (change.resource != resource || !columns.contains(change.quantity)) continue;
      lines.try_emplace(std::nullopt, headings.size());
      std::vector<std::string>& cells = lines.try_emplace(change.sub_cluster, headings.size()).first->second;
      cells[columns.at(change.quantity)] = before_and_after(change.before, change.after, name, "->");
    }
    for (auto& [sub_cluster, cells] : lines) {
      cells.front() = sub_cluster ? "  in " + comparison.sub_clusters[index(*sub_cluster)] : row.path;
      table.add_row(std::move(cells));
    }
  }
  table.print(out);
  out << '\n';
}

/// To four digits, or as many more as it takes to show the change.
std::string share_change_text(const Comparison::ShareChange& change) {
  int decimals = share_decimals(std::max(change.before, change.after), 4);
  while (share_percentage(change.before, decimals) == share_percentage(change.after, decimals)) ++decimals;
  return share_percentage(change.before, decimals) + " -> " + share_percentage(change.after, decimals);
}

void print_share_changes(const Comparison& comparison, std::ostream& out) {
  if (std::ranges::none_of(comparison.queues,
                           [](const Comparison::Row& row) { return row.share.has_value(); }))
    return;
  Table table({"Queue", "Share"});
  for (const Comparison::Row& row : comparison.queues) {
    if (row.share) table.add_row({row.path, share_change_text(*row.share)});
  }
  table.print(out);
  out << '\n';
}

void print_differences(const Comparison& comparison, std::ostream& out) {
  print_share_changes(comparison, out);
  for (const ResourceId resource : IdRange<ResourceId>(0, static_cast<int>(comparison.resources.size()))) {
    // All six side by side would not fit a screen.
    print_changes(comparison, resource, kCapacityAndLoad, out);
    print_changes(comparison, resource, kCellQuantities, out);
  }
  if (comparison.status != Status::kChanged) {
    out << "This partition is " << to_string(comparison.status) << ".\n";
    return;
  }
  for (const Comparison::Row& row : comparison.queues) {
    if (row.status != Status::kChanged) out << escaped(row.path) << " is " << to_string(row.status) << ".\n";
  }
}

void print_mismatch_table(const Comparison& expected_to_found, std::ostream& out) {
  constexpr std::size_t kMostShown = 20;
  Table table({"Queue", "Sub-cluster", "Resource", "Quantity", "Expected", "Found"}, 4);
  std::size_t count = 0;
  for (const Comparison::Row& row : expected_to_found.queues) {
    if (row.status != Status::kChanged) {
      const bool expected = row.status == Status::kRemoved;
      if (++count <= kMostShown)
        table.add_row(
            {row.path, "", "", "", expected ? "present" : "absent", expected ? "absent" : "present"});
      continue;
    }
    if (row.share && ++count <= kMostShown) {
      table.add_row({row.path, "(all)", "(all)", "share", fmt::format("{:.7g}", row.share->before),
                     fmt::format("{:.7g}", row.share->after)});
    }
    for (const Change& change : row.changes) {
      if (++count > kMostShown) continue;
      table.add_row(
          {row.path,
           change.sub_cluster ? expected_to_found.sub_clusters[index(*change.sub_cluster)] : "(all)",
           expected_to_found.resources[index(change.resource)], std::string(to_string(change.quantity)),
           std::to_string(change.before), std::to_string(change.after)});
    }
  }
  table.print(out, 4);
  if (count > kMostShown) out << "    and " << count - kMostShown << " more, which \"fedq diff\" shows\n";
}

}  // namespace

std::string before_and_after(Amount before, Amount after, std::string_view resource, std::string_view arrow) {
  const bool hidden = rounded_amount(before, resource) == rounded_amount(after, resource);
  const auto show = hidden ? exact_amount : rounded_amount;
  return fmt::format("{} {} {}", show(before, resource), arrow, show(after, resource));
}

std::vector<const Comparison*> differing_partitions(const Comparison& comparison) {
  std::vector<const Comparison*> all;
  if (comparison.differs_at_top_level()) all.push_back(&comparison);
  for (const Comparison& other : comparison.partitions) all.push_back(&other);
  return all;
}

void print_comparison(const Comparison& comparison, std::ostream& out) {
  const std::vector<const Comparison*> all = differing_partitions(comparison);
  std::set<std::string_view> paths;
  for (const Comparison* const each : all) {
    if (each->partition) out << section_heading(*each->partition) << "\n\n";
    print_differences(*each, out);
    const auto came_or_went = [](const Comparison::Row& row) { return row.status != Status::kChanged; };
    if (each->partition && std::ranges::any_of(each->queues, came_or_went)) out << '\n';
    for (const Comparison::Row& row : each->queues) paths.insert(row.path);
    print_unroutable_work(each->unroutable_work, out);
    if (!each->unroutable_work.empty()) out << '\n';
    for (const UnroutableWork& work : each->unroutable_work) paths.insert(work.queue);
  }
  if (all.empty()) {
    out << "No differences.\n";
    return;
  }
  out << "Differences in " << counted(paths.size(), "queue")
      << (all.size() > 1 ? ", in " + counted(all.size(), "partition") : "") << ".\n";
}

void print_mismatches(const Comparison& expected_to_found, std::ostream& out) {
  for (const Comparison* const each : differing_partitions(expected_to_found)) {
    if (each->status != Status::kChanged) {
      out << "    " << describe_partition(*each->partition)
          << (each->status == Status::kRemoved ? " is expected, and absent\n"
                                               : " is not in the golden file\n");
      continue;
    }
    if (each->partition) out << "    in " << describe_partition(*each->partition) << ":\n";
    print_mismatch_table(*each, out);
    print_unroutable_work(each->unroutable_work, out);
  }
}

}  // namespace fedq::cli
