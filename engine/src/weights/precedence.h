// What priorities and Fair weights let a queue take ahead of its siblings, in one sub-cluster.
//
// Siblings go by rank: priority, with weight 0 last. One of a lower rank keeps only its floor, the lesser of
// its want and its guarantee. Within a rank, Fair weights give a queue its part among those that want
// something, as Hadoop's instantaneous fair share does, but never their floors.
// Complexity: a sort of the siblings.
#pragma once

#include <cstdint>
#include <span>

namespace fedq::detail {

struct Contender {
  int queue = 0;
  std::int32_t priority = 0;
  double weight = 0;  ///< Its Fair weight, or else its guarantee.
  double want = 0;    ///< Within its max.
  double floor = 0;
  double due = 0;  ///< The result: what it could have if it asked for more.
};

/// Sets every `due`, out of the parent's `whole`. It reorders the siblings.
void divide_by_precedence(std::span<Contender> siblings, double whole, bool has_fair_weights);

}  // namespace fedq::detail
