// Chooses the bundles behind the final shares, with the least preemption by size.
//
// One linear program. In falling order of weight it gives every kind its share, keeps the most running work,
// and spreads each kind over its bundles in proportion to their sizes.
//
// A cell's running and pending bundles often differ by rounding alone. The last millionth of a share can then
// cost a quarter of the fleet's running work. So a kind may give up a little of its share, where that keeps
// far more running work. Every bottleneck stays full meanwhile, so that leaves no room for waiting work idle.
#pragma once

#include <span>
#include <vector>

#include "dominant/bundles.h"
#include "dominant/witness.h"

namespace fedq::detail {

/// By bundle, in shares. So are the grants that are `owed`.
std::vector<double> choose_grants(const Bundles& bundles, const Witness& witness,
                                  std::span<const double> owed);

}  // namespace fedq::detail
