// Turns the fields of a scheduler's reply into the queues of one partition.
#pragma once

#include <optional>
#include <string_view>

#include "fedq/io/yarn/scheduler.h"

#include "yarn/replies/scheduler_reply.h"

namespace fedq::yarn {

/// Throws an `InputError` if fedq does not read that scheduler.
SchedulerKind kind_of(const Reply& reply, const SchedulerReply& sent);

/// `size` is empty if there is no such partition. What the result says of labels is left to the caller.
Scheduler interpret(const Reply& reply, const SchedulerReply& sent, std::string_view partition,
                    const std::optional<Amounts>& size);

}  // namespace fedq::yarn
