#include <algorithm>

#include "queues/capacity/capacity_rules.h"
#include "queues/capacity/shares.h"
#include "yarn/feed/fitting_max.h"

namespace fedq::queues::capacity_scheduler {
namespace {

/// `CSQueueUtils.EPSILON`.
constexpr double kRoomTolerance = 0.001;

class LegacyDivider {
 public:
  explicit LegacyDivider(Division& division)
      : division_(division),
        tree_(division.tree),
        shares_(division.shares),
        reach_(shares_.size(), 1),
        reported_max_(shares_.size()),
        is_active_(shares_.size(), true) {}

  void divide() {
    reported_max_[0] = division_.calculator.capacity;
    if (const Capacities* const root = stated(0)) reach_[0] = root->max.percent / 100;
    for (std::size_t parent = 0; parent < shares_.size(); ++parent) {
      if (tree_.queues[parent].creates == Creation::kLegacy) activate_children(parent);
      if (!tree_.queues[parent].children.empty()) divide_among_children(parent);
    }
  }

 private:
  const Capacities* stated(std::size_t queue) const { return tree_.queues[queue].on(division_.label); }

  /// A created queue has a weight of 1 even on a label that it gets nothing of.
  double weight_of(std::size_t queue) const {
    if (const Capacities* const own = stated(queue)) return own->capacity.weight.value_or(0);
    return tree_.queues[queue].origin == Creation::kFlexible ? 1 : 0;
  }

  /// The part of its parent that a template asks for.
  double part_asked(const StatedCapacity& child, const StatedCapacity& parent) const {
    const std::vector<double> whole = division_.calculator.shares_of(parent.amounts);
    if (child.amounts.empty() || whole.empty() || whole.front() == 0) return child.percent / 100;
    return division_.calculator.shares_of(child.amounts).front() / whole.front();
  }

  void activate_children(std::size_t parent) {
    double taken = 0;
    for (const std::size_t child : tree_.queues[parent].children) {
      if (stated(child) == nullptr || stated(parent) == nullptr) continue;
      const double part = part_asked(stated(child)->capacity, stated(parent)->capacity);
      is_active_[child] = tree_.queues[child].is_active && taken + part <= 1 + kRoomTolerance;
      if (is_active_[child]) taken += part;
    }
  }

  void divide_among_children(std::size_t parent) {
    double weights = 0;
    Sizes claimed;
    std::vector<std::size_t> with_amounts;
    for (const std::size_t child : tree_.queues[parent].children) {
      weights += weight_of(child);
      if (stated(child) != nullptr && is_active_[child]) add_to(claimed, stated(child)->capacity.amounts);
    }
    for (const std::size_t child : tree_.queues[parent].children) {
      const bool is_admitted = division_.admits(tree_.queues[child]);
      const bool is_absolute = stated(child) != nullptr && stated(child)->capacity.is_absolute;
      if (!is_admitted) {
        division_.bar(child);
      } else if (is_absolute) {
        give_absolute_max(child);
      } else {
        give_percentage(child, weights);
        give_percentage_max(child);
      }
      if (is_absolute) with_amounts.push_back(child);
    }
    // One resource that is short has all of them scaled, some of them up.
    const bool is_scaled = division_.calculator.is_less(shares_[parent].guaranteed, claimed);
    for (const auto& [resource, whole] : division_.calculator.capacity) {
      const double sum = size_of(claimed, resource);
      give_amounts(with_amounts, resource,
                   is_scaled && sum > 0 ? size_of(shares_[parent].guaranteed, resource) / sum : 1);
    }
  }

  void give_percentage(std::size_t queue, double weights) {
    const std::size_t parent = tree_.queues[queue].parent;
    const Capacities& own = *stated(queue);
    double percent =
        weights > 0 && own.capacity.weight ? 100 * weight_of(queue) / weights : own.capacity.percent;
    if (!is_active_[queue]) percent = 0;
    Share& share = shares_[queue];
    share.guaranteed_quota = {{kEveryResource, percentage_quota(percent)}};
    for (const auto& [resource, whole] : shares_[parent].guaranteed)
      share.guaranteed[resource] = whole * percent / 100;
  }

  /// The scheduler rounds a max once, and fedq at each level. That must not take a last GPU away.
  void give_percentage_max(std::size_t queue) {
    const std::size_t parent = tree_.queues[queue].parent;
    const double percent = std::min(reach_[parent] * stated(queue)->max.percent, 1e12);
    const double within = std::min(percent, 100.0);
    reach_[queue] = std::max(percent / 100, 1.0);
    QuotaMap quota;
    for (const auto& [resource, above] : shares_[parent].max) {
      const double whole = size_of(division_.calculator.capacity, resource);
      const double reported = std::min(size_of(reported_max_[parent], resource), whole) * within / 100;
      reported_max_[queue][resource] = reported;
      const Quota fitting = yarn::fitting_max(percentage_quota(within), to_amount(reported), Quota(),
                                              to_amount(above), to_amount(whole));
      quota[resource] = fitting.is_stated() ? fitting : percentage_quota(100);
    }
    division_.state_max(queue, std::move(quota));
  }

  /// The scheduler takes the lesser of two maxima whole, and not resource by resource.
  void give_absolute_max(std::size_t queue) {
    const std::size_t parent = tree_.queues[queue].parent;
    const Sizes& own = stated(queue)->max.amounts;
    const Sizes& configured = configured_max(tree_, tree_.queues[parent], division_.label);
    const Sizes& bound = configured.empty() ? reported_max_[parent] : configured;
    reported_max_[queue] = own.empty() || division_.calculator.is_less(bound, own) ? bound : own;

    QuotaMap quota;
    for (const auto& [resource, above] : shares_[parent].max) {
      const double reported = size_of(reported_max_[queue], resource);
      const double written = own.empty() ? above : size_of(own, resource);
      // The default calculator lets a queue run though its max names no vcores.
      const bool is_ignored =
          !division_.calculator.weighs_all_resources && reported == 0 && resource == "vcores";
      const bool holds = std::min(written, above) == std::min(reported, above);
      if (is_ignored || (holds && own.empty())) continue;
      quota[resource] = Quota::of(to_amount(holds ? written : reported));
    }
    division_.state_max(queue, std::move(quota));
  }

  /// fedq scales amounts down as the scheduler does, but only after it has cut each to its max.
  void give_amounts(const std::vector<std::size_t>& family, const std::string& resource, double ratio) {
    const auto written = [&](std::size_t queue) {
      return is_active_[queue] ? size_of(stated(queue)->capacity.amounts, resource) : 0;
    };
    const auto fits = [&](std::size_t queue) {
      return written(queue) <= size_of(shares_[queue].max, resource);
    };
    const bool keeps_form = ratio == 1 || ratio == 0 || (ratio < 1 && std::ranges::all_of(family, fits));
    for (const std::size_t queue : family) {
      if (shares_[queue].is_barred) continue;
      const Amount amount = to_amount(written(queue) * ratio);
      shares_[queue].guaranteed[resource] = static_cast<double>(amount);
      shares_[queue].guaranteed_quota[resource] = Quota::of(keeps_form ? to_amount(written(queue)) : amount);
    }
  }

  Division& division_;
  const ConfiguredTree& tree_;
  std::vector<Share>& shares_;
  /// What its children's percentages of a max are of, as a multiple of its max. The scheduler multiplies on
  /// from a percentage above 100, and from the root's.
  std::vector<double> reach_;
  /// Before rounding. It may exceed the parent's in some resource.
  std::vector<Sizes> reported_max_;
  std::vector<bool> is_active_;
};

}  // namespace

void divide_in_legacy_mode(Division& division) { LegacyDivider(division).divide(); }

}  // namespace fedq::queues::capacity_scheduler
