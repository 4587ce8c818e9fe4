// What the engine makes of the guarantees and maxima that a feed states.
#pragma once

#include <array>
#include <string_view>

#include "fedq/engine/capacity.h"
#include "fedq/model/delta.h"

namespace fedq::yarn {

/// In memory, vcores, GPUs and scratch. Guarantees are rounded down, as a ResourceManager reports them.
struct LocalQuotas {
  std::array<Amount, 4> guaranteed{};
  std::array<Amount, 4> max{};

  /// `whole` is all of one sub-cluster.
  LocalQuotas(const SubClusterChange& whole, std::string_view path) {
    const Federation federation = make_federation({.sub_clusters = {whole}});
    const int queue = index(federation.queue(path));
    std::size_t at = 0;
    for (const char* const name : {"memory-mb", "vcores", "yarn.io/gpu", "scratch"}) {
      if (const auto resource = federation.find_resource(name)) {
        const auto [guarantees, maxima] = local_capacity(federation, *resource);
        guaranteed[at] = static_cast<Amount>(guarantees(queue, 0) + 1e-6);
        max[at] = maxima(queue, 0);
      }
      ++at;
    }
  }
};

}  // namespace fedq::yarn
