#include "text/solution_text.h"

#include <algorithm>
#include <ostream>

#include <fmt/core.h>

#include "fedq/documents/units.h"
#include "fedq/model/honoured.h"
#include "fedq/model/messages.h"
#include "fedq/model/unpreemptable.h"

#include "text/table.h"

namespace fedq::cli {
namespace {

/// With more sub-clusters than this, a column for each would not fit a screen.
constexpr int kMostSubClusterColumns = 4;
constexpr int kMostResourceColumns = 6;

class SolutionText {
 public:
  SolutionText(const Solution& solution, const Solution& counterpart, std::span<const QueueId> queues,
               std::ostream& out)
      : solution_(solution),
        alone_(solution.isolated() ? solution : counterpart),
        global_(solution.isolated() ? counterpart : solution),
        federation_(solution.federation()),
        queues_(queues),
        top_(queues.front()),
        out_(out) {}

  void print() const {
    print_title();
    if (solution_.share(kRoot)) print_shares();
    for (const ResourceId resource : federation_.resources()) {
      print_queues(resource);
      if (!has_sub_cluster_columns()) print_sub_clusters(resource);
    }
    print_summary();
  }

 private:
  bool has_sub_cluster_columns() const { return federation_.sub_clusters().size() <= kMostSubClusterColumns; }

  std::vector<std::string> row(std::string name, ResourceId resource,
                               const std::vector<Amount>& amounts) const {
    std::vector<std::string> cells{std::move(name)};
    for (const Amount amount : amounts) cells.push_back(rounded_amount(amount, federation_.name(resource)));
    return cells;
  }

  void print_title() const {
    if (!federation_.name().empty()) out_ << escaped(federation_.name()) << '\n';
    out_ << counted(federation_.sub_clusters().size(), "sub-cluster") << ", "
         << counted(federation_.queues().size(), "queue") << ", fairness " << to_string(solution_.fairness());
    if (!federation_.partition().empty()) out_ << ", partition " << escaped(federation_.partition());
    out_ << (solution_.isolated() ? ", isolated\n" : "\n");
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
    if (has_sub_cluster_columns()) {
      for (const SubClusterId sub_cluster : federation_.sub_clusters())
        headings.push_back("in " + federation_.name(sub_cluster));
    }
    Table table(std::move(headings));
    for (const QueueId queue : queues_) {
      std::vector<Amount> amounts{solution_.guaranteed(queue, resource), solution_.max(queue, resource),
                                  solution_.used(queue, resource),       solution_.pending(queue, resource),
                                  alone_.ideal(queue, resource),         solution_.ideal(queue, resource),
                                  solution_.preempt(queue, resource)};
      if (has_sub_cluster_columns()) {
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

  void print_summary() const {
    std::vector<Amount> out_of_reach;
    for (const ResourceId resource : federation_.resources())
      out_of_reach.push_back(
          sum_over_leaves([&](QueueId leaf) { return unpreemptable(solution_, leaf, resource); }));
    const bool is_preemption_off =
        std::ranges::any_of(out_of_reach, [](Amount amount) { return amount > 0; });
    std::vector<std::string> headings{top_ == kRoot ? "Summary" : "Summary of " + federation_.path(top_),
                                      "Guarantees wanted",
                                      "Honoured alone",
                                      "Honoured globally",
                                      "To preempt",
                                      "Of running"};
    if (is_preemption_off) headings.emplace_back("Not preemptable");
    Table table(std::move(headings));
    for (const ResourceId resource : federation_.resources()) {
      const std::string& name = federation_.name(resource);
      const Honoured alone = honoured(alone_, resource, top_);
      const Honoured globally = honoured(global_, resource, top_);
      const Amount preempted =
          sum_over_leaves([&](QueueId leaf) { return solution_.preempt(leaf, resource); });
      std::vector<std::string> cells{name,
                                     rounded_amount(globally.due, name),
                                     percentage(alone.delivered, alone.due),
                                     percentage(globally.delivered, globally.due),
                                     rounded_amount(preempted, name),
                                     percentage(preempted, solution_.used(top_, resource))};
      if (is_preemption_off) cells.push_back(rounded_amount(out_of_reach[index(resource)], name));
      table.add_row(std::move(cells));
    }
    out_ << '\n';
    table.print(out_);
    out_ << "\nAlone: what the ResourceManagers give when each acts on its own.\n"
         << (solution_.isolated() ? "Ideal: the same, because of --isolated"
                                  : "Ideal: the fair share of the whole federation")
         << (has_sub_cluster_columns() ? "; the last columns say where it lies.\n"
                                       : "; --queue PATH shows where one queue's lies.\n");
    if (is_preemption_off)
      out_ << "Not preemptable: the part of To preempt for which preemption is off, so it ends only by "
              "itself.\n";
    if (solution_.share(kRoot)) {
      out_ << "Share: its granted work, each bundle counted by its own dominant resource, so a sum can pass "
              "100%.\n";
    }
  }

  /// A parent's own `preempt` is a net figure: it leaves out what passes between its children.
  template <typename AmountOf>
  Amount sum_over_leaves(const AmountOf& amount) const {
    Amount sum = 0;
    for (const QueueId queue : federation_.tree().subtree(top_)) {
      if (federation_.tree().is_leaf(queue)) sum += amount(queue);
    }
    return sum;
  }

  const Solution& solution_;
  const Solution& alone_;
  const Solution& global_;
  const Federation& federation_;
  std::span<const QueueId> queues_;
  QueueId top_;
  std::ostream& out_;
};

}  // namespace

void print_solution(const Solution& solution, const Solution& counterpart, std::span<const QueueId> queues,
                    std::ostream& out) {
  SolutionText(solution, counterpart, queues, out).print();
}

}  // namespace fedq::cli
