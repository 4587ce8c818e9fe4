// A golden file is a saved result that a scenario must keep giving.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "fedq/model/solution.h"

namespace fedq::cli {

struct Verdict {
  enum class Kind { kPassed, kUpdated, kFailed, kError };

  Kind kind = Kind::kPassed;
  std::string details;  ///< Indented, escaped lines.
};

/// Throws an `InputError` if the golden file is there but is not a result. If a partition is `picked`, the
/// solution is of that one, and the golden file's others do not count.
Verdict check_golden(const Solution& solution, const std::filesystem::path& golden,
                     const std::optional<std::string>& picked);

/// Writes the golden file, unless it matches. Throws an `InputError` rather than overwrite a scenario, or
/// partitions that were not picked.
Verdict update_golden(const Solution& solution, const std::filesystem::path& golden,
                      const std::optional<std::string>& picked);

/// `text` as a line of `Verdict::details`.
std::string detail_line(std::string_view text);

}  // namespace fedq::cli
