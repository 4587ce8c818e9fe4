// The settings by which a ResourceManager chooses a submission's queue.
//
// Only the Capacity Scheduler with a mutable store shows them: in scheduler-conf, laid over /conf. No page
// has the contents of capacity-scheduler.xml, or the placement policy of a Fair Scheduler's allocation file.
#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "fedq/io/yarn/configuration.h"
#include "fedq/io/yarn/scheduler.h"
#include "fedq/io/yarn/status.h"
#include "fedq/model/feed.h"

namespace fedq::yarn {

class PlacementWatch {
 public:
  /// Call it with each new tree. It reads /conf once in an epoch, and only if there is a store to go with it.
  void read(Source& source, const RmEpoch& epoch, SchedulerKind kind, const StoredConfiguration& stored,
            const std::stop_token& stop);

  /// Adds the settings to the poll's health, and `placement_rules` to its change if that is news.
  void report(Poll& poll);

 private:
  void read_site(Source& source, const std::stop_token& stop);

  RmEpoch epoch_;
  /// What /conf says of placement.
  std::optional<Properties> site_;
  bool is_site_closed_ = false;
  std::optional<std::map<std::string, std::string>> settings_;
  bool may_move_ = true;
  bool reported_ = false;
};

/// Whether these settings have a rule that may choose the queue of a submission that names none.
bool has_placement_rules(const Properties& settings);

/// What a recording keeps of /conf: only whether a rule may move a submission, since rules name users.
std::string placement_reply(const Reply& all_settings, const Properties& store);

}  // namespace fedq::yarn
