// Unlabelled work on a shareable label's nodes has no guarantee, and gives way to all labelled work.
//
// So the labelled work is solved first, as if it were alone. What that leaves of each capacity and max is
// then divided among the running unlabelled work by a second solve, in the same mode and without guarantees.
#pragma once

#include <vector>

#include "fedq/engine/solve.h"
#include "fedq/model/matrices.h"

namespace fedq::detail {

/// The limits on all work together: an `unlabelled` cell has its parent's max, where labelled work has 0.
struct SharedMaxima {
  AmountMatrix local;
  std::vector<Amount> global;
};

SharedMaxima shared_maxima(const Federation& federation, ResourceId resource);

/// `labelled` is the solution of `without_unlabelled_work(federation)`.
Solution add_unlabelled_work(const Federation& federation, const Solution& labelled,
                             const SolveOptions& options);

/// The part of the queue's ideal that is unlabelled work.
Amount unlabelled_ideal(const Solution& solution, QueueId queue, ResourceId resource);

}  // namespace fedq::detail
