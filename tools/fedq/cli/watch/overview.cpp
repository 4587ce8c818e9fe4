#include "watch/overview.h"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "fedq/documents/units.h"
#include "fedq/io/quantity.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "text/partition_text.h"
#include "text/section.h"
#include "text/table.h"
#include "watch/changes.h"

namespace fedq::cli {
namespace {

/// After an empty line.
void append_table(const Table& table, Lines& lines) {
  std::stringstream text;
  table.print(text);
  lines.emplace_back();
  for (std::string line; std::getline(text, line);) lines.push_back(line);
}

std::string milliseconds_text(std::optional<double> time) { return time ? grouped(*time, 0) + " ms" : "-"; }

std::string title(const Publication& publication) {
  if (!publication.solution) return "no sub-cluster is in the solve";
  const Federation& federation = publication.solution->federation();
  const std::string partitions = !federation.partitions().empty()
                                     ? ", " + counted(federation.partitions().size() + 1, "partition")
                                 : federation.partition().empty() ? ""
                                                                  : ", partition " + federation.partition();
  return fmt::format("{}{}, fairness {}{}", federation.name().empty() ? "" : federation.name() + ": ",
                     counted(federation.queues().size(), "queue"),
                     to_string(publication.solution->fairness()), partitions);
}

std::string change_in_ideal(const Solution& solution, const Solution& earlier, QueueId queue,
                            ResourceId resource) {
  const std::string& name = solution.federation().name(resource);
  const auto old_queue = earlier.federation().find_queue(solution.federation().path(queue));
  const auto old_resource = earlier.federation().find_resource(name);
  if (!old_queue || !old_resource) return "new";
  const Amount change = solution.ideal(queue, resource) - earlier.ideal(*old_queue, *old_resource);
  return change == 0 ? ""
                     : fmt::format("{}{}", change > 0 ? '+' : '-', rounded_amount(std::abs(change), name));
}

Table queue_table(const Solution& solution, const std::optional<Solution>& earlier,
                  std::span<const QueueId> queues, ResourceId resource) {
  const Federation& federation = solution.federation();
  const QueueTree& tree = federation.tree();
  Lines headings{federation.name(resource), "Guaranteed", "Max", "Used", "Pending", "Ideal", "Preempt"};
  if (earlier) headings.emplace_back("Change");
  Table table(std::move(headings));
  for (const QueueId queue : queues) {
    const std::size_t levels = tree.depth(queue) - tree.depth(queues.front());
    Lines cells{levels == 0 ? tree.path(queue) : std::string(2 * levels, ' ').append(tree.name(queue))};
    for (const Quantity quantity : kQuantities) {
      cells.push_back(
          rounded_amount(amount_of(solution, quantity, queue, resource), federation.name(resource)));
    }
    if (earlier) cells.push_back(change_in_ideal(solution, *earlier, queue, resource));
    table.add_row(std::move(cells));
  }
  return table;
}

/// What is shown of one partition.
struct WatchedPartition {
  Solution solution;
  std::optional<Solution> earlier;
  Focus::Ids ids;
};

/// Those that have something in focus.
std::vector<WatchedPartition> watched_partitions(const Solution& solution,
                                                 const std::optional<Solution>& earlier, const Focus& focus) {
  std::vector<WatchedPartition> all;
  for (const Solution& partition : solutions_by_partition(solution)) {
    const std::string& label = partition.federation().partition();
    Focus::Ids ids = focus.in(partition.federation());
    if (!solution.partitions().empty() && !label.empty()) {
      ids.queues = queues_with_a_part(partition, std::move(ids.queues));
      std::erase_if(ids.resources, [&](ResourceId resource) { return !has_a_part(partition, resource); });
    }
    if (ids.queues.empty() || ids.resources.empty()) continue;
    const Solution* const same = earlier ? find_partition(*earlier, label) : nullptr;
    all.push_back({partition, same != nullptr ? std::optional(*same) : std::nullopt, std::move(ids)});
  }
  return all;
}

/// A row each, so that a screen too small for all the queues still shows every partition.
Table partition_table(std::span<const WatchedPartition> partitions) {
  Table table({"Partition", "Resource", "Capacity", "Used", "Pending", "Ideal"}, 2);
  for (const auto& [solution, earlier, ids] : partitions) {
    const Federation& federation = solution.federation();
    const ResourceId resource = ids.resources.front();
    const std::string& name = federation.name(resource);
    table.add_row({partition_cell(federation.partition()), name,
                   rounded_amount(federation.capacity(resource), name),
                   rounded_amount(solution.used(kRoot, resource), name),
                   rounded_amount(solution.pending(kRoot, resource), name),
                   rounded_amount(solution.ideal(kRoot, resource), name)});
  }
  return table;
}

/// An empty line, the headings and their rule.
constexpr std::size_t kHeadingLines = 3;
constexpr std::size_t kSectionLines = 2;

/// Stops at `room` lines in all, and returns how many rows it has shown.
std::size_t append_queue_tables(const WatchedPartition& partition, std::size_t room, Lines& lines) {
  const auto& [solution, earlier, ids] = partition;
  std::size_t shown = 0;
  for (const ResourceId resource : ids.resources) {
    if (lines.size() + kHeadingLines >= room) break;
    const std::size_t count = std::min(ids.queues.size(), room - lines.size() - kHeadingLines);
    append_table(queue_table(solution, earlier, std::span(ids.queues).first(count), resource), lines);
    shown += count;
  }
  return shown;
}

}  // namespace

Lines status_lines(const Publication& publication, const std::string& time) {
  Lines lines{time + "  " + escaped(title(publication))};
  Table table({"Sub-cluster", "State", "Age", "Poll", "AM launch", "AM register", "Backlog"}, 2);
  for (const SubClusterStatus& status : publication.sub_clusters) {
    const auto age = status.age();
    const Health& health = status.health;
    table.add_row({status.id, std::string(to_string(status.state)), age ? age_text(*age) : "-",
                   status.polls > 0 ? milliseconds_text(1000 * status.last_poll_seconds) : "-",
                   milliseconds_text(health.am_launch_delay_ms),
                   milliseconds_text(health.am_register_delay_ms),
                   health.event_backlog ? grouped(*health.event_backlog) : "-"});
  }
  append_table(table, lines);
  return lines;
}

Lines failure_lines(const Publication& publication) {
  Lines lines;
  for (const SubClusterStatus& status : publication.sub_clusters) {
    if (status.error) lines.push_back(escaped(status.id + ": " + *status.error));
  }
  if (publication.solve_error) lines.push_back(escaped("The solve failed: " + *publication.solve_error));
  return lines;
}

Lines allocation_lines(const Solution& solution, const std::optional<Solution>& earlier, const Focus& focus,
                       std::size_t most_lines) {
  if (const auto missing = focus.missing_in(solution.federation())) return {"", escaped(*missing)};
  const bool has_several = !solution.partitions().empty();
  const std::vector<WatchedPartition> partitions = watched_partitions(solution, earlier, focus);
  Lines lines;
  if (has_several) append_table(partition_table(partitions), lines);

  std::size_t rows = 0;
  std::size_t other_lines = lines.size();
  for (const WatchedPartition& partition : partitions) {
    rows += partition.ids.queues.size() * partition.ids.resources.size();
    other_lines += kHeadingLines * partition.ids.resources.size() + (has_several ? kSectionLines : 0);
  }
  const bool fits = rows + other_lines <= most_lines;
  const std::size_t room = fits ? most_lines : std::max<std::size_t>(most_lines, 1) - 1;
  lines.resize(std::min(lines.size(), room));
  std::size_t shown = 0;
  for (const WatchedPartition& partition : partitions) {
    if (has_several) {
      if (lines.size() + kSectionLines + kHeadingLines >= room) break;
      lines.insert(lines.end(), {"", section_heading(partition.solution.federation().partition())});
    }
    shown += append_queue_tables(partition, room, lines);
  }
  if (!fits) {
    lines.push_back(fmt::format("({} not shown: choose with {}--resource, --queue or --depth)",
                                counted(rows - shown, "row"), has_several ? "--partition, " : ""));
  }
  return lines;
}

}  // namespace fedq::cli
