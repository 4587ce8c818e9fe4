// How much of a Capacity Scheduler leaf its present users may hold together.
//
// The scheduler caps each user at user-limit-factor × the user's weight × the leaf's guarantee. Its other
// cap, from minimum-user-limit-percent, rises with what the leaf holds. That one only orders the users, and
// never limits their sum.
//
// While some users ask for more, each of those counts with its cap, and every other with what it holds. While
// none asks, each counts with its cap. A leaf without users counts the one who will come first.
#pragma once

#include <optional>

#include "fedq/io/yarn/scheduler.h"

#include "yarn/replies/scheduler_reply.h"

namespace fedq::yarn {

/// Empty if nothing but its max limits the leaf. Precondition: the scheduler's capacity and calculator, and
/// the leaf's guarantee and load, have been read.
std::optional<UserLimit> read_user_limit(const QueueFields& fields, const SchedulerQueue& leaf,
                                         const Scheduler& scheduler);

/// That limit divided by the factor. Where there is no limit, it is the one that a factor of 1 would set.
/// Precondition: the leaf's user limit has been read.
UserLimit count_users(const QueueFields& fields, const SchedulerQueue& leaf, const Scheduler& scheduler);

}  // namespace fedq::yarn
