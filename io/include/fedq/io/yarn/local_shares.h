// One sub-cluster's configured numbers as whole amounts, as a scheduler's file can state them.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "fedq/model/delta.h"

namespace fedq::yarn {

/// Each map names every resource.
struct LocalShare {
  /// Cut to the max, and with siblings scaled to their parent. They add up as their exact values do.
  AmountMap guaranteed;
  /// Never above the parent's.
  AmountMap max;
  AmountMap min;
  std::optional<double> weight;
};

/// By path, of each queue that the sub-cluster has below its root. They are of the baseline.
using LocalShares = std::map<std::string, LocalShare, std::less<>>;
LocalShares local_shares(const Federation& federation, SubClusterId sub_cluster);

}  // namespace fedq::yarn
