#pragma once

#include "fedq/model/solution.h"

namespace fedq {

/// How much of the leaves' guarantees of one resource an allocation delivers. A guarantee counts only as far
/// as its leaf wants it.
struct Honoured {
  Amount delivered = 0;  ///< The sum over leaves of min(guarantee, ideal).
  Amount due = 0;        ///< The sum over leaves of min(guarantee, want).
};

/// For the leaves at or below `queue`.
Honoured honoured(const Solution& solution, ResourceId resource, QueueId queue = kRoot);

}  // namespace fedq
