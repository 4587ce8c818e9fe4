#include "settings/limits.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "fedq/json/decimal.h"
#include "fedq/json/document.h"

namespace fedq::yarn {
namespace {

constexpr int kDecimals = 4;
constexpr double kUnbounded = std::numeric_limits<double>::infinity();
/// A setting that could be raised by less than this is left alone.
constexpr double kLeastRaise = 1.001;

/// The scheduler multiplies 32-bit floats and rounds up to whole containers, so stay just below the bound.
double just_below(double bound) { return std::floor(bound * (1 - 1e-6) * 1e4) / 1e4; }
/// A bound of which `just_below` makes this setting again.
double just_above(double setting) { return (setting + 0.5e-4) / (1 - 1e-6); }

/// Where one leaf's settings are: its own, or its parent's template.
class LeafSettings {
 public:
  LeafSettings(const SubClusterState& state, std::size_t queue)
      : state_(state),
        queue_(queue),
        prefix_(!state.is_unit[queue]            ? ""
                : state.has_leaf_template(queue) ? "leaf-queue-template."
                                                 : "auto-queue-creation-v2.leaf-template.") {}

  bool is_flexible() const { return state_.is_unit[queue_] && !state_.has_leaf_template(queue_); }
  std::pair<std::string, std::string> name(const std::string& key) const {
    return {state_.path(queue_), prefix_ + key};
  }

  /// What an earlier run has raised the setting to, or 0.
  double recorded(const std::string& key) const {
    const auto record = state_.records.find(state_.path(queue_));
    if (record == state_.records.end() || !record->second.contains(prefix_ + key)) return 0;
    return json::to_number(record->second.at(prefix_ + key).set).value_or(0);
  }

  /// `user-limit-factor`. The newer kind of auto-created leaf has none unless a template says so, and then
  /// fedq leaves it alone.
  double factor() const { return is_flexible() ? -1 : inherited("user-limit-factor", 1); }
  double least_user_percent() const { return inherited("minimum-user-limit-percent", 100); }
  double masters(const std::string& label) const {
    const std::string key = "maximum-am-resource-percent";
    return own(partition_key(label, key)).value_or(inherited(key, 0.1));
  }
  /// What the absolute capacity is multiplied by. Empty if the limit on applications does not follow it.
  std::optional<double> applications() const {
    std::optional<double> count = own("maximum-applications");
    if (!count && is_flexible())
      count =
          state_.original_number(state_.path(queue_), "auto-queue-creation-v2.template.maximum-applications");
    const double each = state_.original_number("", "global-queue-max-application").value_or(-1);
    const double all = state_.original_number("", "maximum-applications").value_or(10'000);
    if (!(count.value_or(-1) < 0) || !(all >= 0) || (!(each <= 0) && !state_.is_absolute))
      return std::nullopt;
    return each > 0 ? std::min(each, all) : all;
  }
  /// The part of the queue's guarantee that one such leaf has.
  double part(const std::string& label) const {
    if (!state_.is_unit[queue_]) return 1;
    if (is_flexible())
      return 1.0 / static_cast<double>(std::max<std::size_t>(state_.children[queue_].size(), 1));
    const double percent = own(partition_key(label, "capacity")).value_or(0);
    return percent > 0 ? percent / 100 : 0;
  }

 private:
  std::optional<double> own(const std::string& key) const {
    return state_.original_number(state_.path(queue_), prefix_ + key);
  }
  double inherited(const std::string& key, double otherwise) const {
    return own(key).value_or(state_.original_number("", key).value_or(otherwise));
  }

  const SubClusterState& state_;
  std::size_t queue_;
  std::string prefix_;
};

/// One partition as it will be.
struct PartitionOutcome {
  PartitionOutcome(const Partition& of, const CapacityValues& stated, const Amounts& cluster)
      : partition(of),
        values(stated),
        guarantees(of.guarantees_with(stated, of.max_baseline)),
        fractions(of.absolute_capacities(stated, cluster)),
        baseline_fractions(of.absolute_capacities(of.promised, cluster)) {}

  /// Without nodes all guarantees are nothing, so only the settings show that a queue has moved.
  bool has_moved_unseen(std::size_t queue) const {
    if (partition.scheduler.capacity[kMemory] > 0) return false;
    while (queue > 0 && values[queue] == partition.promised[queue])
      queue = partition.scheduler.queues[queue].parent;
    return queue > 0;
  }
  bool is_at_baseline(std::size_t queue) const {
    return guarantees[queue] == partition.baseline[queue] && fractions[queue] == baseline_fractions[queue] &&
           !has_moved_unseen(queue);
  }

  const Partition& partition;
  const CapacityValues& values;
  std::vector<Amounts> guarantees;
  std::vector<float> fractions;
  std::vector<float> baseline_fractions;
};

class LimitKeeper {
 public:
  LimitKeeper(const SubClusterState& state, const std::map<std::string, CapacityValues>& values)
      : state_(state),
        values_(values),
        minimum_(minimum_allocation(state)),
        weighs_users_(std::ranges::any_of(state.properties, [](const auto& property) {
          return property.first.find(".user-settings.") != std::string::npos;
        })) {
    std::vector<const Partition*> partitions = state.other_partitions();
    partitions.push_back(&state);
    Amounts cluster(minimum_.size());
    for (const Partition* const partition : partitions) {
      // The calculator is the scheduler's, but a partition without nodes does not show it.
      if (partition->scheduler.weighs_all_resources) resources_ = minimum_.size();
      for (std::size_t resource = 0; resource < cluster.size(); ++resource)
        cluster[resource] += partition->scheduler.capacity[resource];
    }
    outcomes_.reserve(partitions.size());
    for (const Partition* const partition : partitions) {
      const auto stated = values.find(partition->label);
      outcomes_.emplace_back(*partition, stated == values.end() ? partition->values : stated->second,
                             cluster);
    }
  }

  Limits keep() && {
    for (std::size_t queue = 1; queue < state_.children.size(); ++queue) {
      if (!has_limits(queue) || std::ranges::all_of(outcomes_, [&](const PartitionOutcome& outcome) {
            return outcome.is_at_baseline(queue);
          })) {
        continue;
      }
      const LeafSettings leaf(state_, queue);
      keep_applications(queue, leaf);
      const double raise = keep_users(queue, leaf);
      const bool factor_falls = leaf.factor() * raise * kLeastRaise < leaf.recorded("user-limit-factor");
      for (const PartitionOutcome& outcome : outcomes_) {
        keep_masters(queue, leaf, outcome, raise);
        if ((factor_falls || values_.contains(outcome.partition.label)) &&
            is_tightened(queue, leaf, outcome, raise))
          limits_.tightened[outcome.partition.label].push_back(state_.path(queue));
      }
    }
    return std::move(limits_);
  }

 private:
  /// Whether it is a configured leaf, or has a template for leaves that shrink with it.
  bool has_limits(std::size_t queue) const {
    // Leaves from a template of absolute amounts do not shrink with their parent.
    if (state_.is_unit[queue]) return !state_.is_absolute;
    const SchedulerQueue& stated = state_.scheduler.queues[queue];
    return state_.children[queue].empty() && !stated.dynamic && !stated.auto_create &&
           !state_.has_leaf_template(stated.parent);
  }

  void keep_applications(std::size_t queue, const LeafSettings& leaf) {
    const std::optional<double> all = leaf.applications();
    // Hadoop gives a weight no applications if legacy queue mode was turned off only in the store.
    if (!all || (!state_.is_unit[queue] && state_.scheduler.queues[queue].admission.most_accepted == 0))
      return;
    float promised = 0;
    float left = 0;
    for (const PartitionOutcome& outcome : outcomes_) {
      const auto part = static_cast<float>(leaf.part(outcome.partition.label));
      promised = std::max(promised, static_cast<float>(*all) * (part * outcome.baseline_fractions[queue]));
      if (outcome.has_moved_unseen(queue) && outcome.baseline_fractions[queue] == 0)
        promised = std::max(promised, static_cast<float>(leaf.recorded("maximum-applications")));
      left = std::max(left, static_cast<float>(*all) * (part * outcome.fractions[queue]));
    }
    if (std::floor(left) < std::floor(promised))
      limits_.raised[leaf.name("maximum-applications")] = decimal_text(std::floor(promised), 1);
  }

  /// The least, over all resources, of `bound(resource, baseline, guarantee)` for a leaf.
  template <typename Bound>
  double least_bound(std::size_t queue, const LeafSettings& leaf, const PartitionOutcome& outcome,
                     const Bound& bound) const {
    const Partition& partition = outcome.partition;
    const double part = leaf.part(partition.label);
    double least = kUnbounded;
    for (std::size_t resource = 0; resource < resources_ && part > 0; ++resource) {
      const auto before = static_cast<double>(partition.baseline[queue][resource]);
      const auto after = static_cast<double>(outcome.guarantees[queue][resource]);
      // A template's leaf is rounded by itself, so it may have a unit more than its part of a rounded parent.
      least = std::min(least, part < 1
                                  ? bound(resource, std::floor(before * part), std::floor((after + 1) * part))
                                  : bound(resource, before, after));
      // The configured amounts are the guarantees once all nodes are back.
      if (const Amount configured = outcome.values[queue].amount(resource); configured > 0) {
        least =
            std::min(least, bound(resource, static_cast<double>(partition.promised[queue].amount(resource)),
                                  static_cast<double>(configured)));
      }
    }
    return least;
  }

  double most_factor(std::size_t queue, const LeafSettings& leaf, const PartitionOutcome& outcome) const {
    const double factor = leaf.factor();
    const double masters = leaf.masters(outcome.partition.label);
    if (outcome.guarantees[queue][kMemory] == 0) {
      // The factor does not count without a guarantee, but it will if nodes bring one.
      const bool has_nodes = outcome.partition.scheduler.capacity[kMemory] > 0;
      if (has_nodes || outcome.values[queue].is_zero()) return kUnbounded;
      if (!outcome.has_moved_unseen(queue)) return factor;
      return std::max(factor, just_above(leaf.recorded("user-limit-factor")));
    }
    return least_bound(queue, leaf, outcome, [&](std::size_t resource, double before, double after) {
      after = std::max(after, static_cast<double>(minimum_[resource]));
      if (after == 0) return kUnbounded;
      if (resource == kMemory || before == 0) return factor * before / after;
      // Of a few GPUs, both limits stay the same whole number for longer.
      const double whole = std::min(std::floor(factor * before) + 0.99, 1 / masters);
      return std::max(factor * before, whole) / after;
    });
  }

  /// Returns how many times as high the factor will be.
  double keep_users(std::size_t queue, const LeafSettings& leaf) {
    const double factor = leaf.factor();
    if (!(factor > 0)) return 1;
    // With less, one user's applications are limited too, and follow the factor.
    double most = factor * leaf.least_user_percent() >= 100 ? kUnbounded : factor;
    for (const PartitionOutcome& outcome : outcomes_)
      most = std::min(most, most_factor(queue, leaf, outcome));
    if (!(most < kUnbounded && just_below(most) > factor * kLeastRaise)) return 1;
    limits_.raised[leaf.name("user-limit-factor")] = decimal_text(just_below(most), kDecimals);
    return just_below(most) / factor;
  }

  /// The scheduler compares what a user holds with the limit by their dominant shares.
  bool is_tightened(std::size_t queue, const LeafSettings& leaf, const PartitionOutcome& outcome,
                    double factor_raise) const {
    const double factor = leaf.factor();
    const Scheduler& scheduler = outcome.partition.scheduler;
    const auto held = [&](const Amounts& guarantee, double times) {
      double share = 0;
      for (std::size_t resource = 0; resource < resources_; ++resource) {
        const double limit =
            std::min(static_cast<double>(std::max(guarantee[resource], minimum_[resource])) * factor * times,
                     static_cast<double>(scheduler.queues[queue].max[resource]));
        share =
            std::max(share, limit / static_cast<double>(std::max<Amount>(scheduler.capacity[resource], 1)));
      }
      return share;
    };
    return factor > 0 &&
           held(outcome.guarantees[queue], factor_raise) < 0.9 * held(outcome.partition.baseline[queue], 1);
  }

  void keep_masters(std::size_t queue, const LeafSettings& leaf, const PartitionOutcome& outcome,
                    double factor_raise) {
    const std::string& label = outcome.partition.label;
    if (label.empty() || leaf.is_flexible()) return;
    const std::string key = partition_key(label, "maximum-am-resource-percent");
    if (outcome.has_moved_unseen(queue) && leaf.recorded(key) > 0)
      limits_.raised[leaf.name(key)] = decimal_text(leaf.recorded(key), kDecimals);
    if (outcome.guarantees[queue][kMemory] == 0) return;
    double raise = least_bound(queue, leaf, outcome, [](std::size_t, double before, double after) {
      return after > 0 ? before / after : kUnbounded;
    });
    // One user's masters follow both settings, unless the queue's limit is the lower one anyway.
    if (weighs_users_) raise /= factor_raise;
    const double masters = leaf.masters(label);
    const double most = std::min(just_below(masters * raise), 1.0);
    if (raise < kUnbounded && most > masters * kLeastRaise)
      limits_.raised[leaf.name(key)] = decimal_text(most, kDecimals);
  }

  const SubClusterState& state_;
  const std::map<std::string, CapacityValues>& values_;
  Amounts minimum_;
  /// How many of them the scheduler looks at.
  std::size_t resources_ = 1;
  bool weighs_users_;
  std::vector<PartitionOutcome> outcomes_;
  Limits limits_;
};

/// Whether each leaf below a unit has a number as its limit on applications.
bool has_fixed_applications(const SubClusterState& state, std::size_t queue) {
  return std::ranges::all_of(state.children[queue], [&](std::size_t child) {
    if (!state.children[child].empty()) return has_fixed_applications(state, child);
    const SchedulerQueue& leaf = state.scheduler.queues[child];
    return (leaf.dynamic && state.is_unit[leaf.parent]) || !LeafSettings(state, child).applications();
  });
}

}  // namespace

Amounts minimum_allocation(const SubClusterState& state) {
  const auto stated = [&](const std::string& name, Amount otherwise) {
    const auto found = state.daemon.find(name);
    return found == state.daemon.end() ? otherwise
                                       : json::to_integer(json::trimmed(found->second)).value_or(otherwise);
  };
  Amounts least = {stated("yarn.scheduler.minimum-allocation-mb", 1024),
                   stated("yarn.scheduler.minimum-allocation-vcores", 1)};
  least.resize(state.scheduler.resources.size());
  for (std::size_t resource = 0; resource < least.size(); ++resource) {
    const std::string& name = state.scheduler.resources[resource].name;
    least[resource] = stated(fmt::format("yarn.resource-types.{}.minimum-allocation", name), least[resource]);
  }
  return least;
}

Limits limits_with(const SubClusterState& state, const std::map<std::string, CapacityValues>& values) {
  assert(std::ranges::all_of(values,
                             [&](const auto& each) { return each.second.size() == state.values.size(); }));
  return LimitKeeper(state, values).keep();
}

std::optional<std::string> why_limits_break(const SubClusterState& state, std::size_t queue,
                                            const Amounts& guarantee) {
  if (state.is_inside_unit[queue] || state.is_divided(queue)) return std::nullopt;
  const LeafSettings leaf(state, queue);
  const SchedulerQueue& now = state.scheduler.queues[queue];
  const Amount promised = state.baseline[queue][kMemory];
  // Its leaves come and go and differ, so no one number in the template is what each would have had.
  if (state.is_unit[queue] && !state.is_absolute &&
      guarantee[kMemory] < std::min(promised, now.guaranteed[kMemory]) &&
      (leaf.applications() || !has_fixed_applications(state, queue))) {
    return "its auto-created queues would take fewer applications; set maximum-applications in its template";
  }
  if (!state.is_unit[queue] && promised == 0 && guarantee[kMemory] > now.guaranteed[kMemory] &&
      leaf.factor() > 0 &&
      (!leaf.applications() || (now.guaranteed[kMemory] == 0 && now.max_applications > 0)) &&
      static_cast<double>(guarantee[kMemory]) * leaf.factor() <
          static_cast<double>(state.max_baseline[queue][kMemory])) {
    return "without a guarantee one user may fill it to its max, and with one only to user-limit-factor "
           "times that";
  }
  return std::nullopt;
}

}  // namespace fedq::yarn
