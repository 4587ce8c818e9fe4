// The forms of guarantees, one family of siblings and one resource at a time. O(queues × resources).
//
// Each sibling asks for a percentage, an amount or a weight, and the weights share what the others leave. If
// that gives what the scheduler reports, it stands. Otherwise each sibling keeps what it asks for if that is
// what it has, and every other one states the percentage that it has.
#pragma once

#include "yarn/feed/stated_quotas.h"

namespace fedq::yarn {

/// Sets `guaranteed` and `amounts_first`. `maxima` are the amounts to which the engine will cut guarantees.
void state_guarantee_forms(const Tree& tree, const QueueTable<Amount>& maxima, StatedQuotas& quotas);

}  // namespace fedq::yarn
