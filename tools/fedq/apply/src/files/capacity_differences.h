#pragma once

#include <optional>
#include <string>

#include "fedq/io/yarn/scheduler.h"
#include "fedq/io/yarn/store.h"

namespace fedq::yarn {

/// The first queue, guarantee or max, in any partition, that shows that a Capacity Scheduler does not run on
/// these properties of a file.
std::optional<std::string> capacity_difference(const Properties& file, const Schedulers& schedulers);

/// For the same sentence: what the file gives a queue, and what its ResourceManager reports.
std::string describe_difference(std::string_view what, const std::string& path, const std::string& resource,
                                Amount in_file, Amount reported);

}  // namespace fedq::yarn
