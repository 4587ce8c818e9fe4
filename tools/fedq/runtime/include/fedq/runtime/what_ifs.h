// All three what-ifs, as the command line and the service apply them.
#pragma once

#include <span>
#include <string>

#include "fedq/io/what_ifs.h"

namespace fedq::runtime {

/// `with_what_ifs`, then what only the engine can tell about the files, then the losses. It keeps every
/// partition.
Federation apply_what_ifs(const ScenarioDraft& scenario, const WhatIfFiles& files,
                          std::span<const std::string> lost, const ReadProgress& progress = {});

}  // namespace fedq::runtime
