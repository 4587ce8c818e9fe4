#include "settings/maxima.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <tuple>

#include "files/fair_encoding.h"
#include "settings/limits.h"

namespace fedq::yarn {
namespace {

constexpr int kMaxDecimals = 4;
constexpr double kMaxSteps = 1e4;
/// A max that is right to within this part of its sub-cluster, or to within 8 MiB, is not worth a write.
constexpr double kMaxNoise = 1e-4;

void raise_to(Amounts& amounts, const Amounts& least) {
  for (std::size_t resource = 0; resource < std::min(amounts.size(), least.size()); ++resource)
    amounts[resource] = std::max(amounts[resource], least[resource]);
}

void lower_to(Amounts& amounts, const Amounts& most) {
  for (std::size_t resource = 0; resource < std::min(amounts.size(), most.size()); ++resource)
    amounts[resource] = std::min(amounts[resource], most[resource]);
}

/// The scheduler's absolute maximum capacity, in its 32-bit floats.
float max_fraction(const Scheduler& scheduler, const CapacityValues& maxima, std::size_t queue) {
  if (queue == 0) return 1;
  const CapacityValue& max = maxima[queue];
  return (max.mode == QueueMode::kPercentage ? static_cast<float>(max.share) / 100 : 1) *
         max_fraction(scheduler, maxima, scheduler.queues[queue].parent);
}

class MaximaEncoder {
 public:
  MaximaEncoder(const SubClusterState& state, Encoding& encoding)
      : state_(state),
        scheduler_(state.scheduler),
        encoding_(encoding),
        checked_(scheduler_.weighs_all_resources ? scheduler_.resources.size() : 1),
        container_(minimum_allocation(state)),
        fractions_(state.absolute_capacities(encoding.values, scheduler_.capacity)) {
    // The scheduler takes a max of 0 for none at all, except for a custom resource in legacy queue mode.
    for (std::size_t resource = 0; resource < container_.size(); ++resource) {
      if (resource < kFirstCustom || !state.is_legacy)
        container_[resource] = std::max<Amount>(container_[resource], 1);
    }
    find_least();
  }

  void encode(std::size_t queue, const std::optional<Amounts>& wanted) {
    if (state_.is_inside_unit[queue] || state_.promised_max[queue].mode == QueueMode::kMixed ||
        state_.max_baseline[queue][kMemory] == 0)
      return;
    const Candidate was{original(state_.properties, state_.records, state_.path(queue), state_.max_key()),
                        state_.promised_max[queue]};
    if (!wanted && (was.text.empty() || can_keep(queue, was))) return take(queue, was);

    Amounts target = wanted.value_or(state_.max_baseline[queue]);
    raise_to(target, container_);
    lower_to(target, state_.max_baseline[queue]);
    lower_to(target, encoding_.maxima[scheduler_.queues[queue].parent]);
    raise_to(target, least_[queue]);
    std::vector<Candidate> candidates{
        was, {setting(state_.properties, state_.path(queue), state_.max_key()), state_.max_values[queue]}};
    add_new_texts(queue, target, candidates);

    lower_to(target, state_.max_baseline[queue]);
    std::vector<Cost> costs;
    costs.reserve(candidates.size());
    for (const Candidate& candidate : candidates) costs.push_back(cost_of(queue, candidate, target));
    take(queue, candidates[std::ranges::min_element(costs) - costs.begin()]);
  }

 private:
  struct Candidate {
    std::string text;
    CapacityValue value;
    bool is_new = false;
  };
  /// Whether it breaks a rule, how far memory is off beyond noise, how many other resources are too high and
  /// too low, and whether it is a new text that falls short of the memory, which can cost a whole container.
  using Cost = std::tuple<bool, Amount, int, int, bool>;

  /// fedq changes nothing below a parent of auto-created queues, so its max must hold what is there.
  void make_room_inside(std::size_t unit, std::size_t queue) {
    for (const std::size_t child : state_.children[queue]) {
      raise_to(least_[unit], state_.max_values[child].amounts);
      const Amount own = state_.max_baseline[child][kMemory];
      if (const Amount above = state_.max_baseline[unit][kMemory];
          !state_.is_absolute && own > 0 && own < above)
        make_room_for_part(unit, encoding_.guarantees[child][kMemory],
                           static_cast<double>(own) / static_cast<double>(above));
      make_room_inside(unit, child);
    }
  }

  void make_room_for_templates(std::size_t unit) {
    const auto stated = [&](const std::string& key) {
      return setting(state_.properties, state_.path(unit), key);
    };
    for (const std::string prefix :
         {"leaf-queue-template.", "auto-queue-creation-v2.template.", "auto-queue-creation-v2.leaf-template.",
          "auto-queue-creation-v2.parent-template."}) {
      const CapacityValue max = parse_max_capacity(stated(prefix + state_.max_key()), scheduler_.resources);
      const CapacityValue capacity =
          parse_capacity(stated(prefix + state_.capacity_key()), scheduler_.resources);
      raise_to(least_[unit], max.amounts);
      if (max.mode == QueueMode::kPercentage && capacity.mode == QueueMode::kPercentage && max.share > 0 &&
          capacity.share > max.share)
        make_room_for_part(unit, encoding_.guarantees[unit][kMemory], max.share / capacity.share);
    }
  }

  /// That `part` of the unit's max must hold this guarantee, which the scheduler has rounded down.
  void make_room_for_part(std::size_t unit, Amount guarantee, double part) {
    const double needed = std::min(static_cast<double>(guarantee + 2) / part * (1 + 1e-6),
                                   static_cast<double>(state_.max_baseline[unit][kMemory]));
    raise_to(least_[unit], {static_cast<Amount>(std::ceil(needed))});
  }

  void find_least() {
    least_ = encoding_.guarantees;
    for (std::size_t queue = least_.size() - 1; queue > 0; --queue) {
      if (state_.is_inside_unit[queue]) continue;
      lower_to(least_[queue], state_.max_baseline[queue]);
      // The scheduler scales a guarantee while nodes are away, but compares a max with what is configured.
      raise_to(least_[queue], encoding_.values[queue].amounts);
      if (state_.is_unit[queue]) {
        make_room_inside(queue, queue);
        make_room_for_templates(queue);
      }
      raise_to(least_[scheduler_.queues[queue].parent], least_[queue]);
    }
  }

  /// It stays in `max_values` until the next call.
  Amounts predict(std::size_t queue, const Candidate& candidate) {
    encoding_.max_values[queue] = candidate.value;
    return state_.maxima_with(encoding_.max_values)[queue];
  }

  void take(std::size_t queue, const Candidate& candidate) {
    if (encoding_.max_texts[queue] == candidate.text && encoding_.max_values[queue] == candidate.value &&
        candidate.value == state_.max_values[queue])
      return;
    encoding_.max_texts[queue] = candidate.text;
    encoding_.max_values[queue] = candidate.value;
    encoding_.maxima = state_.maxima_with(encoding_.max_values);
  }

  bool is_valid(std::size_t queue, const Amounts& predicted) const {
    const CapacityValue& value = encoding_.max_values[queue];
    const std::size_t parent = scheduler_.queues[queue].parent;
    const Amounts& baseline = state_.max_baseline[queue];
    const bool is_parent_lowered = encoding_.maxima[parent] != state_.max_baseline[parent];
    if (!is_parent_lowered && value == state_.promised_max[queue]) return true;
    for (std::size_t resource = 0; resource < checked_; ++resource) {
      if (predicted[resource] > baseline[resource] ||
          predicted[resource] < std::min(least_[queue][resource], baseline[resource]))
        return false;
      if (value.mode == QueueMode::kAbsolute &&
          (value.amount(resource) < encoding_.values[queue].amount(resource) ||
           (is_parent_lowered &&
            value.amount(resource) >
                std::max(encoding_.maxima[parent][resource], encoding_.max_values[parent].amount(resource)))))
        return false;
    }
    return state_.is_absolute || !state_.is_legacy ||
           max_fraction(scheduler_, encoding_.max_values, queue) >=
               std::min(fractions_[queue], max_fraction(scheduler_, state_.promised_max, queue));
  }

  /// A prediction works out the whole tree, so none is made for a value that is already there.
  bool can_keep(std::size_t queue, const Candidate& was) {
    return encoding_.max_values[queue] == was.value ? is_valid(queue, encoding_.maxima[queue])
                                                    : is_valid(queue, predict(queue, was));
  }

  Cost cost_of(std::size_t queue, const Candidate& candidate, const Amounts& target) {
    const Amounts predicted = predict(queue, candidate);
    const auto noise = [&](std::size_t resource) {
      return static_cast<Amount>(kMaxNoise * static_cast<double>(scheduler_.capacity[resource]));
    };
    const Amount off = std::abs(predicted[kMemory] - target[kMemory]);
    int too_high = 0;
    int too_low = 0;
    for (std::size_t resource = kVcores; resource < checked_; ++resource) {
      too_high += predicted[resource] - target[resource] > noise(resource) ? 1 : 0;
      too_low += target[resource] - predicted[resource] > noise(resource) ? 1 : 0;
    }
    return {!is_valid(queue, predicted), off > std::max<Amount>(noise(kMemory), 8) ? off : 0, too_high,
            too_low, candidate.is_new && predicted[kMemory] < target[kMemory]};
  }

  /// In legacy queue mode a queue heeds only a max of its own kind. Outside it, amounts also serve where a
  /// percentage would round a resource down to 0.
  void add_new_texts(std::size_t queue, const Amounts& target, std::vector<Candidate>& candidates) const {
    const auto add = [&](std::string text) {
      CapacityValue value = parse_max_capacity(text, scheduler_.resources);
      candidates.push_back({std::move(text), std::move(value), /*is_new=*/true});
    };
    const bool is_absolute = encoding_.values[queue].mode == QueueMode::kAbsolute;
    const Amount above = encoding_.maxima[scheduler_.queues[queue].parent][kMemory];
    if (!is_absolute && above > 0) {
      const double steps = std::ceil(
          100 * kMaxSteps * static_cast<double>(target[kMemory]) / static_cast<double>(above) - 1e-6);
      // The target is rounded down, so a guarantee that it equals may be up to one MiB more.
      const double one_more = std::ceil(100 * kMaxSteps / static_cast<double>(above));
      for (const double more : {0.0, 1.0, 2.0, -1.0, -2.0, one_more + 1, -one_more - 1})
        add(decimal_text(std::clamp((steps + more) / kMaxSteps, 1 / kMaxSteps, 100.0), kMaxDecimals));
    }
    const bool is_readable = std::ranges::all_of(scheduler_.resources, [](const ResourceType& type) {
      return type.unit.empty() || type.unit == "Mi";
    });
    if (is_readable && (is_absolute || !state_.is_legacy)) add(absolute_text(target, scheduler_.resources));
  }

  const SubClusterState& state_;
  const Scheduler& scheduler_;
  Encoding& encoding_;
  /// How many resources the scheduler looks at.
  std::size_t checked_;
  Amounts container_;
  /// These two are by position: the new absolute capacities, and what each max must hold.
  std::vector<float> fractions_;
  std::vector<Amounts> least_;
};

}  // namespace

void encode_maxima(const SubClusterState& state, std::span<const std::optional<Amounts>> wanted,
                   Encoding& encoding) {
  assert(wanted.size() == state.scheduler.queues.size());
  if (state.has_allocation_file) return write_max_resources(state, wanted, encoding);
  MaximaEncoder encoder(state, encoding);
  for (std::size_t queue = 1; queue < wanted.size(); ++queue) encoder.encode(queue, wanted[queue]);
}

void keep_maxima(const SubClusterState& state, Encoding& encoding) {
  if (state.max_values == state.promised_max) return;
  std::vector<std::optional<Amounts>> wanted(state.max_values.size());
  for (std::size_t queue = 1; queue < wanted.size(); ++queue) {
    if (state.max_values[queue] != state.promised_max[queue]) wanted[queue] = state.max_in_force[queue];
  }
  encode_maxima(state, wanted, encoding);
}

Amounts promised_absolute_max(const Partition& partition, std::size_t queue) {
  while (queue > 0 && partition.promised_max[queue].mode != QueueMode::kAbsolute)
    queue = partition.scheduler.queues[queue].parent;
  return queue > 0 ? partition.promised_max[queue].amounts : Amounts();
}

}  // namespace fedq::yarn
