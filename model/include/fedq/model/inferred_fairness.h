// A fairness mode is either someone's choice, or inferred from how the schedulers weigh resources. A
// scheduler's file may change only the second kind.
#pragma once

#include "fedq/model/federation.h"

namespace fedq {

/// Whether a builder or `with_fairness` has stated the top level's mode.
bool has_chosen_fairness(const Federation& federation);
/// The top level under a mode that nobody chose. It shares all else.
Federation with_inferred_fairness(const Federation& federation, Fairness fairness);

}  // namespace fedq
