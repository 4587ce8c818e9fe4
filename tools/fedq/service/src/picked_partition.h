// The parameter `partition` of the routes that read a solution.
#pragma once

#include <optional>
#include <string>

#include "http/target.h"

namespace fedq::service {

/// The label of the only partition that a request is about, if it names one. The default one's is empty.
using PickedPartition = std::optional<std::string>;

/// Throws an `InputError` if the parameter is repeated or misspelt. Any other is ignored.
PickedPartition picked_partition(const Target& target);

}  // namespace fedq::service
