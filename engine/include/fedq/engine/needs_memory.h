// Remembers which custom resources each leaf's work has needed, so that an idle queue keeps its needs.
//
// For each leaf it sums `container_mix` over time by the trapezoid rule, and a resource is a need while its
// holders make up `kLeastPartForNeed` of the sum. The sum decays only while the leaf has work: with a
// half-life of 12 hours at its usual number of containers, and longer by the square root of the ratio at a
// smaller number. So a lone master, or one job at night, displaces little, and an idle spell nothing.
#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "fedq/model/federation.h"
#include "fedq/model/needs_history.h"

namespace fedq {

/// Safe to share between threads.
class NeedsMemory {
 public:
  /// Resource names, by the path of each leaf that has any.
  using Needs = std::map<std::string, std::vector<std::string>>;

  /// Of the leaves that the federation no longer has, it keeps this many: those with needs first, and then
  /// the latest.
  static constexpr std::size_t kMostDeparted = 5'000;

  explicit NeedsMemory(NeedsHistory history = {});

  /// The federation is not `complete` while a sub-cluster is missing. A leaf that needs what the others lack
  /// then forgets nothing, since its real work is out of sight.
  void observe(const Federation& federation, bool complete, std::chrono::system_clock::time_point now);

  Needs needs() const;
  NeedsHistory history() const;

 private:
  mutable std::mutex mutex_;
  NeedsHistory history_;
};

}  // namespace fedq
