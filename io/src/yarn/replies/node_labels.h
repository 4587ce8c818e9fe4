// Node labels: what /ws/v1/cluster/get-node-labels says of them, and what the queue tree says of a queue's.
#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/yarn/source.h"

#include "yarn/replies/scheduler_reply.h"

namespace fedq::yarn {

struct NodeLabel {
  std::optional<bool> is_exclusive;
  /// Of its nodes, in the tree's resources. Older versions do not state it.
  std::optional<Amounts> size;
};

/// By name.
using NodeLabels = std::map<std::string, NodeLabel, std::less<>>;

/// Empty for saved replies that lack it. So it is, with a warning, if the server turns the request away.
NodeLabels read_node_labels(Source& source, const SchedulerReply& tree, std::vector<std::string>& warnings,
                            const std::stop_token& stop);

/// For `SchedulerQueue::default_label`.
std::string_view default_label_of(const QueueFields& fields);

}  // namespace fedq::yarn
