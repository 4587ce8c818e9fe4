#pragma once

#include <string_view>

#include "fedq/io/what_ifs.h"

#include "what_if/budget.h"

namespace fedq::service {

/// The body of a what-if with `body=files`. Throws an `InputError` or `TooCostly`.
WhatIfFiles read_sent_files(std::string_view body, WhatIfBudget& budget);

}  // namespace fedq::service
