#pragma once

#include <string>

#include "fedq/model/delta.h"

namespace fedq {

/// Work of one leaf that a what-if has left with nowhere to run. It goes by names, since the queue and the
/// sub-cluster may both be gone.
struct UnroutableWork {
  std::string queue;
  /// Where it ran or waited.
  std::string sub_cluster;
  AmountMap want;
  /// The leaf's global guarantee before the what-if.
  AmountMap guaranteed;
  /// Such as "no other sub-cluster is allowed".
  std::string reason;

  bool operator==(const UnroutableWork&) const = default;
};

}  // namespace fedq
