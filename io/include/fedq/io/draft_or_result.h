#pragma once

#include <filesystem>
#include <variant>

#include "fedq/io/result.h"
#include "fedq/io/what_ifs.h"

namespace fedq {

/// As `read_scenario_or_result`, for a scenario that what-ifs will finish.
std::variant<ScenarioDraft, Result> read_draft_or_result(const std::filesystem::path& path);

}  // namespace fedq
