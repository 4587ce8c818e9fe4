#include "text/solution_text.h"

#include <algorithm>
#include <ostream>
#include <span>

#include <fmt/core.h>

#include "fedq/documents/units.h"
#include "fedq/model/honoured.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"
#include "fedq/model/unpreemptable.h"
#include "fedq/model/unroutable_sums.h"

#include "text/partition_text.h"
#include "text/section.h"
#include "text/table.h"
#include "text/unroutable_text.h"

namespace fedq::cli {
namespace {

/// With more sub-clusters than this, a column for each would not fit a screen.
constexpr int kMostSubClusterColumns = 4;
constexpr int kMostResourceColumns = 6;

bool has_sub_cluster_columns(const Federation& federation) {
  return federation.sub_clusters().size() <= kMostSubClusterColumns;
}

/// One partition's tables.
class SolutionText {
 public:
  /// `queues` is a queue followed by some of those below it, in order.
  SolutionText(const Solution& solution, const Solution& counterpart, std::span<const QueueId> queues,
               std::ostream& out)
      : solution_(solution),
        alone_(solution.isolated() ? solution : counterpart),
        federation_(solution.federation()),
        queues_(queues),
        top_(queues.front()),
        out_(out) {}

  void print(std::span<const ResourceId> resources) const {
    if (solution_.share(kRoot)) print_shares();
    for (const ResourceId resource : resources) {
      print_queues(resource);
      if (!has_sub_cluster_columns(federation_)) print_sub_clusters(resource);
    }
  }

 private:
  std::vector<std::string> row(std::string name, ResourceId resource,
                               const std::vector<Amount>& amounts) const {
    std::vector<std::string> cells{std::move(name)};
    for (const Amount amount : amounts) cells.push_back(rounded_amount(amount, federation_.name(resource)));
    return cells;
  }

  void print_shares() const {
    const bool has_resource_columns = federation_.resources().size() <= kMostResourceColumns;
    const auto shown = [](double share) { return share_percentage(share, share_decimals(share, 4)); };
    std::vector<std::string> headings{"Queue", "Dominant resource", "Share"};
    if (has_resource_columns) {
      for (const ResourceId resource : federation_.resources())
        headings.push_back("of " + federation_.name(resource));
    }
    Table table(std::move(headings), 2);
    for (const QueueId queue : queues_) {
      std::vector<std::string> cells{indented_name(queue), "-", shown(solution_.share(queue).value_or(0))};
      double largest = 0;
      for (const ResourceId resource : federation_.resources()) {
        const double part = static_cast<double>(solution_.ideal(queue, resource)) /
                            static_cast<double>(std::max<Amount>(1, federation_.capacity(resource)));
        if (part > largest) cells[1] = federation_.name(resource);
        largest = std::max(largest, part);
        if (has_resource_columns) cells.push_back(shown(part));
      }
      table.add_row(std::move(cells));
    }
    out_ << '\n';
    table.print(out_);
  }

  void print_queues(ResourceId resource) const {
    std::vector<std::string> headings{
        federation_.name(resource), "Guaranteed", "Max", "Used", "Pending", "Alone", "Ideal", "Preempt"};
    if (has_sub_cluster_columns(federation_)) {
      for (const SubClusterId sub_cluster : federation_.sub_clusters())
        headings.push_back("in " + federation_.name(sub_cluster));
    }
    Table table(std::move(headings));
    for (const QueueId queue : queues_) {
      std::vector<Amount> amounts{solution_.guaranteed(queue, resource), solution_.max(queue, resource),
                                  solution_.used(queue, resource),       solution_.pending(queue, resource),
                                  alone_.ideal(queue, resource),         solution_.ideal(queue, resource),
                                  solution_.preempt(queue, resource)};
      if (has_sub_cluster_columns(federation_)) {
        for (const SubClusterId sub_cluster : federation_.sub_clusters()) {
          amounts.push_back(solution_.ideal(queue, sub_cluster, resource));
        }
      }
      table.add_row(row(indented_name(queue), resource, amounts));
    }
    out_ << '\n';
    table.print(out_);
  }

  std::string indented_name(QueueId queue) const {
    const QueueTree& tree = federation_.tree();
    if (queue == top_) return tree.path(queue);
    const std::size_t levels = tree.depth(queue) - tree.depth(top_);
    return std::string(2 * levels, ' ').append(tree.name(queue));
  }

  void print_sub_clusters(ResourceId resource) const {
    Table table({federation_.path(top_) + " in", "Capacity", "Used", "Pending", "Alone", "Ideal", "Preempt"});
    for (const SubClusterId sub_cluster : federation_.sub_clusters()) {
      if (!federation_.exists(top_, sub_cluster)) continue;
      table.add_row(row(
          federation_.name(sub_cluster), resource,
          {federation_.capacity(sub_cluster, resource), federation_.used(top_, sub_cluster, resource),
           federation_.pending(top_, sub_cluster, resource), alone_.ideal(top_, sub_cluster, resource),
           solution_.ideal(top_, sub_cluster, resource), solution_.preempt(top_, sub_cluster, resource)}));
    }
    out_ << '\n';
    table.print(out_, 2);
  }

  const Solution& solution_;
  const Solution& alone_;
  const Federation& federation_;
  std::span<const QueueId> queues_;
  QueueId top_;
  std::ostream& out_;
};

/// What is shown of one partition.
struct SolutionSection {
  Solution solution;
  Solution counterpart;
  std::vector<QueueId> queues;
  std::vector<ResourceId> resources;
};

std::string sharing_words(const Federation& federation) {
  std::size_t shareable = 0;
  bool is_exclusive_somewhere = false;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    const auto has_some = [&](ResourceId resource) { return federation.capacity(sub_cluster, resource) > 0; };
    if (federation.details(sub_cluster).shareable) {
      ++shareable;
    } else if (std::ranges::any_of(federation.resources(), has_some)) {
      is_exclusive_somewhere = true;
    }
  }
  if (shareable == 0) return "";
  return is_exclusive_somewhere ? ", shareable in " + counted(shareable, "sub-cluster") : ", shareable";
}

void print_title(const Solution& solution, bool with_label, std::ostream& out) {
  const Federation& federation = solution.federation();
  out << counted(federation.sub_clusters().size(), "sub-cluster") << ", "
      << counted(federation.queues().size(), "queue") << ", fairness " << to_string(solution.fairness());
  if (with_label && !federation.partition().empty()) out << ", partition " << escaped(federation.partition());
  out << sharing_words(federation) << (solution.isolated() ? ", isolated\n" : "\n");
}

/// Narrows a label's section, and says what it leaves out.
void leave_out_idle(SolutionSection& section, std::ostream& out) {
  const std::size_t selected = section.queues.size();
  section.queues = queues_with_a_part(section.solution, std::move(section.queues));
  std::erase_if(section.resources,
                [&](ResourceId resource) { return !has_a_part(section.solution, resource); });
  if (const std::size_t hidden = selected - section.queues.size(); hidden > 0)
    out << "Left out: " << counted(hidden, "queue") << " with no max, guarantee or load here.\n";
}

/// A parent's own `preempt` is a net figure: it leaves out what passes between its children.
template <typename AmountOf>
Amount sum_over_leaves(const QueueTree& tree, QueueId top, const AmountOf& amount) {
  Amount sum = 0;
  for (const QueueId queue : tree.subtree(top)) {
    if (tree.is_leaf(queue)) sum += amount(queue);
  }
  return sum;
}

Amount out_of_reach(const SolutionSection& section, ResourceId resource) {
  return sum_over_leaves(section.solution.federation().tree(), section.queues.front(),
                         [&](QueueId leaf) { return unpreemptable(section.solution, leaf, resource); });
}

bool is_preemption_off(const SolutionSection& section) {
  return std::ranges::any_of(section.resources,
                             [&](ResourceId resource) { return out_of_reach(section, resource) > 0; });
}

std::vector<std::string> summary_row(const SolutionSection& section, ResourceId resource) {
  const Solution& solution = section.solution;
  const QueueId top = section.queues.front();
  const std::string& name = solution.federation().name(resource);
  const Honoured alone = honoured(solution.isolated() ? solution : section.counterpart, resource, top);
  const Honoured globally = honoured(solution.isolated() ? section.counterpart : solution, resource, top);
  const Amount preempted = sum_over_leaves(solution.federation().tree(), top,
                                           [&](QueueId leaf) { return solution.preempt(leaf, resource); });
  return {name,
          rounded_amount(globally.due, name),
          percentage(alone.delivered, alone.due),
          percentage(globally.delivered, globally.due),
          rounded_amount(preempted, name),
          percentage(preempted, solution.used(top, resource))};
}

void print_summary(std::span<const SolutionSection> sections, bool with_labels, std::ostream& out) {
  const bool with_out_of_reach = std::ranges::any_of(sections, is_preemption_off);
  const QueueId top = sections.front().queues.front();
  std::vector<std::string> headings{
      top == kRoot ? "Summary" : "Summary of " + sections.front().solution.federation().path(top),
      "Guarantees wanted",
      "Honoured alone",
      "Honoured globally",
      "To preempt",
      "Of running"};
  if (with_labels) headings.insert(headings.begin() + 1, "Partition");
  if (with_out_of_reach) headings.emplace_back("Not preemptable");
  Table table(std::move(headings), with_labels ? 2 : 1);
  for (const SolutionSection& section : sections) {
    const Federation& federation = section.solution.federation();
    for (const ResourceId resource : section.resources) {
      std::vector<std::string> cells = summary_row(section, resource);
      if (with_labels) cells.insert(cells.begin() + 1, partition_cell(federation.partition()));
      if (with_out_of_reach)
        cells.push_back(rounded_amount(out_of_reach(section, resource), federation.name(resource)));
      table.add_row(std::move(cells));
    }
  }
  out << (with_labels ? "\n== All partitions ==\n\n" : "\n");
  table.print(out);
}

bool has_unroutable_work(const SolutionSection& section) {
  const Federation& federation = section.solution.federation();
  return !unroutable_work_of(federation, federation.path(section.queues.front())).empty();
}

void print_legend(std::span<const SolutionSection> sections, std::ostream& out) {
  const auto has_columns = [](const SolutionSection& section) {
    return has_sub_cluster_columns(section.solution.federation());
  };
  const auto has_shares = [](const SolutionSection& section) {
    return section.solution.share(kRoot).has_value();
  };
  out << "\nAlone: what the ResourceManagers give when each acts on its own.\n"
      << (sections.front().solution.isolated() ? "Ideal: the same, because of --isolated"
                                               : "Ideal: the fair share of the whole federation")
      << (std::ranges::all_of(sections, has_columns) ? "; the last columns say where it lies.\n"
                                                     : "; --queue PATH shows where one queue's lies.\n");
  if (std::ranges::any_of(sections, is_preemption_off))
    out << "Not preemptable: the part of To preempt for which preemption is off, so it ends only by "
           "itself.\n";
  if (std::ranges::any_of(sections, has_unroutable_work))
    out << "Nowhere to go: work that is neither used nor pending now. It counts as wanted, and not "
           "honoured.\n";
  if (std::ranges::any_of(sections, has_shares))
    out << "Share: its granted work, each bundle counted by its own dominant resource, so a sum can pass "
           "100%.\n";
}

}  // namespace

void print_solution(const Solution& solution, const Solution& counterpart, const QueueSelection& selection,
                    std::ostream& out) {
  const bool has_several = !solution.partitions().empty();
  if (!solution.federation().name().empty()) out << escaped(solution.federation().name()) << '\n';
  std::vector<SolutionSection> shown;
  for (const Solution& partition : solutions_by_partition(solution)) {
    const Federation& federation = partition.federation();
    SolutionSection section{partition, *find_partition(counterpart, federation.partition()),
                            selection.if_any_in(federation)};
    for (const ResourceId resource : federation.resources()) section.resources.push_back(resource);
    const std::vector<UnroutableWork> unroutable =
        unroutable_work_of(federation, full_path(selection.queue.value_or("root")));
    if (has_several) out << '\n' << section_heading(federation.partition()) << '\n';
    print_title(partition, /*with_label=*/!has_several, out);
    if (section.queues.empty()) out << "It has no queue " << escaped(full_path(*selection.queue)) << ".\n";
    if (has_several && !federation.partition().empty()) leave_out_idle(section, out);
    if (!section.queues.empty())
      SolutionText(partition, section.counterpart, section.queues, out).print(section.resources);
    print_unroutable_work(unroutable, out);
    if (!section.queues.empty()) shown.push_back(std::move(section));
  }
  if (shown.empty()) return;
  print_summary(shown, has_several, out);
  print_legend(shown, out);
}

}  // namespace fedq::cli
