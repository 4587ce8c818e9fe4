// A source of one sub-cluster's state, or of a whole federation's. Anyone can implement it; fedq's own read a
// ResourceManager and a scenario file.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "fedq/model/delta.h"

namespace fedq {

/// How often a dispatcher has handled one type of event, and how long that took in all.
struct EventCount {
  std::string dispatcher;
  std::string type;
  std::int64_t count = 0;
  double seconds = 0;
};

/// What a sub-cluster says about itself. Every part may be missing.
struct Health {
  /// The mean over the latest application masters that were launched, and that registered.
  std::optional<double> am_launch_delay_ms;
  std::optional<double> am_register_delay_ms;
  /// Events that wait in its dispatchers.
  std::optional<std::int64_t> event_backlog;
  std::vector<EventCount> events;
  std::optional<std::chrono::system_clock::time_point> active_since;
  /// The node labels that have nodes, in order.
  std::optional<std::vector<std::string>> node_labels;
  /// The resources that each partition has, where that is known. The default partition's name is empty.
  std::map<std::string, std::vector<std::string>> partition_resources;
  /// By path, how many more applications a leaf accepts. It has the leaves that are near their limit, and
  /// those that are closed only in that a new application would wait.
  std::map<std::string, std::int64_t> application_room;
  /// The scheduler's settings that choose a submission's queue, by key. Empty if they cannot be read.
  std::optional<std::map<std::string, std::string>> placement_settings;
  /// What its ResourceManager calls itself: the `id` of /ws/v1/cluster/info, which is its start time.
  std::optional<std::int64_t> resource_manager_id;
};

/// What a poll says of one of the partitions beside the top level.
struct PartitionPoll {
  /// It is `whole` if the poll's own is, and if the last poll did not have this partition.
  SubClusterChange change;
  std::vector<std::string> warnings;
};

struct Poll {
  /// Since the last poll that succeeded. The first, and the first after `reset`, is `whole`.
  SubClusterChange change;
  Health health;
  /// The mode that is nearest to how the sub-cluster itself schedules.
  std::optional<Fairness> fairness;
  /// All that is odd about it now, not only what is new.
  std::vector<std::string> warnings;
  /// A feed that knows the whole federation gives it here whenever it is new, in place of all the above. It
  /// must be the only feed.
  std::optional<Federation> federation;
  /// By label, every other partition that the sub-cluster has now, whether or not it has changed.
  std::map<std::string, PartitionPoll> partitions;
};

/// One feed is used by one thread at a time.
class Feed {
 public:
  virtual ~Feed() = default;

  /// Its id. A feed of a whole federation gives a name for messages.
  virtual std::string sub_cluster() const = 0;
  /// Throws if the state cannot be read whole, and then the next poll carries this one's changes too. It
  /// should give up soon after `stop` is requested.
  virtual Poll poll(const std::stop_token& stop) = 0;
  /// Forgets what has been reported.
  virtual void reset() = 0;
};

}  // namespace fedq
