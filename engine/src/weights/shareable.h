// What the shareable labels offer to the default partition's work.
#pragma once

#include <vector>

#include "fedq/model/federation.h"

#include "weights/needs.h"

namespace fedq::detail {

/// By sub-cluster of the top level: what their nodes have left, once the labelled work that waits has
/// started. It is empty if there are none, or the top level is not the default partition.
std::vector<double> idle_shareable(const Federation& federation, ResourceId resource);

/// Whether those nodes have any of a resource, which the top level need not know.
bool shareable_nodes_have(const Federation& federation, SubClusterId sub_cluster, std::string_view resource);
/// The top level's resources of which those nodes have any.
ResourceSet shareable_resources(const Federation& federation, SubClusterId sub_cluster);

}  // namespace fedq::detail
