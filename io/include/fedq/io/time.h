// Moments as RFC 3339 writes them, such as 2026-03-01T09:30:00Z.
#pragma once

#include <string>
#include <string_view>

#include "fedq/model/federation.h"

namespace fedq {

/// The text must name its zone. Digits past the millisecond are dropped. Throws an `InputError`.
Time parse_time(std::string_view text);
/// In UTC, with milliseconds unless they are 0.
std::string time_text(Time time);

}  // namespace fedq
