// The size of a partition that no saved reply states. In this order, it follows from:
//
// 1. the root's bean there: available + allocated + reserved, where the root has all of the partition;
// 2. what is used there, and the percentage of the partition that this is;
// 3. what the other partitions leave of the whole cluster.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "yarn/replies/scheduler_reply.h"

namespace fedq::yarn {

struct PartitionSize {
  Amounts amounts;
  bool is_estimate = false;
};

/// One entry for each of the tree's resources.
using KnownAmounts = std::vector<std::optional<Amount>>;
/// By label, every partition that is known to exist.
using KnownSizes = std::map<std::string, KnownAmounts>;

/// Fills the gaps that the root's beans can.
void add_sizes_in_beans(const Reply& beans, const SchedulerReply& tree, KnownSizes& known);

/// Empty if the size cannot be known.
std::optional<PartitionSize> infer_size(const SchedulerReply& tree, KnownSizes known,
                                        const std::optional<Amounts>& cluster, const std::string& label);

}  // namespace fedq::yarn
