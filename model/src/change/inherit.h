#pragma once

#include "fedq/model/federation.h"

namespace fedq::model {

/// The partition with the top level's `frozen` and `draining`, and with each `allowed` and `needs` that it
/// does not state for the same queue. Otherwise a label would be a way around them.
Federation inherit(const Federation& top, const Federation& partition);

}  // namespace fedq::model
