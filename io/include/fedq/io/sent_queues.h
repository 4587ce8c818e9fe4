// A scheduler's file that a client has sent, read within the memory that its server grants.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "fedq/io/queues.h"

namespace fedq {

/// Is told, before each step, the most bytes that the step adds. It may throw to end the reading.
using ReadingBudget = std::function<void(double bytes)>;

/// As `parse_queue_file`, but `text` is UTF-8 whatever it declares, and may declare no entities.
QueueFile parse_sent_queue_file(std::string text, std::string_view source_name, const ReadingBudget& spend);

}  // namespace fedq
