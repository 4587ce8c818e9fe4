#pragma once

#include <iosfwd>

#include "fedq/documents/status.h"

namespace fedq::documents {

/// Writes the metrics fedq_queue_short and fedq_partition_queue_short.
void write_shortfalls(const FederationStatus& status, std::ostream& out);

}  // namespace fedq::documents
