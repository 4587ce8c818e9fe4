// What a leaf's containers hold, from which fedq tells a need from incidental use.
#pragma once

#include <vector>

#include "fedq/model/federation.h"

namespace fedq {

/// A resource that a smaller part of a leaf's containers hold is incidental, and no need.
inline constexpr double kLeastPartForNeed = 0.1;

/// A leaf's running and waiting containers in all sub-clusters.
struct ContainerMix {
  double containers = 0;
  /// By resource: how many of them hold or ask for it. A unit is held by one container at most.
  std::vector<double> holders;

  bool needs(ResourceId resource) const {
    return holders[index(resource)] > 0 && holders[index(resource)] >= kLeastPartForNeed * containers;
  }
};

/// Amounts whose containers are not counted are taken for one container.
ContainerMix container_mix(const Federation& federation, QueueId leaf);

}  // namespace fedq
