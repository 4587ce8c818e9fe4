// What the fuzz targets have in common.
#pragma once

#include <cstdlib>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "fedq/io/scenario.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

namespace fedq {

inline void require(bool holds, std::string_view promise) {
  if (holds) return;
  fmt::print(stderr, "broken: {}\n", promise);
  std::abort();
}

template <typename Read>
auto unless_refused(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const InputError& error) {
    require(is_utf8(error.what()), "a message is UTF-8");
    return std::nullopt;
  }
}

inline std::string written(const Federation& federation) {
  std::ostringstream out;
  write_scenario(federation, out);
  return out.str();
}

}  // namespace fedq
