// The Capacity Scheduler's rules that only its stored configuration gives rightly.
#pragma once

#include "fedq/io/yarn/records.h"
#include "fedq/io/yarn/scheduler.h"

namespace fedq::yarn {

/// For a Hadoop whose tree has no priorities.
void take_priorities(Scheduler& scheduler, const Properties& properties);

/// `apply` raises the user-limit-factor of a leaf whose guarantee it lowers. The ideal multiplies a user
/// limit by the promised guarantee, so it needs the promised factor, or each rebalancing would change the
/// next.
void take_promised_user_limits(Scheduler& scheduler, const Properties& properties, const Records& records);

}  // namespace fedq::yarn
