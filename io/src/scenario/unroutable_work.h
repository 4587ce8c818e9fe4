#pragma once

#include <vector>

#include "fedq/json/document.h"
#include "fedq/model/messages.h"
#include "fedq/model/unroutable_work.h"

namespace fedq::scenario {

/// The list under `unroutableWork`, in a scenario or a result.
std::vector<UnroutableWork> read_unroutable_work(json::Value list, json::OtherKeys others,
                                                 CappedWarnings& decimal_units);

}  // namespace fedq::scenario
