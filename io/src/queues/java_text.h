// Text and numbers as Java reads them, which is how Hadoop reads a setting.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace fedq::queues::java {

/// `String.trim`: without the ASCII spaces and control characters around it.
std::string_view trim(std::string_view text);
/// The parts between separators, without the empty ones. They are not trimmed.
std::vector<std::string_view> tokens(std::string_view text, char separator);

/// `Float.parseFloat`, which trims and takes `50f`, `5e1`, `.5` and `0x1p4`. Empty if the result is not
/// finite. The number is as it was written, and not rounded to 32 bits.
std::optional<double> parse_float(std::string_view text);
/// `Long.parseLong`, which does not trim.
std::optional<std::int64_t> parse_long(std::string_view text, int base = 10);
/// `Configuration.getInt`, which trims and takes `0x10`.
std::optional<std::int32_t> parse_int(std::string_view text);

}  // namespace fedq::queues::java
