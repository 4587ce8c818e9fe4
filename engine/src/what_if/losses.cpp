#include "fedq/engine/losses.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "fedq/engine/what_if.h"
#include "fedq/model/enforced.h"
#include "fedq/model/error.h"
#include "fedq/model/partitions.h"
#include "fedq/model/unroutable_sums.h"

#include "rounds/holders.h"

namespace fedq {
namespace {

/// What one queue can count on today, in one resource.
struct Promise {
  QueueId queue = kRoot;
  ResourceId resource{};
  Amount guarantee = 0;
  Amount missing = 0;
};

/// One partition before any loss.
class Promises {
 public:
  explicit Promises(Solution today) : today_(std::move(today)), federation_(today_.federation()) {
    for (const ResourceId resource : federation_.resources()) {
      if (today_.fairness() != Fairness::kMemory || federation_.name(resource) == kMemoryResource)
        add(resource);
    }
  }

  const Federation& federation() const { return federation_; }

  void report_today(Damage& damage) const {
    for (const Promise& promise : promises_) {
      if (promise.missing == 0) continue;
      const EnforcedFigures now = enforced_figures(today_, promise.queue, promise.resource);
      damage.shortfalls.push_back(shortfall(promise, now.used + now.pending, now.ideal));
    }
    add_unroutable(federation_.unroutable_work(), damage);
  }

  void report_loss(const Solution& after, Damage& damage) const {
    const Federation& rest = after.federation();
    const auto unroutable = std::span(rest.unroutable_work()).subspan(federation_.unroutable_work().size());
    const std::map<std::pair<QueueId, ResourceId>, Amount> stranded = sums_by_queue(unroutable);
    for (const Promise& promise : promises_) {
      const std::optional<QueueId> same = find_former_queue(rest, federation_.path(promise.queue));
      const EnforcedFigures then =
          same ? enforced_figures(after, *same, rest.resource(federation_.name(promise.resource)))
               : EnforcedFigures();
      const auto lost = stranded.find({promise.queue, promise.resource});
      const Amount want = saturated_sum(then.used + then.pending, lost == stranded.end() ? 0 : lost->second);
      if (std::min(promise.guarantee, want) - then.ideal <= promise.missing) continue;
      damage.shortfalls.push_back(shortfall(promise, want, then.ideal));
      damage.shortfalls.back().missing -= promise.missing;
    }
    add_unroutable(unroutable, damage);
  }

 private:
  /// The leaves, and the parents whose guarantee is enforced in place of their children's.
  void add(ResourceId resource) {
    const QueueTree& tree = federation_.tree();
    const auto is_guaranteed = [&](QueueId queue) { return today_.guaranteed(queue, resource) > 0; };
    std::vector roles(tree.size(), detail::HolderRole::kAbove);
    for (const QueueId queue : IdRange<QueueId>(1, tree.size())) {
      roles[index(queue)] = detail::holder_role(
          roles[index(tree.parent(queue))],
          {federation_.policy(queue).pooled, std::ranges::any_of(tree.children(queue), is_guaranteed)});
      if (!tree.is_leaf(queue) && roles[index(queue)] != detail::HolderRole::kHolder) continue;
      const auto [guarantee, used, pending, ideal] = enforced_figures(today_, queue, resource);
      if (guarantee > 0)
        promises_.push_back(
            {queue, resource, guarantee, std::max<Amount>(std::min(guarantee, used + pending) - ideal, 0)});
    }
  }

  /// A parent has the sum of its leaves'.
  std::map<std::pair<QueueId, ResourceId>, Amount> sums_by_queue(std::span<const UnroutableWork> all) const {
    std::map<std::pair<QueueId, ResourceId>, Amount> sums;
    for (const UnroutableWork& work : all) {
      for (QueueId queue = federation_.queue(work.queue); queue != kRoot;
           queue = federation_.tree().parent(queue)) {
        for (const ResourceId resource : federation_.resources()) {
          Amount& sum = sums[{queue, resource}];
          sum = saturated_sum(sum, amount_in(work.want, federation_.name(resource)));
        }
      }
    }
    return sums;
  }

  Shortfall shortfall(const Promise& promise, Amount want, Amount ideal) const {
    const Amount due = std::min(promise.guarantee, want);
    return {federation_.partition(),
            federation_.path(promise.queue),
            federation_.name(promise.resource),
            due,
            ideal,
            due - ideal};
  }

  void add_unroutable(std::span<const UnroutableWork> all, Damage& damage) const {
    for (const UnroutableWork& work : all) damage.unroutable_work.push_back({federation_.partition(), work});
  }

  Solution today_;
  Federation federation_;
  std::vector<Promise> promises_;
};

/// Puts amounts of different resources on one scale: as parts of the capacity of all partitions together.
class FleetParts {
 public:
  explicit FleetParts(std::span<const Promises> partitions) {
    for (const Promises& partition : partitions) {
      for (const ResourceId resource : partition.federation().resources())
        capacity_[partition.federation().name(resource)] +=
            static_cast<double>(partition.federation().capacity(resource));
    }
  }

  void sort(Damage& damage) const {
    std::ranges::stable_sort(damage.shortfalls, std::greater(), [&](const Shortfall& each) {
      return std::pair(static_cast<double>(each.missing) / static_cast<double>(each.due),
                       part(each.resource, each.missing));
    });
    std::ranges::stable_sort(damage.unroutable_work, std::greater(),
                             [&](const UnroutableInPartition& each) { return size(each.work); });
  }

  std::pair<double, double> severity(const Damage& damage) const {
    std::pair<double, double> sums;
    for (const Shortfall& each : damage.shortfalls) sums.first += part(each.resource, each.missing);
    for (const UnroutableInPartition& each : damage.unroutable_work) sums.second += size(each.work);
    return sums;
  }

 private:
  double part(const std::string& resource, Amount amount) const {
    const auto found = capacity_.find(resource);
    return static_cast<double>(amount) / (found == capacity_.end() ? 1 : std::max(found->second, 1.0));
  }

  double size(const UnroutableWork& work) const {
    double largest = 0;
    for (const auto& [resource, amount] : work.want) largest = std::max(largest, part(resource, amount));
    return largest;
  }

  std::map<std::string, double> capacity_;
};

}  // namespace

Losses try_losses(const Federation& federation, const SolveOptions& options,
                  const std::optional<std::string>& partition) {
  if (sub_clusters_of_all_partitions(federation).size() < 2)
    throw InputError("it takes two sub-clusters to try the loss of one");
  const auto solved = [&](const Federation& state) {
    return solve(partition ? only_partition(state, *partition) : state, options);
  };
  const Solution today = solved(federation);
  std::vector partitions{Promises(today)};
  partitions.reserve(1 + today.partitions().size());
  for (const Solution& other : today.partitions()) partitions.emplace_back(other);
  const FleetParts parts(partitions);

  Losses found{.isolated = options.isolated};
  for (const Promises& promises : partitions) promises.report_today(found.today);
  parts.sort(found.today);
  std::multimap<std::pair<double, double>, Losses::Loss, std::greater<>> by_severity;
  for (const std::string& id : sub_clusters_of_all_partitions(federation)) {
    const Solution after = solved(without(federation, std::string_view(id)));
    Losses::Loss loss{id};
    for (const Promises& promises : partitions)
      promises.report_loss(*find_partition(after, promises.federation().partition()), loss.damage);
    parts.sort(loss.damage);
    const std::pair severity = parts.severity(loss.damage);
    by_severity.emplace(severity, std::move(loss));
  }
  found.losses.reserve(by_severity.size());
  for (auto& [severity, loss] : by_severity) found.losses.push_back(std::move(loss));
  return found;
}

}  // namespace fedq
