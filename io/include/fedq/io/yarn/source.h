// Where one sub-cluster's replies come from: its active ResourceManager, or files.
#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>

#include "fedq/model/error.h"

namespace fedq::yarn {

/// The server refuses the request itself, so asking again will not help.
class TurnedAway : public ClusterError {
 public:
  using ClusterError::ClusterError;
};

/// The ResourceManager does not let this caller read a page.
class AccessDenied : public TurnedAway {
 public:
  using TurnedAway::TurnedAway;
};

/// It knows the caller, or needs no name, and still does not let it read the page: HTTP 403.
class Forbidden : public AccessDenied {
 public:
  using AccessDenied::AccessDenied;
};

/// The ResourceManager says that its scheduler has no mutable configuration store.
class Immutable : public TurnedAway {
 public:
  using TurnedAway::TurnedAway;
};

/// What a reply holds, whichever query fetched it. Saved replies are told apart by this.
enum class Topic : std::uint8_t {
  kClusterInfo,           ///< /ws/v1/cluster/info
  kScheduler,             ///< /ws/v1/cluster/scheduler
  kClusterMetrics,        ///< /ws/v1/cluster/metrics
  kQueueBeans,            ///< /jmx: QueueMetrics. Saved replies have the next topic's beans here too.
  kLabelBeans,            ///< /jmx: PartitionQueueMetrics
  kHealthBeans,           ///< /jmx: ClusterMetrics
  kEventBeans,            ///< /jmx: GenericEventTypeMetrics
  kConfiguration,         ///< The scheduler's configuration
  kConfigurationVersion,  ///< /ws/v1/cluster/scheduler-conf/version
  kSettings,              ///< /conf, and the options of the JVM
  kRpcBeans,              ///< /jmx: RpcDetailedActivity
  kEndedApplications,     ///< /ws/v1/cluster/apps
  kNodes,                 ///< /ws/v1/cluster/nodes
  kNodeLabels,            ///< /ws/v1/cluster/get-node-labels
  kAllSettings,           ///< The whole of /conf, for the Fair Scheduler's preemption
};

struct Reply {
  std::string body;
  /// The URL or the file, for messages. It holds no secret.
  std::string origin;
};

/// Used by one thread at a time.
class Source {
 public:
  virtual ~Source() = default;

  /// Starts a poll, and returns the /ws/v1/cluster/info of the ResourceManager that will answer it: one whose
  /// `haState` is ACTIVE. Its body is empty for saved replies that lack it. Throws a `ClusterError`.
  virtual Reply begin_poll(const std::stop_token& stop) = 0;
  /// Whether `get` could succeed. A live ResourceManager has every topic; saved replies may lack some.
  virtual bool has(Topic topic) const = 0;
  /// `target` is a path with its query, already percent-encoded. Throws a `ClusterError`.
  virtual Reply get(Topic topic, std::string_view target, const std::stop_token& stop) = 0;
};

}  // namespace fedq::yarn
