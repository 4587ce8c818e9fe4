#include "explain/waits.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "explain/is_checked.h"
#include "explain/largest_first.h"
#include "quota/scheduler_rules.h"

namespace fedq::detail {
namespace {

/// Rounding parts resources that bind alike. One is named over an earlier one only if it is tighter by this.
constexpr double kTie = 1e-3;

/// The causes of one leaf in one sub-cluster, without the sums.
class CellWaits {
 public:
  CellWaits(const Solution& solution, LocalView& view, QueueId leaf, SubClusterId sub_cluster)
      : solution_(solution),
        federation_(solution.federation()),
        tree_(federation_.tree()),
        view_(view),
        leaf_(leaf),
        sub_cluster_(sub_cluster),
        containers_(federation_.containers(leaf, sub_cluster).pending) {}

  std::vector<Wait> find() {
    const bool is_at_application_limit =
        add_setting(Kind::kApplicationLimit, &CellSettings::at_application_limit);
    const bool is_at_am_limit = add_setting(Kind::kAmLimit, &CellSettings::at_am_limit);
    are_applications_held_ = is_at_application_limit || is_at_am_limit;
    // A limit on applications closes a queue too. The AM limit closes only a leaf that runs nothing.
    const bool is_closed_by_am_limit = is_at_am_limit && topmost(&CellSettings::closed) == leaf_ && is_idle();
    if (!is_at_application_limit && !is_closed_by_am_limit) add_setting(Kind::kClosed, &CellSettings::closed);

    std::optional<ResourceId> unchecked;
    for (const ResourceId resource : federation_.resources()) {
      if (pending(resource) == 0) continue;
      if (is_checked(federation_, sub_cluster_, resource)) {
        asked_.push_back(resource);
      } else {
        unchecked = resource;
      }
    }
    if (!asked_.empty()) {
      add_room();
      add_limit();
    } else if (unchecked && !are_applications_held_) {
      add(Kind::kNotSettled, *unchecked, kRoot);
    }
    return std::move(waits_);
  }

 private:
  using Kind = Wait::Kind;

  /// A limit above the cell, and how much of it is left.
  struct Bound {
    Kind kind;
    QueueId queue;
    ResourceId resource;
    Amount limit;
    Amount left;
  };

  static double ratio(Amount part, Amount whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<Amount>(whole, 1));
  }

  Amount used(QueueId queue, ResourceId resource) const {
    return federation_.used(queue, sub_cluster_, resource);
  }
  Amount pending(ResourceId resource) const { return federation_.pending(leaf_, sub_cluster_, resource); }
  Amount want(QueueId queue, ResourceId resource) const {
    return used(queue, resource) + federation_.pending(queue, sub_cluster_, resource);
  }
  Amount alone(QueueId queue, ResourceId resource) const {
    return view_.alone().ideal(queue, sub_cluster_, resource);
  }
  /// What the ResourceManager has yet to give the leaf.
  Amount due(ResourceId resource) const { return alone(leaf_, resource) - used(leaf_, resource); }
  Amount max(QueueId queue, ResourceId resource) const {
    return view_.limits(resource).max(index(queue), index(sub_cluster_));
  }
  double in_force(QueueId queue, ResourceId resource) const {
    return view_.limits(resource).in_force(index(queue), index(sub_cluster_));
  }
  /// What a waiting container takes on average. It is one unit if their number is not stated.
  Amount container(ResourceId resource) const {
    return containers_ > 0 ? std::max<Amount>(pending(resource) / containers_, 1) : 1;
  }

  /// The first of the leaf and its ancestors that passes the test.
  template <typename Test>
  std::optional<QueueId> nearest(Test test) const {
    for (QueueId queue = leaf_;; queue = tree_.parent(queue)) {
      if (test(queue)) return queue;
      if (queue == kRoot) return std::nullopt;
    }
  }

  /// A feed flags every queue below a closed one, so the highest is the nearest to the cause.
  std::optional<QueueId> topmost(bool CellSettings::*setting) const {
    std::optional<QueueId> found;
    for (QueueId queue = leaf_;; queue = tree_.parent(queue)) {
      if (federation_.settings(queue, sub_cluster_).*setting) found = queue;
      if (queue == kRoot) return found;
    }
  }

  bool is_idle() const {
    return std::ranges::all_of(federation_.resources(),
                               [&](ResourceId resource) { return used(leaf_, resource) == 0; });
  }

  /// Calls `visit` with each max of the leaf and its ancestors that is not just the parent's, nearest first.
  template <typename Visit>
  void for_each_max(ResourceId resource, Visit visit) const {
    for (QueueId queue = leaf_; queue != kRoot; queue = tree_.parent(queue)) {
      if (max(queue, resource) < max(tree_.parent(queue), resource)) visit(queue, max(queue, resource));
    }
    visit(kRoot, max(kRoot, resource));
  }

  Wait& add(Kind kind, ResourceId resource, QueueId queue) {
    return waits_.emplace_back(Wait{kind, sub_cluster_, resource, queue});
  }

  /// A setting stops every resource alike, so the figures are those of the first that is pending.
  bool add_setting(Kind kind, bool CellSettings::*setting) {
    const std::optional<QueueId> queue = topmost(setting);
    if (!queue) return false;
    const IdRange<ResourceId> all = federation_.resources();
    const auto asked =
        std::find_if(all.begin(), all.end(), [&](ResourceId each) { return pending(each) > 0; });
    add(kind, asked != all.end() ? *asked : *all.begin(), *queue);
    return true;
  }

  /// The max in which least is free of what is due. There is none unless a whole container is due.
  std::optional<Bound> scarcest_room() const {
    std::optional<Bound> scarcest;
    for (const ResourceId resource : asked_) {
      if (due(resource) < container(resource)) {
        // With fewer units than containers, the other containers run without this resource.
        if (pending(resource) < containers_) continue;
        return std::nullopt;
      }
      for_each_max(resource, [&](QueueId queue, Amount limit) {
        const Amount free = std::max<Amount>(limit - used(queue, resource), 0);
        if (!scarcest || ratio(free, due(resource)) < ratio(scarcest->left, due(scarcest->resource)))
          scarcest = {Kind::kNotSettled, queue, resource, limit, free};
      });
    }
    return scarcest;
  }

  void add_room() {
    const std::optional<Bound> room = scarcest_room();
    if (!room) return;
    bool is_held = false;
    for (const bool preemptable : {false, true}) {
      if (room->left >= due(room->resource)) break;
      const LocalView::Excess& excess = view_.excess(room->queue, sub_cluster_, room->resource, preemptable);
      if (excess.sum == 0) continue;
      Wait& wait = add(preemptable ? Kind::kHeldByOthers : Kind::kPreemptionOff, room->resource, room->queue);
      wait.free = room->left;
      wait.held = excess.sum;
      wait.holders = excess.largest;
      is_held = true;
    }
    if (!is_held && !are_applications_held_)
      add(Kind::kNotSettled, room->resource, room->queue).free = room->left;
  }

  /// The limit that leaves the fewest containers once the ResourceManager has settled. Of several, it is the
  /// nearest to the leaf.
  Bound tightest_limit(ResourceId resource) const {
    std::optional<Bound> tightest;
    const auto consider = [&](Kind kind, QueueId queue, Amount limit) {
      if (queue != kRoot && limit >= want(queue, resource)) return;
      const Amount left = std::max<Amount>(limit - view_.labelled_alone(queue, sub_cluster_, resource), 0);
      if (!tightest || left / container(resource) < tightest->left / container(resource))
        tightest = {kind, queue, resource, limit, left};
    };
    if (const std::optional<double> factor =
            federation_.settings(leaf_, sub_cluster_).user_limit_in_force()) {
      const double guarantee = in_force(leaf_, resource);
      const Amount limit =
          cut_to_user_limit<Narrow>(max(leaf_, resource), *factor, guarantee, guarantee, /*used=*/0);
      if (limit < max(leaf_, resource)) consider(Kind::kUserLimit, leaf_, limit);
    }
    for_each_max(resource, [&](QueueId queue, Amount limit) {
      consider(queue == kRoot ? Kind::kFullSubCluster : Kind::kMax, queue, limit);
    });
    return *tightest;
  }

  /// Under `dominant` all resources stop together, and the one that binds has the least left of its limit.
  /// Otherwise each meets a limit of its own, and the one that binds lets the least of the work start.
  std::optional<Bound> binding_limit() const {
    const auto slack = [&](const Bound& bound) {
      return solution_.fairness() == Fairness::kDominant
                 ? ratio(bound.left, bound.limit)
                 : ratio(due(bound.resource), pending(bound.resource));
    };
    std::optional<Bound> binding;
    for (const ResourceId resource : asked_) {
      if (due(resource) >= pending(resource)) continue;
      const Bound bound = tightest_limit(resource);
      if (!binding || slack(bound) < slack(*binding) - kTie) binding = bound;
    }
    return binding;
  }

  void add_limit() {
    const std::optional<Bound> bound = binding_limit();
    if (!bound) return;
    const ResourceId resource = bound->resource;
    if (bound->kind == Kind::kMax && add_lowered_max(*bound)) return;
    const bool is_moved = add_moved_guarantee(resource);
    if (bound->kind != Kind::kFullSubCluster) {
      add(bound->kind, resource, bound->queue).limit = bound->limit;
    } else if (is_moved) {
      return;
    } else if (solution_.ideal(leaf_, sub_cluster_, resource) - alone(leaf_, resource) >=
               container(resource)) {
      add(Kind::kLocalGuarantee, resource, leaf_).limit = std::llround(in_force(leaf_, resource));
    } else {
      add(Kind::kFullSubCluster, resource, kRoot).limit = bound->limit;
    }
  }

  bool add_lowered_max(const Bound& bound) {
    const AmountMatrix& baseline = view_.limits(bound.resource).baseline_max;
    if (baseline.size() == 0 || baseline(index(bound.queue), index(sub_cluster_)) <= bound.limit)
      return false;
    Wait& wait = add(Kind::kMax, bound.resource, bound.queue);
    wait.limit = bound.limit;
    wait.baseline = baseline(index(bound.queue), index(sub_cluster_));
    return true;
  }

  bool add_moved_guarantee(ResourceId resource) {
    const auto baseline = [&](QueueId queue) {
      return view_.limits(resource).baseline(index(queue), index(sub_cluster_));
    };
    const auto lowered =
        nearest([&](QueueId queue) { return baseline(queue) - in_force(queue, resource) >= 1; });
    if (!lowered) return false;
    const Amount lost =
        view_.alone_on_baseline().ideal(leaf_, sub_cluster_, resource) - alone(leaf_, resource);
    if (lost < container(resource)) return false;
    Wait& wait = add(Kind::kMovedGuarantee, resource, *lowered);
    wait.limit = std::llround(in_force(*lowered, resource));
    wait.baseline = std::llround(baseline(*lowered));
    return true;
  }

  const Solution& solution_;
  const Federation& federation_;
  const QueueTree& tree_;
  LocalView& view_;
  QueueId leaf_;
  SubClusterId sub_cluster_;
  Amount containers_;
  bool are_applications_held_ = false;
  /// The pending resources that the scheduler checks.
  std::vector<ResourceId> asked_;
  std::vector<Wait> waits_;
};

void count_leaf(const Solution& solution, const Solution& alone, QueueId leaf, Wait& sum) {
  const Amount pending = solution.federation().pending(leaf, sum.sub_cluster, sum.resource);
  sum.used += solution.federation().used(leaf, sum.sub_cluster, sum.resource);
  sum.pending += pending;
  sum.ideal += solution.ideal(leaf, sum.sub_cluster, sum.resource);
  sum.alone += alone.ideal(leaf, sum.sub_cluster, sum.resource);
  ++sum.leaf_count;
  sum.leaves.push_back({leaf, static_cast<double>(pending)});
}

void forget_queue(Wait& sum) {
  sum.queue.reset();
  sum.limit = sum.baseline = sum.free = sum.held = std::nullopt;
  sum.holders.clear();
}

}  // namespace

std::vector<Wait> find_waits(const Solution& solution, LocalView& view, QueueId queue,
                             std::size_t longest_list) {
  const Federation& federation = solution.federation();
  if (federation.resources().size() == 0) return {};
  std::map<std::tuple<Wait::Kind, SubClusterId, ResourceId>, Wait> sums;
  for (const QueueId leaf : federation.tree().subtree(queue)) {
    if (!federation.tree().is_leaf(leaf)) continue;
    for (const SubClusterId sub_cluster : federation.sub_clusters()) {
      if (!federation.exists(leaf, sub_cluster)) continue;
      for (const Wait& wait : CellWaits(solution, view, leaf, sub_cluster).find()) {
        Wait& sum = sums.try_emplace({wait.kind, sub_cluster, wait.resource}, wait).first->second;
        if (sum.queue != wait.queue) forget_queue(sum);
        count_leaf(solution, view.alone(), leaf, sum);
      }
    }
  }
  std::vector<Wait> waits;
  for (auto& [key, sum] : sums) {
    keep_largest(sum.leaves, longest_list);
    waits.push_back(std::move(sum));
  }
  return waits;
}

}  // namespace fedq::detail
