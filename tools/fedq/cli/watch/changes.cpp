#include "watch/changes.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "fedq/documents/units.h"
#include "fedq/io/quantity.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "text/partition_text.h"
#include "text/section.h"

namespace fedq::cli {
namespace {

constexpr const char* kIsNew = " is new";
constexpr const char* kIsGone = " is gone";

void describe_states(const Publication& before, const Publication& after, Lines& lines) {
  for (std::size_t feed = 0; feed < after.sub_clusters.size(); ++feed) {
    const SubClusterStatus& was = before.sub_clusters[feed];
    const SubClusterStatus& now = after.sub_clusters[feed];
    if (now.state == was.state && now.error == was.error) continue;
    std::string line = fmt::format("{} is {}", now.id, to_string(now.state));
    if (const auto age = now.age(); age && now.state != SubClusterStatus::State::kFresh) {
      line += fmt::format(", last read {} ago", age_text(*age));
    }
    lines.push_back(now.error ? line + ": " + *now.error : line);
  }
  if (after.solve_error && after.solve_error != before.solve_error) {
    lines.push_back("the solve failed: " + *after.solve_error);
  }
}

std::string amount_change(Amount before, Amount after, std::string_view resource) {
  return fmt::format("{} -> {}", exact_amount(before, resource), exact_amount(after, resource));
}

class SolutionChanges {
 public:
  SolutionChanges(const Solution& before, const Solution& after, const Focus& focus, Lines& lines)
      : before_(before), after_(after), old_ids_(focus.in(old_)), ids_(focus.in(new_)), lines_(lines) {}

  void describe() {
    for (const SubClusterId sub_cluster : new_.sub_clusters()) describe_capacity(sub_cluster);
    for (const QueueId queue : old_ids_.queues) {
      if (!new_.find_queue(old_.path(queue))) lines_.push_back(old_.path(queue) + kIsGone);
    }
    for (std::size_t row = 0; row < ids_.queues.size(); ++row) {
      const QueueId queue = ids_.queues[row];
      const std::optional<QueueId> old_queue = old_.find_queue(new_.path(queue));
      if (!old_queue) lines_.push_back(new_.path(queue) + kIsNew);
      const bool shows_children =
          row + 1 < ids_.queues.size() && new_.tree().parent(ids_.queues[row + 1]) == queue;
      if (shows_children) continue;
      for (const ResourceId resource : ids_.resources) describe_amounts(queue, old_queue, resource);
    }
  }

 private:
  void describe_capacity(SubClusterId sub_cluster) {
    const std::optional<SubClusterId> old_sub_cluster = old_.find_sub_cluster(new_.name(sub_cluster));
    if (!old_sub_cluster) return;
    for (const ResourceId resource : ids_.resources) {
      const std::string& name = new_.name(resource);
      const std::optional<ResourceId> old_resource = old_.find_resource(name);
      const Amount was = old_resource ? old_.capacity(*old_sub_cluster, *old_resource) : 0;
      if (const Amount now = new_.capacity(sub_cluster, resource); now != was) {
        lines_.push_back(
            fmt::format("{} {}: capacity {}", new_.name(sub_cluster), name, amount_change(was, now, name)));
      }
    }
  }

  void describe_amounts(QueueId queue, std::optional<QueueId> old_queue, ResourceId resource) {
    const std::string& name = new_.name(resource);
    const std::optional<ResourceId> old_resource = old_.find_resource(name);
    Lines steps;
    for (const Quantity quantity : kQuantities) {
      const Amount was =
          old_queue && old_resource ? amount_of(before_, quantity, *old_queue, *old_resource) : 0;
      if (const Amount now = amount_of(after_, quantity, queue, resource); now != was) {
        steps.push_back(fmt::format("{} {}", to_string(quantity), amount_change(was, now, name)));
      }
    }
    if (!steps.empty())
      lines_.push_back(fmt::format("{} {}: {}", new_.path(queue), name, fmt::join(steps, ", ")));
  }

  const Solution& before_;
  const Solution& after_;
  const Federation& old_ = before_.federation();
  const Federation& new_ = after_.federation();
  Focus::Ids old_ids_;
  Focus::Ids ids_;
  Lines& lines_;
};

void describe_solutions(const Solution& before, const Solution& after, const Focus& focus, Lines& lines) {
  Lines top;
  SolutionChanges(before, after, focus, top).describe();
  lines.insert(lines.end(), top.begin(), top.end());
  const std::set<std::string_view> said(top.begin(), top.end());
  for (const Federation& other : before.federation().partitions()) {
    if (find_partition(after, other.partition()) == nullptr)
      lines.push_back(describe_partition(other.partition()) + kIsGone);
  }
  for (const Solution& other : after.partitions()) {
    const std::string name = describe_partition(other.federation().partition());
    const Solution* const earlier = find_partition(before, other.federation().partition());
    if (earlier == nullptr) {
      lines.push_back(name + kIsNew);
      continue;
    }
    Lines own;
    SolutionChanges(*earlier, other, focus, own).describe();
    for (const std::string& line : own) {
      // A queue comes and goes in every partition at once.
      const bool is_repeated = (line.ends_with(kIsNew) || line.ends_with(kIsGone)) && said.contains(line);
      if (!is_repeated) lines.push_back(fmt::format("in {}: {}", name, line));
    }
  }
}

void describe_warnings(const Solution& before, const Solution& after, Lines& lines) {
  std::vector<PartitionSentences> fresh;
  for (const Solution& partition : solutions_by_partition(after)) {
    fresh.push_back({partition.federation().partition(), partition.warnings()});
    const Solution* const earlier = find_partition(before, fresh.back().label);
    if (earlier == nullptr) continue;
    const std::set<std::string_view> known(earlier->warnings().begin(), earlier->warnings().end());
    std::erase_if(fresh.back().sentences,
                  [&](const std::string& warning) { return known.contains(warning); });
  }
  for (const std::string& warning : named_by_partition(fresh)) lines.push_back("warning: " + warning);
}

}  // namespace

std::vector<std::string> describe_changes(const Publication& before, const Publication& after,
                                          const Focus& focus) {
  Lines lines;
  describe_states(before, after, lines);
  if (before.solution && after.solution && before.solves != after.solves) {
    describe_solutions(*before.solution, *after.solution, focus, lines);
    describe_warnings(*before.solution, *after.solution, lines);
  }
  std::ranges::transform(lines, lines.begin(), escaped);
  return lines;
}

std::string age_text(std::chrono::duration<double> age) {
  const double seconds = std::max(0.0, age.count());
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  return seconds < 7200 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.0f} h", seconds / 3600);
}

}  // namespace fedq::cli
