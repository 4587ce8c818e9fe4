// Whether given guarantees meet the rules of docs/rebalancing.md, up to their rounding.
#pragma once

#include "rebalance/all_resources.h"

namespace fedq::detail {

/// Whether no resource of a leaf has fallen further than an anchor beside it. A placement can miss this: the
/// tied program may count on a fall that the flows cannot make in whole units, and the sums then come first.
bool is_usable(const Rules& rules, const Guarantees& guarantees);

/// Whether they meet rules 2 to 4, or else miss them by no more than `other` does.
bool complies_as_well_as(const Rules& rules, const Guarantees& guarantees, const Guarantees& other);

}  // namespace fedq::detail
