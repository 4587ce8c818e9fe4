// The size of a partition under Hadoop 2's Capacity Scheduler, whose tree has only percentages.
//
// The totals of /ws/v1/cluster/metrics are available + allocated, and what is available of every resource
// drops to 0 once memory is full. So they count only while something is available. Otherwise the size is that
// of the whole cluster if no node has a label, or else the sum over /ws/v1/cluster/nodes, which is a large
// reply.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/yarn/source.h"

#include "yarn/replies/scheduler_reply.h"

namespace fedq::yarn {

/// Adds a warning if saved replies allow only an estimate. Throws an `InputError` if they do not allow that.
Amounts read_partition_size(Source& source, const SchedulerReply& tree, std::string_view partition,
                            std::vector<std::string>& warnings, const std::stop_token& stop);

}  // namespace fedq::yarn
