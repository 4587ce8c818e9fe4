#pragma once

#include <string>

#include "fedq/model/error.h"
#include "fedq/model/partitions.h"

namespace fedq::detail {

/// Runs `work` on one of the partitions beside the top level, and names that in any refusal.
template <typename Work>
auto in_partition(const Federation& partition, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError("in " + describe_partition(partition.partition()) + ": " + error.what());
  }
}

/// Solves the top level and then each other partition, with `solve_one`.
template <typename SolveOne>
Solution solve_partitions(const Federation& federation, const SolveOne& solve_one) {
  Solution top = solve_one(federation);
  if (federation.partitions().empty()) return top;
  Solution::Parts parts = top.parts();
  for (const Federation& other : federation.partitions())
    parts.partitions.push_back(in_partition(other, [&] { return solve_one(other); }));
  return Solution(std::move(parts));
}

}  // namespace fedq::detail
