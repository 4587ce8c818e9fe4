// One partition's `capacity` and `maximum-capacity` settings, and the guarantees and maxima that the Capacity
// Scheduler makes of them.
//
// The arithmetic is the scheduler's own, down to its 32-bit floats, so that a baseline is to the unit what
// the scheduler reported while it was in force. Legacy queue mode multiplies fractions down the tree and
// rounds once (`AbstractCSQueue.updateEffectiveResources`). The other mode rounds at every level
// (`ResourceCalculationDriver`). Both scale absolute amounts to what their parent has.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/yarn/records.h"
#include "fedq/io/yarn/scheduler.h"

namespace fedq::yarn {

/// A value of a queue's `capacity` or `maximum-capacity` setting.
struct CapacityValue {
  QueueMode mode = QueueMode::kPercentage;
  /// The percentage or the weight.
  double share = 0;
  /// In absolute mode.
  Amounts amounts;

  bool operator==(const CapacityValue&) const = default;
  bool is_zero() const { return mode != QueueMode::kMixed && share == 0 && amount(kMemory) == 0; }
  Amount amount(std::size_t resource) const { return resource < amounts.size() ? amounts[resource] : 0; }
};

/// An empty text is 0%. The mode is `kMixed` if the text is no percentage, weight or vector of amounts.
CapacityValue parse_capacity(std::string_view text, std::span<const ResourceType> resources);
/// The same for `maximum-capacity`, which is 100% if it is empty, -1 or a vector without memory.
CapacityValue parse_max_capacity(std::string_view text, std::span<const ResourceType> resources);
/// The `maximum-capacity` that the tree shows for the queue at this position: amounts, or a percentage.
CapacityValue max_in_tree(const Scheduler& scheduler, std::size_t position);
/// Such as `[memory=4096,vcores=4,scratch=800Mi]`.
std::string absolute_text(const Amounts& amounts, std::span<const ResourceType> resources);
/// A percentage, weight or limit as a setting holds it, without trailing zeros.
std::string decimal_text(double value, int decimals);

/// By position in the scheduler.
using CapacityValues = std::vector<CapacityValue>;

/// The sum of the percentages, or of the weights, of those siblings that have this mode.
double sum_of_shares(const std::vector<std::size_t>& family, const CapacityValues& values, QueueMode mode);

/// Vectors are by position in the scheduler, and amounts are in its units.
struct Partition {
  /// Throws a `ClusterError` if a record holds no capacity.
  Partition(Scheduler read, const Properties& properties, const Records& records, std::string name);

  Scheduler scheduler;
  std::string label;
  std::vector<std::vector<std::size_t>> children;
  /// As configured now, and as they would be without fedq.
  CapacityValues values;
  CapacityValues promised;
  bool is_legacy = true;
  /// The guarantees of `values` and of `promised`.
  std::vector<Amounts> in_force;
  std::vector<Amounts> baseline;
  /// The same four for `maximum-capacity`.
  CapacityValues max_values;
  CapacityValues promised_max;
  std::vector<Amounts> max_in_force;
  std::vector<Amounts> max_baseline;

  const std::string& path(std::size_t queue) const { return scheduler.queues[queue].path; }
  std::string capacity_key() const { return partition_key(label, "capacity"); }
  std::string max_key() const { return partition_key(label, "maximum-capacity"); }

  /// What the scheduler would report. Its own numbers stand wherever these values make no difference.
  std::vector<Amounts> maxima_with(const CapacityValues& stated_max) const;
  /// The same for guarantees. Outside legacy queue mode they are cut to the maxima.
  std::vector<Amounts> guarantees_with(const CapacityValues& stated, std::span<const Amounts> maxima) const;
  std::vector<Amounts> guarantees_with(const CapacityValues& stated) const {
    return guarantees_with(stated, max_in_force);
  }
  /// YARN's absolute capacities, from 0 to 1. `cluster` is the size of all partitions together.
  std::vector<float> absolute_capacities(const CapacityValues& stated, const Amounts& cluster) const;
  /// The scheduler's comparison: by dominant shares, or by memory alone.
  bool is_less(const Amounts& left, const Amounts& right) const;
  /// Whether the memory that the scheduler reports follows from `values`, but for rounding.
  bool is_understood() const;

 private:
  std::vector<Amounts> calculated_;
  std::vector<Amounts> calculated_max_;
};

}  // namespace fedq::yarn
