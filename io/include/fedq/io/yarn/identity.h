// What tells one ResourceManager from another, and which of them the Router knows by which name.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "fedq/io/yarn/source.h"

namespace fedq::yarn {

/// None of a sub-cluster's ResourceManagers is active, and one of them says that it is a standby.
class OnlyStandby : public ClusterError {
 public:
  using ClusterError::ClusterError;
};

/// The `id` in a reply of /ws/v1/cluster/info: the millisecond at which that ResourceManager became active.
/// Empty if the reply has none, or one that is no such time, as in replies that were made anonymous.
std::optional<std::int64_t> parse_rm_id(const Reply& info);

/// What stays the same through restarts and failovers. Each is empty if it is not set, or /conf is closed.
struct RmNames {
  /// `yarn.resourcemanager.cluster-id`, which is the Router's name for it. Clusters outside a federation
  /// often share one.
  std::string cluster_id;
  /// The addresses of all ResourceManagers that it takes turns with, its own among them.
  std::string ha_group;
};

/// Throws a `ClusterError` if /conf fails.
RmNames read_names(Source& source, const std::stop_token& stop);

/// For two sources with the same `id`: whether they are one ResourceManager, or two that started in the same
/// millisecond. The first of these that both show decides: the process, the nodes, and else the host with the
/// queue tree. Both must have begun a poll. Throws a `ClusterError` if a tree is needed and cannot be read.
bool is_same_rm(Source& left, Source& right, const std::stop_token& stop);

/// By sub-cluster, the id of the ResourceManager that the Router has reached. It is empty if that one was not
/// active, since the Router keeps an address for minutes after a failover.
using RouterRoster = std::map<std::string, std::optional<std::int64_t>>;

/// From the Router's /ws/v1/cluster/info. Throws a `ClusterError` if that is no federating Router's.
RouterRoster parse_router_roster(const Reply& info);

}  // namespace fedq::yarn
