// The audit's checks, each a function of what was read.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fedq/io/yarn/audit.h"
#include "fedq/io/yarn/scheduler.h"

#include "yarn/replies/queue_beans.h"

namespace fedq::yarn {

/// A finding that a second reading may yet dismiss.
struct CandidateFinding {
  /// Its message states every number involved, so an equal message means that nothing has moved.
  Finding finding;
  /// The JMX cache, or a change between two replies, could explain it.
  bool may_be_transient = true;
};

/// Checks the scheduler's partition. Unless it `is_alone`, a label leaves to the default partition what both
/// would find.
std::vector<CandidateFinding> check_sub_cluster(const Scheduler& scheduler, const QueueBeans& beans,
                                                bool is_alone);

struct NamedScheduler {
  std::string id;
  Scheduler scheduler;
};

std::vector<Finding> compare_sub_clusters(std::span<const NamedScheduler> sub_clusters);

}  // namespace fedq::yarn
