// A Fair Scheduler's allocation file. docs/fair-scheduler.md says how it is read.
#pragma once

#include "fedq/io/queues.h"

#include "queues/xml.h"

namespace fedq::queues {

/// It keeps no reference to the document. Its cells state no `guaranteed`: `with_steady_shares` does that.
QueueFile fair_scheduler_file(const XmlDocument& document);

}  // namespace fedq::queues
