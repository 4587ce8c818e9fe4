#include "fedq/io/yarn/partition.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "fedq/json/document.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

namespace fedq::yarn {
namespace {

using Family = std::vector<std::size_t>;

/// The capacity in the tree. It stands in for a queue that the scheduler has created, and where the settings
/// are hidden or were not recorded.
CapacityValue as_reported(const SchedulerQueue& queue) {
  const Configured& configured = queue.configured;
  if (configured.mode == QueueMode::kWeight) return {configured.mode, configured.weight.value_or(0)};
  if (configured.mode == QueueMode::kAbsolute) return {configured.mode, 0, configured.min};
  return {configured.mode, configured.percent};
}

/// What the setting was before fedq changed it, if it has.
std::optional<CapacityValue> recorded_value(const Records& records, const std::string& path,
                                            const std::string& key, const auto& parse) {
  const auto record = records.find(path);
  if (record == records.end() || !record->second.contains(key)) return std::nullopt;
  const std::string& was = record->second.at(key).was;
  CapacityValue value = parse(was);
  if (value.mode != QueueMode::kMixed) return value;
  throw ClusterError(
      fmt::format("the stored baseline of {} is {}, which is no capacity", printable(path), in_quotes(was)));
}

/// Each amount as a part of `whole`, the largest first. Only memory counts under the default calculator.
std::vector<double> shares_of(const Amounts& amounts, const Amounts& whole, const Scheduler& scheduler) {
  std::vector<double> shares(scheduler.weighs_all_resources ? whole.size() : 1);
  for (std::size_t resource = 0; resource < shares.size(); ++resource) {
    if (whole[resource] > 0 && resource < amounts.size())
      shares[resource] = static_cast<double>(amounts[resource]) / static_cast<double>(whole[resource]);
  }
  std::ranges::sort(shares, std::greater());
  return shares;
}

/// Java's cast, which takes any number.
Amount truncated(double value) { return value > 0 ? static_cast<Amount>(std::min(value, 0x1p62)) : 0; }

Amounts sum_of_amounts(const Family& family, const CapacityValues& stated, std::size_t resources) {
  Amounts sum(resources);
  for (std::size_t resource = 0; resource < resources; ++resource) {
    for (const std::size_t queue : family)
      sum[resource] = std::min<Amount>(sum[resource], Amount{1} << 61) + stated[queue].amount(resource);
  }
  return sum;
}

template <typename Real>
Real sum_of_weights(const Family& family, const CapacityValues& stated) {
  Real sum = 0;
  for (const std::size_t queue : family) {
    if (stated[queue].mode == QueueMode::kWeight) sum += static_cast<float>(stated[queue].share);
  }
  return sum;
}

/// Of percentages and weights in legacy queue mode.
std::vector<float> legacy_fractions(const Partition& partition, const CapacityValues& stated) {
  std::vector<float> fractions(stated.size(), 1);
  for (std::size_t parent = 0; parent < stated.size(); ++parent) {
    const auto weights = sum_of_weights<float>(partition.children[parent], stated);
    for (const std::size_t queue : partition.children[parent]) {
      const float whole = stated[queue].mode == QueueMode::kWeight ? weights : 100;
      fractions[queue] = whole > 0 ? static_cast<float>(stated[queue].share) / whole * fractions[parent] : 0;
    }
  }
  return fractions;
}

void divide_in_legacy_mode(const Partition& partition, const CapacityValues& stated,
                           std::vector<Amounts>& guarantees) {
  const Amounts& capacity = partition.scheduler.capacity;
  const std::vector<float> fractions = legacy_fractions(partition, stated);
  for (std::size_t parent = 0; parent < stated.size(); ++parent) {
    if (partition.children[parent].empty()) continue;
    const Amounts claimed = sum_of_amounts(partition.children[parent], stated, capacity.size());
    // One resource that is short has all of them scaled, some of them up.
    const bool is_scaled = partition.is_less(guarantees[parent], claimed);
    for (const std::size_t queue : partition.children[parent]) {
      for (std::size_t resource = 0; resource < capacity.size(); ++resource) {
        Amount& amount = guarantees[queue][resource] = stated[queue].amount(resource);
        if (stated[queue].mode != QueueMode::kAbsolute) {
          amount = truncated(static_cast<double>(capacity[resource]) * fractions[queue]);
        } else if (is_scaled && claimed[resource] > 0) {
          const float ratio =
              static_cast<float>(guarantees[parent][resource]) / static_cast<float>(claimed[resource]);
          amount = truncated(static_cast<float>(amount) * ratio);
        }
      }
    }
  }
}

/// Amounts go first, percentages are of what they leave, and weights share the rest.
void divide_by_precedence(const Partition& partition, const CapacityValues& stated,
                          std::span<const Amounts> maxima, std::size_t parent,
                          std::vector<Amounts>& guarantees) {
  const Family& family = partition.children[parent];
  const Scheduler& scheduler = partition.scheduler;
  const Amounts claimed = sum_of_amounts(family, stated, scheduler.capacity.size());
  const auto weights = sum_of_weights<double>(family, stated);
  for (std::size_t resource = 0; resource < claimed.size(); ++resource) {
    Amount left = guarantees[parent][resource];
    const auto whole = static_cast<double>(left);
    const auto cluster = static_cast<double>(scheduler.capacity[resource]);
    const double ratio =
        left < claimed[resource] ? static_cast<float>(left) / static_cast<float>(claimed[resource]) : 1;
    for (const QueueMode mode :
         {QueueMode::kAbsolute, QueueMode::kMixed, QueueMode::kPercentage, QueueMode::kWeight}) {
      const double rest = left > 0 && cluster > 0 ? whole / cluster * (static_cast<double>(left) / whole) : 0;
      for (const std::size_t queue : family) {
        if (stated[queue].mode != mode) continue;
        const double share = static_cast<float>(stated[queue].share);
        Amount amount = scheduler.queues[queue].guaranteed[resource];
        if (mode == QueueMode::kAbsolute)
          amount = truncated(ratio * static_cast<float>(stated[queue].amount(resource)));
        if (mode == QueueMode::kPercentage) amount = truncated(cluster * (rest * share / 100));
        if (mode == QueueMode::kWeight)
          amount = weights > 0 ? truncated(std::round(cluster * (rest * (share / weights)))) : 0;
        if (resource != kMemory && guarantees[queue][kMemory] == 0) amount = 0;
        left -= guarantees[queue][resource] = std::min({amount, maxima[queue][resource], left});
      }
    }
  }
}

std::vector<Amounts> calculate(const Partition& partition, const CapacityValues& stated,
                               std::span<const Amounts> maxima, bool is_legacy) {
  std::vector<Amounts> guarantees(stated.size(), partition.scheduler.capacity);
  if (is_legacy) divide_in_legacy_mode(partition, stated, guarantees);
  for (std::size_t queue = 0; queue < stated.size(); ++queue) {
    if (!is_legacy && !partition.children[queue].empty())
      divide_by_precedence(partition, stated, maxima, queue, guarantees);
    // A queue without a max may not use the partition.
    if (maxima[queue][kMemory] == 0) std::ranges::fill(guarantees[queue], 0);
  }
  return guarantees;
}

/// A queue heeds only a max of its own mode. Amounts are compared whole, with those that the parent states.
std::vector<Amounts> legacy_maxima(const Partition& partition, const CapacityValues& stated) {
  const Scheduler& scheduler = partition.scheduler;
  std::vector<Amounts> maxima(stated.size(), scheduler.capacity);
  std::vector<Amounts> limits = maxima;
  std::vector<float> fractions(stated.size(), 1);
  for (std::size_t queue = 1; queue < stated.size(); ++queue) {
    const std::size_t parent = scheduler.queues[queue].parent;
    const CapacityValue& max = stated[queue];
    if (partition.values[queue].mode == QueueMode::kAbsolute) {
      limits[queue] = max.mode == QueueMode::kAbsolute ? max.amounts : limits[parent];
      maxima[queue] = partition.is_less(limits[parent], limits[queue]) ? limits[parent] : limits[queue];
      fractions[queue] = static_cast<float>(shares_of(maxima[queue], scheduler.capacity, scheduler).front());
      continue;
    }
    const float part = max.mode == QueueMode::kPercentage ? static_cast<float>(max.share) / 100 : 1;
    fractions[queue] = part * fractions[parent];
    for (Amount& amount : maxima[queue]) amount = truncated(static_cast<double>(amount) * fractions[queue]);
    limits[queue] = maxima[queue];
  }
  return maxima;
}

/// Each resource is rounded down at every level, and a max of 0 is the parent's.
std::vector<Amounts> maxima_by_level(const Partition& partition, const CapacityValues& stated) {
  const Scheduler& scheduler = partition.scheduler;
  std::vector<Amounts> maxima(stated.size(), scheduler.capacity);
  for (std::size_t queue = 1; queue < stated.size(); ++queue) {
    const CapacityValue& max = stated[queue];
    for (std::size_t resource = 0; resource < scheduler.capacity.size(); ++resource) {
      const Amount above = maxima[scheduler.queues[queue].parent][resource];
      const auto cluster = static_cast<double>(scheduler.capacity[resource]);
      Amount amount = max.mode == QueueMode::kAbsolute ? truncated(static_cast<float>(max.amount(resource)))
                                                       : scheduler.queues[queue].max[resource];
      if (max.mode == QueueMode::kPercentage && above > 0) {
        const double part = static_cast<double>(above) / cluster * static_cast<float>(max.share) / 100;
        amount = max.share == 100 ? above : truncated(cluster * part);
      }
      maxima[queue][resource] = amount == 0 ? above : std::min(amount, above);
    }
  }
  return maxima;
}

std::vector<Amounts> calculate_maxima(const Partition& partition, const CapacityValues& stated) {
  std::vector<Amounts> maxima =
      partition.is_legacy ? legacy_maxima(partition, stated) : maxima_by_level(partition, stated);
  for (std::size_t queue = 1; queue < maxima.size(); ++queue) {
    if (!partition.scheduler.queues[queue].configured.may_use_partition) std::ranges::fill(maxima[queue], 0);
  }
  return maxima;
}

/// The scheduler's own numbers stand wherever the calculation shows no change.
std::vector<Amounts> as_changed(std::vector<Amounts> after, std::span<const Amounts> before,
                                std::span<const Amounts> reported) {
  for (std::size_t queue = 0; queue < after.size(); ++queue) {
    if (after[queue] == before[queue]) after[queue] = reported[queue];
  }
  return after;
}

/// Old versions ignore the setting, and yarn-site.xml may hold it. So the reply has the last word.
bool runs_in_legacy_mode(const Partition& partition, const Properties& properties) {
  const auto matches = [&](bool is_legacy) {
    const std::vector<Amounts> calculated =
        calculate(partition, partition.values, partition.max_in_force, is_legacy);
    std::size_t count = 0;
    for (std::size_t queue = 0; queue < calculated.size(); ++queue)
      count += calculated[queue] == partition.in_force[queue] ? 1 : 0;
    return count;
  };
  const bool is_said = !equal_ignoring_case(json::trimmed(setting(properties, "", kLegacyModeKey)), "false");
  return matches(!is_said) > matches(is_said) ? !is_said : is_said;
}

}  // namespace

double sum_of_shares(const Family& family, const CapacityValues& values, QueueMode mode) {
  double sum = 0;
  for (const std::size_t queue : family) sum += values[queue].mode == mode ? values[queue].share : 0;
  return sum;
}

Partition::Partition(Scheduler read, const Properties& properties, const Records& records, std::string name)
    : scheduler(std::move(read)), label(std::move(name)), children(scheduler.queues.size()) {
  const std::string key = capacity_key();
  const std::string key_of_max = max_key();
  const bool is_whole = !setting(properties, "root", "queues").empty();
  const auto parse = [&](std::string_view text) { return parse_capacity(text, scheduler.resources); };
  const auto parse_max = [&](std::string_view text) { return parse_max_capacity(text, scheduler.resources); };
  for (std::size_t position = 0; position < children.size(); ++position) {
    const SchedulerQueue& queue = scheduler.queues[position];
    if (position > 0) children[queue.parent].push_back(position);
    in_force.push_back(queue.guaranteed);
    const std::string text = setting(properties, queue.path, key);
    values.push_back(text.empty() && (queue.dynamic || !is_whole) ? as_reported(queue) : parse(text));
    promised.push_back(recorded_value(records, queue.path, key, parse).value_or(values.back()));

    max_in_force.push_back(queue.max);
    const std::string max = setting(properties, queue.path, key_of_max);
    max_values.push_back(max.empty() ? max_in_tree(scheduler, position) : parse_max(max));
    promised_max.push_back(
        recorded_value(records, queue.path, key_of_max, parse_max).value_or(max_values.back()));
  }
  is_legacy = runs_in_legacy_mode(*this, properties);
  calculated_ = calculate(*this, values, max_in_force, is_legacy);
  calculated_max_ = calculate_maxima(*this, max_values);
  max_baseline = maxima_with(promised_max);
  baseline = guarantees_with(promised, max_baseline);
}

std::vector<Amounts> Partition::maxima_with(const CapacityValues& stated_max) const {
  assert(stated_max.size() == children.size());
  return as_changed(calculate_maxima(*this, stated_max), calculated_max_, max_in_force);
}

std::vector<Amounts> Partition::guarantees_with(const CapacityValues& stated,
                                                std::span<const Amounts> maxima) const {
  assert(stated.size() == children.size() && maxima.size() == children.size());
  return as_changed(calculate(*this, stated, maxima, is_legacy), calculated_, in_force);
}

std::vector<float> Partition::absolute_capacities(const CapacityValues& stated,
                                                  const Amounts& cluster) const {
  assert(stated.size() == children.size());
  std::vector<float> fractions = legacy_fractions(*this, stated);
  const std::vector<Amounts> guarantees = guarantees_with(stated, max_baseline);
  const auto size = [&](std::size_t queue) {
    return shares_of(guarantees[queue], is_legacy ? cluster : scheduler.capacity, scheduler).front();
  };
  for (std::size_t queue = 1; queue < stated.size(); ++queue) {
    if (is_legacy && stated[queue].mode != QueueMode::kAbsolute) continue;
    const std::size_t parent = scheduler.queues[queue].parent;
    fractions[queue] =
        size(parent) > 0 ? static_cast<float>(size(queue) / size(parent)) * fractions[parent] : 0;
  }
  return fractions;
}

bool Partition::is_less(const Amounts& left, const Amounts& right) const {
  return shares_of(left, scheduler.capacity, scheduler) < shares_of(right, scheduler.capacity, scheduler);
}

bool Partition::is_understood() const {
  const Amount rounding = std::ssize(children) + scheduler.capacity[kMemory] / 10'000;
  for (std::size_t queue = 0; queue < children.size(); ++queue) {
    if (!scheduler.queues[queue].dynamic &&
        std::abs(calculated_[queue][kMemory] - in_force[queue][kMemory]) > rounding) {
      return false;
    }
  }
  return true;
}

}  // namespace fedq::yarn
