#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fedq/io/result.h"

namespace fedq::cli {

/// One of the two things that are compared.
struct DiffSide {
  Result result;
  /// These two are empty for a saved result.
  std::optional<Federation> federation;
  std::vector<std::string> warnings;
};

}  // namespace fedq::cli
