#include "settings/shares.h"

#include <algorithm>
#include <cmath>

namespace fedq::yarn {
namespace {

using Family = std::vector<std::size_t>;

/// Each child's fraction of the sub-cluster, unrounded, from its parent's.
void divide(const Family& family, const CapacityValues& values, double whole,
            std::vector<double>& fractions) {
  const double weights = sum_of_shares(family, values, QueueMode::kWeight);
  const double rest = std::max(1 - sum_of_shares(family, values, QueueMode::kPercentage) / 100, 0.0);
  for (const std::size_t queue : family) {
    const CapacityValue& value = values[queue];
    const double unit = value.mode != QueueMode::kWeight ? 0.01 : weights > 0 ? rest / weights : 0;
    fractions[queue] = whole * value.share * unit;
  }
}

std::vector<double> fractions_of(const SubClusterState& state, const CapacityValues& values) {
  std::vector<double> fractions(values.size(), 1);
  for (std::size_t parent = 0; parent < values.size(); ++parent)
    divide(state.children[parent], values, fractions[parent], fractions);
  return fractions;
}

/// The siblings that have one mode.
struct ShareGroup {
  QueueMode mode;
  Family queues;
  /// The fraction of the sub-cluster that a value of 1 stands for.
  double unit = 0;
  /// What their values must add up to, if anything.
  std::optional<double> sum;
  int decimals = 4;
};

class ShareWriter {
 public:
  ShareWriter(const SubClusterState& state, std::span<const Amounts> wanted, std::vector<std::string>& texts)
      : state_(state),
        wanted_(wanted),
        texts_(texts),
        mebibyte_(1 / static_cast<double>(std::max<Amount>(state.scheduler.capacity[kMemory], 1))),
        values_(state.values),
        targets_(fractions_of(state, state.promised)),
        reached_(values_.size(), 1) {
    // A queue moves by a fraction, so what rounding took from its baseline is not taken twice.
    const std::vector<double> now = fractions_of(state, state.values);
    for (std::size_t queue = 1; queue < targets_.size(); ++queue) {
      const auto move = static_cast<double>(wanted[queue][kMemory] - state.baseline[queue][kMemory]);
      if (move != 0)
        targets_[queue] = stays(queue) ? now[queue] : std::max(targets_[queue] + move * mebibyte_, 0.0);
    }
  }

  void write() {
    for (std::size_t parent = 0; parent < values_.size(); ++parent) {
      if (!state_.is_divided(parent)) continue;
      const Family& family = state_.children[parent];
      if (is_right(parent, state_.promised)) {
        for (const std::size_t queue : family) use_baseline(queue);
      } else if (!is_right(parent, state_.values)) {
        for (const ShareGroup& group : groups_of(parent)) write(group, tolerance(parent));
      }
      divide(family, values_, reached_[parent], reached_);
    }
  }

 private:
  bool stays(std::size_t queue) const { return wanted_[queue][kMemory] == state_.in_force[queue][kMemory]; }
  bool is_at_baseline(std::size_t queue) const {
    return wanted_[queue][kMemory] == state_.baseline[queue][kMemory];
  }
  double tolerance(std::size_t parent) const { return mebibyte_ / 2 + 1.5 * kShareStep * reached_[parent]; }

  bool is_right(std::size_t parent, const CapacityValues& values) {
    const Family& family = state_.children[parent];
    divide(family, values, reached_[parent], reached_);
    return std::ranges::all_of(
        family, [&](std::size_t queue) { return is_near(queue, reached_[queue], tolerance(parent)); });
  }

  /// A fraction of 0 is never near a target above 0, however small that is.
  bool is_near(std::size_t queue, double fraction, double tolerance) const {
    return std::abs(fraction - targets_[queue]) <= tolerance && (fraction > 0 || targets_[queue] == 0);
  }

  void use_baseline(std::size_t queue) {
    values_[queue] = state_.promised[queue];
    texts_[queue] = original(state_.properties, state_.records, state_.path(queue), state_.capacity_key());
  }

  /// In legacy queue mode, siblings that have weights in one partition can have no percentages in another.
  bool must_have_weights(const Family& family) const {
    return state_.is_legacy && std::ranges::any_of(state_.other_partitions(), [&](const Partition* other) {
             return std::ranges::any_of(family, [&](std::size_t queue) {
               return other->promised[queue].mode == QueueMode::kWeight;
             });
           });
  }

  std::vector<ShareGroup> groups_of(std::size_t parent) const {
    const Family& family = state_.children[parent];
    const double percent = sum_of_shares(family, state_.promised, QueueMode::kPercentage);
    const double weight = sum_of_shares(family, state_.promised, QueueMode::kWeight);
    const auto is_weight = [&](std::size_t queue) {
      return state_.promised[queue].mode == QueueMode::kWeight;
    };
    const bool has_weights = std::ranges::any_of(family, is_weight) || must_have_weights(family);

    ShareGroup percentages{QueueMode::kPercentage, {}, reached_[parent] / 100};
    if (state_.is_legacy) percentages.sum = percent > 0 ? percent : 100;
    // Weights keep their sum, so a sibling that is added later gets the part that its author expects.
    ShareGroup weights{QueueMode::kWeight, {}, reached_[parent], weight > 0 ? weight : 1};
    weights.decimals =
        std::max(static_cast<int>(-std::floor(std::log10(*weights.sum * kShareStep) + 1e-9)), 1);
    for (const std::size_t queue : family) {
      ShareGroup& group = is_weight(queue) || (has_weights && percent == 0) ? weights : percentages;
      group.queues.push_back(queue);
      if (&group == &percentages) weights.unit -= targets_[queue];
    }
    weights.unit = std::max(weights.unit, 0.0) / *weights.sum;
    return {percentages, weights};
  }

  void write(const ShareGroup& group, double tolerance) {
    const auto fits = [&](std::size_t queue, const CapacityValue& value) {
      return (value.mode == group.mode || value.share == 0) &&
             is_near(queue, value.share * group.unit, tolerance);
    };
    Family moving;
    double kept = 0;
    for (const std::size_t queue : group.queues) {
      if (fits(queue, state_.promised[queue])) use_baseline(queue);
      if (fits(queue, values_[queue])) {
        kept += values_[queue].share;
      } else {
        moving.push_back(queue);
      }
    }
    // Texts of the baseline and of today, each near enough, need not add up together.
    if (moving.empty() && group.sum && kept > 0 &&
        std::abs(kept - *group.sum) > *group.sum * kShareStep / 2) {
      moving.push_back(
          *std::ranges::max_element(group.queues, {}, [&](std::size_t queue) { return targets_[queue]; }));
      kept -= values_[moving.front()].share;
    }
    round_into(group, moving, group.sum ? std::optional(*group.sum - kept) : std::nullopt);
  }

  /// Rounds the queues' shares. Each takes up the error of the one before, so that they add up to `sum`.
  void round_into(const ShareGroup& group, Family queues, std::optional<double> sum) {
    const double steps_in_one = std::pow(10.0, group.decimals);
    const double steps_in_all = group.unit > 0 ? steps_in_one / group.unit : 0;
    const auto max_of = [&](std::size_t queue) {
      return static_cast<double>(state_.scheduler.queues[queue].max[kMemory]) * mebibyte_;
    };
    // The last one takes what is left, so it should be one that moves, and that is far from its bounds.
    std::ranges::stable_sort(queues, {}, [&](std::size_t queue) {
      return std::pair(!stays(queue) && !is_at_baseline(queue),
                       std::min(targets_[queue], max_of(queue) - targets_[queue]));
    });
    double all = 0;
    for (const std::size_t queue : queues) all += targets_[queue];
    double left = sum ? std::round(*sum * steps_in_one) : 0;
    double error = 0;
    for (const std::size_t queue : queues) {
      const double exact = targets_[queue] * steps_in_all;
      double steps = std::round(exact + error);
      // The scheduler rounds down, and a hair less than before could cost a queue that stays a whole GPU.
      if (stays(queue) || is_at_baseline(queue)) steps = std::ceil(exact * (1 + kShareStep / 4));
      // Hadoop 3.3 refuses a guarantee above the max.
      if (const double most = max_of(queue) * steps_in_all; exact < most + mebibyte_ * steps_in_all)
        steps = std::min(steps, std::floor(most + 1e-6));
      if (sum && all > 0) steps = queue == queues.back() ? left : std::min(steps, left);
      steps = targets_[queue] > 0 && group.unit > 0 ? std::max(steps, 1.0) : 0;
      if (sum) error += exact - steps;
      left -= steps;
      values_[queue] = {group.mode, steps / steps_in_one};
      texts_[queue] =
          decimal_text(values_[queue].share, group.decimals) + (group.mode == QueueMode::kWeight ? "w" : "");
      if (values_[queue] == state_.promised[queue]) use_baseline(queue);
    }
  }

  const SubClusterState& state_;
  std::span<const Amounts> wanted_;
  std::vector<std::string>& texts_;
  /// One MiB as a fraction of the sub-cluster.
  double mebibyte_;
  CapacityValues values_;
  /// Fractions of the sub-cluster: what each queue should have, and what the values so far give it.
  std::vector<double> targets_;
  std::vector<double> reached_;
};

}  // namespace

void write_shares(const SubClusterState& state, std::span<const Amounts> wanted,
                  std::vector<std::string>& texts) {
  ShareWriter(state, wanted, texts).write();
}

}  // namespace fedq::yarn
