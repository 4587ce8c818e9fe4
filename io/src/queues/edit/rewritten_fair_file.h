#pragma once

#include "fedq/io/queues.h"

namespace fedq::queues {

/// An allocation file that `apply` has rewritten, from its two readings. It has the queues of the baseline,
/// with `applied` and `applied_max` wherever those in force differ.
QueueFile rewritten_fair_file(QueueFile baseline, QueueFile in_force);

}  // namespace fedq::queues
