// The small replies about a ResourceManager as a whole.
#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "fedq/io/yarn/source.h"
#include "fedq/io/yarn/status.h"

namespace fedq::yarn {

/// It differs after each `rmadmin -refreshQueues`. Empty if those cannot be counted.
std::optional<std::string> read_refreshes(Source& source, const std::stop_token& stop);

}  // namespace fedq::yarn
