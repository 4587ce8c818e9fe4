// One partition's queue tree, with what its queues were promised.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "fedq/io/yarn/partition.h"
#include "fedq/io/yarn/scheduler.h"

#include "yarn/replies/units.h"

namespace fedq::yarn {

/// What a scheduler would be without fedq. Everything is by position.
struct Baseline {
  /// Both are empty if nothing has been rebalanced.
  std::vector<Amounts> guarantees;
  std::vector<Amounts> maxima;
  /// The settings that fedq has replaced.
  std::map<std::size_t, CapacityValue> capacities;
  std::map<std::size_t, CapacityValue> max_capacities;
};

/// A scheduler, and the way from each of its units to the federation's.
struct Tree {
  Scheduler scheduler;
  std::vector<Conversion> conversions;
  Baseline baseline;

  const Amounts& promised(std::size_t queue) const {
    return baseline.guarantees.empty() ? scheduler.queues[queue].guaranteed : baseline.guarantees[queue];
  }
  const Amounts& promised_max(std::size_t queue) const {
    return baseline.maxima.empty() ? scheduler.queues[queue].max : baseline.maxima[queue];
  }
};

/// Throws a `ClusterError` if a record holds no capacity.
Baseline find_baseline(const Scheduler& scheduler, const Properties& properties, const Records& records);

/// The default calculator looks at memory alone, so a queue runs though its absolute max names no vcores.
void lift_maxima_without_vcores(Tree& tree);

}  // namespace fedq::yarn
