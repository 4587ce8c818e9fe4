// The guarantees and maxima that the scheduler works out on one label.
//
// Each is given twice: as the size that the scheduler would report, and as the quota that makes fedq arrive
// at that size. The quota has the form in which it was written wherever that comes to the same.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fedq/model/delta.h"

#include "queues/capacity/configured_tree.h"

namespace fedq::queues::capacity_scheduler {

struct Share {
  QuotaMap guaranteed_quota;
  QuotaMap max_quota;
  Sizes guaranteed;
  Sizes max;
  /// It can run nothing on this label.
  bool is_barred = false;
};

/// One label's division, from the root down.
struct Division {
  const ConfiguredTree& tree;
  std::string_view label;
  const Calculator& calculator;
  /// By position in the tree.
  std::vector<Share> shares;

  /// Whether it has a key for the label, may use it, and is not below a queue that is barred.
  bool admits(const Queue& queue) const;
  /// Takes all from a queue.
  void bar(std::size_t queue);
  /// States its max, and works out the sizes.
  void state_max(std::size_t queue, QuotaMap quota);
};

Quota percentage_quota(double percent);
/// The same quotas, with one entry if all are the same percentage.
QuotaMap shortened(QuotaMap quotas);

/// `AbstractCSQueue.updateEffectiveResources`.
void divide_in_legacy_mode(Division& division);
/// `ResourceCalculationDriver`: amounts go first, percentages are of what they leave, and weights share the
/// rest.
void divide_by_precedence(Division& division);

/// By position in the tree.
std::vector<Share> divide(const ConfiguredTree& tree, std::string_view label, const Calculator& calculator);

}  // namespace fedq::queues::capacity_scheduler
