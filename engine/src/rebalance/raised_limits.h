// The user limits that `apply` has raised beside the guarantees that it lowered.
//
// The search judges every placement by the promised limits, or it would feed on its own output. Only its
// result has the raised ones again.
#pragma once

#include <optional>

#include "rebalance/all_resources.h"

namespace fedq::detail {

/// Empty if no cell states an applied user limit. Ids stay the same.
std::optional<Federation> with_promised_user_limits(const Federation& federation);

/// The federation with these guarantees in force. A raised limit follows its guarantee as under
/// `apply`: by the resource that is nearest to its baseline, until it is the promised one again.
/// Precondition: it has the ids, guarantees and settings of the one in the rules.
Federation with_guarantees(const Rules& rules, const Guarantees& guarantees, const Federation& federation);

}  // namespace fedq::detail
