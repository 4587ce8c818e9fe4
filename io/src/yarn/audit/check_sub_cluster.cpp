#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fedq/model/messages.h"

#include "yarn/audit/checks.h"

namespace fedq::yarn {
namespace {

__extension__ using Sum = __int128;

class SubClusterChecker {
 public:
  SubClusterChecker(const Scheduler& scheduler, const QueueBeans& beans, bool is_alone)
      : scheduler_(scheduler),
        beans_(beans),
        beans_are_lazy_(!scheduler.partition.empty()),
        is_alone_(is_alone),
        bean_of_(beans.by_queue(scheduler)),
        positions_(beans.positions_of(scheduler.resources)) {}

  std::vector<CandidateFinding> check() {
    for (const QueueBean& bean : beans_.of(scheduler_.partition)) {
      check_not_negative(bean);
      if (!scheduler_.find(bean.path)) note_leftover(bean);
    }
    for (std::size_t resource = 0; resource < scheduler_.resources.size(); ++resource) {
      for (const Gauge gauge : kGauges) check_sums(gauge, resource);
    }
    for (std::size_t queue = 0; queue < bean_of_.size(); ++queue) {
      bean_of_[queue] ? check_against_tree(scheduler_.queues[queue], *bean_of_[queue])
                      : note_missing(scheduler_.queues[queue]);
    }
    return std::move(candidates_);
  }

 private:
  void add_candidate(FindingKind kind, Severity severity, const std::string& queue, std::string_view resource,
                     std::string message) {
    const std::string& partition = scheduler_.partition;
    if (!partition.empty()) message = fmt::format("In partition {}, {}", in_quotes(partition), message);
    candidates_.push_back(
        {{kind, severity, "", queue, std::string(resource), std::move(message), partition},
         /*may_be_transient=*/kind != FindingKind::kNegativeGauge && severity != Severity::kNote});
  }

  void check_not_negative(const QueueBean& bean) {
    for (std::size_t resource = 0; resource < beans_.resources.size(); ++resource) {
      for (const Gauge gauge : kGauges) {
        const Amount amount = bean.get(gauge, resource).value_or(0);
        if (amount >= 0) continue;
        add_candidate(
            FindingKind::kNegativeGauge, Severity::kError, bean.path, beans_.resources[resource],
            fmt::format("{} has {} {} {} in JMX, but a gauge cannot be negative.", printable(bean.path),
                        amount, printable(beans_.resources[resource]), to_string(gauge)));
      }
    }
  }

  void note_leftover(const QueueBean& bean) {
    for (std::size_t resource = 0; resource < beans_.resources.size(); ++resource) {
      for (const Gauge gauge : kGauges) {
        const Amount amount = bean.get(gauge, resource).value_or(0);
        if (amount <= 0) continue;
        return add_candidate(
            FindingKind::kLeftoverBean, Severity::kError, bean.path, beans_.resources[resource],
            fmt::format("{} no longer exists, but its bean still has {} {} {}.", printable(bean.path), amount,
                        printable(beans_.resources[resource]), to_string(gauge)));
      }
    }
    // The default partition has a bean of every queue that there has been, and reports it for all.
    if (beans_are_lazy_ && !is_alone_) return;
    add_candidate(
        FindingKind::kLeftoverBean, Severity::kNote, bean.path, "",
        fmt::format("{} no longer exists, but its bean does. It holds nothing, and fedq ignores it.",
                    printable(bean.path)));
  }

  void note_missing(const SchedulerQueue& queue) {
    const auto is_zero = [](Amount amount) { return amount == 0; };
    const bool idle = std::ranges::all_of(queue.used, is_zero) && std::ranges::all_of(queue.pending, is_zero);
    if (idle && beans_are_lazy_) return;
    add_candidate(FindingKind::kMissingBean, idle ? Severity::kWarning : Severity::kError, queue.path, "",
                  fmt::format("{} has no QueueMetrics bean{}.", printable(queue.path),
                              idle ? "" : ", though REST shows load in it"));
  }

  std::optional<Amount> gauge_of(std::size_t queue, Gauge gauge, std::size_t resource) const {
    if (bean_of_[queue] != nullptr) return bean_of_[queue]->get(gauge, positions_[resource]);
    return beans_are_lazy_ ? std::optional<Amount>(0) : std::nullopt;
  }

  void check_sums(Gauge gauge, std::size_t resource) {
    // A sum is unknown once a child lacks the gauge.
    std::vector<std::optional<Sum>> sums(bean_of_.size(), Sum{0});
    for (std::size_t queue = 1; queue < sums.size(); ++queue) {
      std::optional<Sum>& sum = sums[scheduler_.queues[queue].parent];
      const std::optional<Amount> amount = gauge_of(queue, gauge, resource);
      sum = sum && amount ? std::optional(*sum + *amount) : std::nullopt;
    }
    for (std::size_t queue = 0; queue < sums.size(); ++queue) {
      const SchedulerQueue& parent = scheduler_.queues[queue];
      const std::optional<Amount> own = gauge_of(queue, gauge, resource);
      const std::optional<Sum>& sum = sums[queue];
      if (!parent.has_children || !own || !sum || *own == *sum) continue;
      const std::string& name = scheduler_.resources[resource].name;
      if (beans_are_lazy_ && *own >= 0 && *own < *sum) {
        note_unlinked(parent);
        continue;
      }
      add_candidate(FindingKind::kChildrenSum, Severity::kError, parent.path, name,
                    fmt::format("{} has {} {} {} in JMX, but its children add up to {}.",
                                printable(parent.path), *own, printable(name), to_string(gauge), *sum));
    }
  }

  /// On a label, Hadoop adds a bean to its parent's only if that was there first. It is not when a queue
  /// without capacity there borrows nodes.
  void note_unlinked(const SchedulerQueue& parent) {
    if (!unlinked_.insert(parent.path).second) return;
    add_candidate(
        FindingKind::kChildrenSum, Severity::kNote, parent.path, "",
        fmt::format("{} has less in JMX than its children, as Hadoop's beans of a label may. fedq reads "
                    "only the leaves'.",
                    printable(parent.path)));
  }

  /// Parents are left to `check_sums`: REST has no load for the Capacity Scheduler's root, and no custom
  /// resources in the demand of the Fair Scheduler's parents.
  void check_against_tree(const SchedulerQueue& queue, const QueueBean& bean) {
    if (queue.has_children) return;
    for (std::size_t resource = 0; resource < scheduler_.resources.size(); ++resource) {
      const auto compare = [&](Gauge gauge, Amount in_tree, bool is_exact) {
        const std::optional<Amount> in_bean = bean.get(gauge, positions_[resource]);
        if (!in_bean || *in_bean < 0 || *in_bean == in_tree || (!is_exact && *in_bean > in_tree)) return;
        const std::string& name = scheduler_.resources[resource].name;
        add_candidate(
            FindingKind::kJmxAgainstRest, Severity::kError, queue.path, name,
            fmt::format("{} has {} {} {} in JMX, but {}{} in REST.", printable(queue.path), *in_bean,
                        printable(name), to_string(gauge), is_exact ? "" : "at least ", in_tree));
      };
      compare(Gauge::kAllocated, queue.used[resource], true);
      compare(Gauge::kPending, queue.pending[resource], queue.pending_is_exact);
    }
  }

  const Scheduler& scheduler_;
  const QueueBeans& beans_;
  /// A label's beans appear only when they have something to count.
  bool beans_are_lazy_;
  bool is_alone_;
  std::vector<const QueueBean*> bean_of_;
  std::vector<std::size_t> positions_;
  std::set<std::string_view> unlinked_;
  std::vector<CandidateFinding> candidates_;
};

}  // namespace

std::vector<CandidateFinding> check_sub_cluster(const Scheduler& scheduler, const QueueBeans& beans,
                                                bool is_alone) {
  return SubClusterChecker(scheduler, beans, is_alone).check();
}

}  // namespace fedq::yarn
