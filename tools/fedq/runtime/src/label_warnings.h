// Says what is amiss with the labels that a config or an option names.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fedq/io/config.h"
#include "fedq/model/feed.h"

namespace fedq::runtime {

/// To follow the refusal of a picked label. Empty unless the label looks like a name for the default
/// partition.
std::string hint_at_default_partition(const std::optional<std::string>& label);

/// The same feeds. They add that hint to a refusal, and warn of each label in the config's `partitions` that
/// no sub-cluster has, once all have been read.
std::vector<std::shared_ptr<Feed>> with_label_warnings(std::vector<std::shared_ptr<Feed>> feeds,
                                                       const Config& config);

}  // namespace fedq::runtime
