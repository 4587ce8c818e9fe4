#include "yarn/feed/guarantee_forms.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fedq::yarn {
namespace {

/// What 32-bit floats can add to a guarantee, as a part of it and of the capacity.
constexpr double kNoiseOfGuarantee = 1e-5;
constexpr double kNoiseOfCapacity = 1e-7;
/// Percentages that exceed 100 by less than this were meant to add up to it.
constexpr double kNoiseOfPercent = 1e-3;

/// The promised `capacity` of a Capacity Scheduler queue.
VectorEntry configured_entry(const Tree& tree, std::size_t position, std::size_t resource) {
  if (const auto found = tree.baseline.capacities.find(position); found != tree.baseline.capacities.end()) {
    const CapacityValue& value = found->second;
    return {value.mode,
            value.mode == QueueMode::kAbsolute ? static_cast<double>(value.amount(resource)) : value.share};
  }
  const Configured& configured = tree.scheduler.queues[position].configured;
  if (!configured.entries.empty()) return configured.entries[resource];
  if (configured.mode == QueueMode::kWeight) return {configured.mode, configured.weight.value_or(0)};
  if (configured.mode == QueueMode::kAbsolute)
    return {configured.mode, static_cast<double>(configured.min[resource])};
  return {QueueMode::kPercentage, configured.percent};
}

/// One sibling, in one resource.
struct Claim {
  std::size_t queue = 0;
  VectorEntry asked;
  double max = 0;
  /// What the scheduler reports, as far as the max and the parent have room for it.
  double reported = 0;
  /// What the engine will make of `asked`.
  double resolved = 0;
  /// It has none of any resource, whatever it asks for. Its weight still counts.
  bool is_denied = false;

  bool is(QueueMode mode) const { return asked.mode == mode; }
};

class GuaranteeForms {
 public:
  GuaranteeForms(const Tree& tree, const QueueTable<Amount>& maxima, StatedQuotas& quotas)
      : tree_(tree),
        scheduler_(tree.scheduler),
        maxima_(maxima),
        quotas_(quotas),
        children_(scheduler_.queues.size()),
        resolved_(scheduler_),
        memory_percent_(scheduler_.queues.size()) {
    for (std::size_t queue = 1; queue < children_.size(); ++queue)
      children_[scheduler_.queues[queue].parent].push_back(queue);
    std::ranges::transform(scheduler_.capacity, resolved_[0].begin(),
                           [](Amount amount) { return static_cast<double>(amount); });
  }

  void state() {
    quotas_.amounts_first =
        scheduler_.kind == SchedulerKind::kCapacity &&
        std::ranges::any_of(children_, [&](const auto& family) { return mixes_amounts_and_shares(family); });
    for (std::size_t parent = 0; parent < children_.size(); ++parent) {
      if (children_[parent].empty()) continue;
      for (std::size_t resource = 0; resource < scheduler_.resources.size(); ++resource)
        state_family(parent, resource);
    }
  }

 private:
  bool mixes_amounts_and_shares(const std::vector<std::size_t>& family) const {
    for (std::size_t resource = 0; resource < scheduler_.resources.size(); ++resource) {
      bool has_amount = false;
      bool has_share = false;
      for (const std::size_t queue : family) {
        const VectorEntry entry = configured_entry(tree_, queue, resource);
        (entry.mode == QueueMode::kAbsolute ? has_amount : has_share) |= entry.value > 0;
      }
      if (has_amount && has_share) return true;
    }
    return false;
  }

  void state_family(std::size_t parent, std::size_t resource) {
    whole_ = resolved_[parent][resource];
    parents_error_ = std::abs(whole_ - static_cast<double>(tree_.promised(parent)[resource]));
    noise_ = kNoiseOfCapacity * resolved_[0][resource];
    follows_memory_ = scheduler_.kind == SchedulerKind::kFair && follows_memory(parent, resource);
    claims_.clear();
    for (const std::size_t queue : children_[parent]) claims_.push_back(claim_of(queue, resource));
    fit_into_parent(&Claim::reported);
    turn_weights_into_percentages();
    resolve();
    if (!std::ranges::all_of(claims_, [&](const Claim& claim) { return agrees(claim, claim.resolved); })) {
      restate_what_differs(resource);
      resolve();
    }
    for (const Claim& claim : claims_) keep(claim, resource);
  }

  Claim claim_of(std::size_t queue, std::size_t resource) const {
    const Amount max = maxima_[queue][resource];
    const bool is_fair = scheduler_.kind == SchedulerKind::kFair;
    return {.queue = queue,
            .asked = is_fair ? fair_entry(queue, resource) : configured_entry(tree_, queue, resource),
            .max = static_cast<double>(max),
            .reported = static_cast<double>(std::min(tree_.promised(queue)[resource], max)),
            .is_denied = !is_fair && is_denied(queue)};
  }

  /// An auto-created queue gets no capacity while its parent has none left, or while it has no application.
  bool is_denied(std::size_t position) const {
    const SchedulerQueue& queue = scheduler_.queues[position];
    return quotas_.max[position][kMemory] == Quota::of(Percentage()) ||
           (queue.dynamic && tree_.promised(position)[kMemory] == 0 &&
            tree_.promised(queue.parent)[kMemory] > 0);
  }

  /// Only the Fair Scheduler's policy `drf` divides more than memory, and in Hadoop 2 no custom resource.
  bool follows_memory(std::size_t parent, std::size_t resource) const {
    if (resource == kMemory) return false;
    const auto has_share = [&](std::size_t queue) {
      return scheduler_.queues[queue].sharing.steady_share[resource] > 0;
    };
    return !scheduler_.queues[parent].sharing.divides_all_resources ||
           (resource >= kFirstCustom && std::ranges::none_of(children_[parent], has_share));
  }

  VectorEntry fair_entry(std::size_t position, std::size_t resource) const {
    const SchedulerQueue& queue = scheduler_.queues[position];
    const Amount share = tree_.promised(position)[resource];
    const VectorEntry held{QueueMode::kAbsolute, static_cast<double>(share)};
    const bool is_at_max =
        quotas_.max[position][resource].is_amount() && share >= tree_.promised_max(position)[resource];
    if (is_at_max) return held;
    if (follows_memory_) return {QueueMode::kPercentage, memory_percent_[position]};
    if (share > 0 && share <= queue.configured.min[resource]) return held;
    return {QueueMode::kWeight, queue.sharing.weight.value_or(1)};
  }

  double sum_asked(QueueMode mode) const {
    double sum = 0;
    for (const Claim& claim : claims_) {
      if (claim.is(mode))
        sum += mode == QueueMode::kAbsolute ? std::min(claim.asked.value, claim.max) : claim.asked.value;
    }
    return sum;
  }

  double left_by_amounts() const { return std::max(whole_ - sum_asked(QueueMode::kAbsolute), 0.0); }
  /// What percentages are of.
  double divided() const { return quotas_.amounts_first ? left_by_amounts() : whole_; }

  void turn_weights_into_percentages() {
    const double percentages = sum_asked(QueueMode::kPercentage);
    const double weights = sum_asked(QueueMode::kWeight);
    const double open = quotas_.amounts_first || whole_ == 0 ? 100 : left_by_amounts() / whole_ * 100;
    const double rest = std::max(open - percentages, 0.0);
    has_rest_ = weights > 0 && (percentages > 0 || open < 100);
    double excess = percentages - 100 > 1e-12 && percentages - 100 < kNoiseOfPercent ? percentages - 100 : 0;
    for (Claim& claim : claims_) {
      double& value = claim.asked.value;
      if (claim.is(QueueMode::kPercentage) && value > excess) value -= std::exchange(excess, 0);
      if (claim.is(QueueMode::kWeight))
        claim.asked = {QueueMode::kPercentage, weights > 0 ? rest * value / weights : 0};
      if (claim.is(QueueMode::kPercentage)) value = std::min(value, 100.0);
      if (claim.is_denied) value = 0;
    }
  }

  static double amount_asked(const Claim& claim, double divided) {
    const double value = claim.asked.value;
    return std::min(claim.is(QueueMode::kAbsolute) ? value : value / 100 * divided, claim.max);
  }

  void resolve() {
    const double base = divided();
    for (Claim& claim : claims_) claim.resolved = amount_asked(claim, base);
    fit_into_parent(&Claim::resolved);
  }

  void fit_into_parent(double Claim::*amount) {
    double sum = 0;
    for (const Claim& claim : claims_) sum += claim.*amount;
    if (sum <= whole_) return;
    for (Claim& claim : claims_) claim.*amount *= whole_ / sum;
  }

  /// The scheduler rounds a queue's own amount, and its parent's. Weights also get what rounding has taken
  /// from their siblings. An amount that is not scaled is not rounded.
  bool agrees(const Claim& claim, double amount) const {
    const bool is_exact =
        claim.is(QueueMode::kAbsolute) && amount == claim.asked.value && parents_error_ == 0;
    const double passed_on = parents_error_ + (has_rest_ ? static_cast<double>(claims_.size()) : 0);
    const double rounding = is_exact ? 0 : 1 + passed_on;
    return std::abs(amount - claim.reported) <= rounding + kNoiseOfGuarantee * amount + noise_;
  }

  /// Whether it has exactly the amount that it asks for, though its siblings may not fit beside it.
  bool is_granted(const Claim& claim, std::size_t resource) const {
    return claim.is(QueueMode::kAbsolute) &&
           claim.asked.value == static_cast<double>(tree_.promised(claim.queue)[resource]);
  }

  /// Amounts go first, since percentages may be of what they leave.
  void restate_what_differs(std::size_t resource) {
    std::vector<Claim*> restated;
    double left = whole_;
    double reported = 0;
    for (const QueueMode mode : {QueueMode::kAbsolute, QueueMode::kPercentage}) {
      const double base = divided();
      for (Claim& claim : claims_) {
        if (!claim.is(mode)) continue;
        if (const double amount = amount_asked(claim, base);
            agrees(claim, amount) || is_granted(claim, resource)) {
          left -= amount;
          continue;
        }
        // A weight counts for nothing in either pass.
        claim.asked.mode = QueueMode::kWeight;
        restated.push_back(&claim);
        reported += claim.reported;
      }
    }
    const double base = divided();
    const double factor = base > 0 && reported > 0 ? std::clamp(left / reported, 0.0, 1.0) * 100 / base : 0;
    for (Claim* const claim : restated) claim->asked = {QueueMode::kPercentage, claim->reported * factor};
  }

  void keep(const Claim& claim, std::size_t resource) {
    const bool is_amount = claim.is(QueueMode::kAbsolute);
    const double value = claim.asked.value;
    quotas_.guaranteed[claim.queue][resource] =
        is_amount ? Quota::of(static_cast<Amount>(std::min(value, 0x1p62))) : Quota::of(to_percentage(value));
    resolved_[claim.queue][resource] = claim.resolved;
    if (resource != kMemory) return;
    const double part = whole_ > 0 ? claim.resolved / whole_ : 0;
    memory_percent_[claim.queue] = is_amount ? part * 100 : value;
  }

  const Tree& tree_;
  const Scheduler& scheduler_;
  const QueueTable<Amount>& maxima_;
  StatedQuotas& quotas_;
  std::vector<std::vector<std::size_t>> children_;
  QueueTable<double> resolved_;
  /// By position: its part of its parent's memory, which other resources may follow.
  std::vector<double> memory_percent_;

  /// The rest is of the present family and resource.
  std::vector<Claim> claims_;
  /// The parent's guarantee, and how far that is from the reported one.
  double whole_ = 0;
  double parents_error_ = 0;
  double noise_ = 0;
  /// Whether weights share what other siblings leave.
  bool has_rest_ = false;
  bool follows_memory_ = false;
};

}  // namespace

void state_guarantee_forms(const Tree& tree, const QueueTable<Amount>& maxima, StatedQuotas& quotas) {
  GuaranteeForms(tree, maxima, quotas).state();
}

}  // namespace fedq::yarn
