// What follows from a non-exclusive label, whose idle nodes take unlabelled containers of any queue.
//
// Such containers ignore their queue's max, and so does the scheduler's preemption policy. No reply tells
// them from labelled ones, except that a queue which may not use the label can hold no others.
#pragma once

#include <cstddef>
#include <map>
#include <span>

#include "fedq/io/yarn/scheduler.h"
#include "fedq/model/settings.h"

#include "yarn/feed/leaf_load.h"

namespace fedq::yarn {

struct Lending {
  bool is_shareable = false;
  /// By position, the max of each queue that holds more than its own: it is raised to what the queue holds.
  std::map<std::size_t, Amounts> raised_maxima;
};

/// A label whose exclusivity is unknown is shareable once a queue that may not use it has held something
/// there. `was_shareable` remembers that.
Lending find_lending(const Scheduler& scheduler, const LeafLoad& load, bool was_shareable);

/// Sets `unlabelled` in a shareable partition, and `default_label` in the default one. `cells` is by
/// position.
void note_labels(const Scheduler& scheduler, const Lending& lending, std::span<CellSettings> cells);

}  // namespace fedq::yarn
