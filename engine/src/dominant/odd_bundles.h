// Work that dominant fairness does not grant as its owner would expect, and the warnings about it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fedq/model/federation.h"

namespace fedq::detail {

struct OddBundle {
  QueueId queue;
  SubClusterId sub_cluster;
  bool running;
  /// Of its layer, and of all layers together.
  Amount containers;
  Amount all_containers;
  /// It is left out, since its max of this resource is 0. If there is none, it is too small to be sure of.
  std::optional<ResourceId> lacking;
};

void append_warnings(const Federation& federation, std::span<const OddBundle> bundles,
                     std::vector<std::string>& warnings);

}  // namespace fedq::detail
