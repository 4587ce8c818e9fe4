// What each cell states as its guarantee and max.
//
// A quota is in the form in which it is configured, so that it follows a what-if as the scheduler would: a
// percentage wherever it grows with its parent, and an amount where the operator wrote one. Each form is
// resolved as the engine will resolve it, and held against the amount that the scheduler reports. Where they
// differ by more than rounding, a percentage or an amount that does give it takes the form's place.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fedq/model/quota.h"

#include "yarn/feed/lending.h"
#include "yarn/feed/tree.h"

namespace fedq::yarn {

/// A row for each queue, by position, and a column for each resource.
template <typename Entry>
class QueueTable {
 public:
  explicit QueueTable(const Scheduler& scheduler)
      : width_(scheduler.resources.size()), entries_(scheduler.queues.size() * width_) {}

  std::span<Entry> operator[](std::size_t queue) {
    return std::span(entries_).subspan(queue * width_, width_);
  }
  std::span<const Entry> operator[](std::size_t queue) const {
    return std::span(entries_).subspan(queue * width_, width_);
  }

 private:
  std::size_t width_;
  std::vector<Entry> entries_;
};

/// Amounts are in the scheduler's units. The root states nothing.
struct StatedQuotas {
  /// `as_amounts` leaves out the forms: each guarantee and max is the amount that the scheduler makes of it.
  StatedQuotas(const Tree& tree, const Lending& lending, bool as_amounts);

  QueueTable<Quota> guaranteed;
  QueueTable<Quota> max;
  /// These three hold only amounts.
  QueueTable<Quota> min;
  QueueTable<Quota> applied;
  QueueTable<Quota> applied_max;
  bool amounts_first = false;
};

}  // namespace fedq::yarn
