// The words for why a sub-cluster takes no application of a leaf. They are safe for a terminal.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "weights/default_labels.h"

namespace fedq::detail {

inline constexpr std::string_view kNoLeafCause = "no such leaf queue";
inline constexpr std::string_view kZeroMaxCause = "a max of 0";

/// These two are empty if nothing keeps the leaf out.
std::string cause_of(const Federation& federation, const Admission& admission, QueueId leaf,
                     SubClusterId sub_cluster);
/// Precondition: the leaf `runs_elsewhere` there.
std::string cause_elsewhere(const Federation& federation, const DefaultLabels& labels, QueueId leaf,
                            SubClusterId sub_cluster);

using SubClustersByCause = std::map<std::string, std::vector<std::string>>;
/// Such as "draining (old); not allowed (east, west)".
std::string list_causes(const SubClustersByCause& causes);

}  // namespace fedq::detail
