#pragma once

#include "fedq/model/quota.h"

namespace fedq::yarn {

/// The configured max if the engine makes the scheduler's amount of it, but for rounding, and otherwise one
/// that does. `above` is the parent's max, and `parents` its form.
Quota fitting_max(Quota configured, Amount reported, Quota parents, Amount above, Amount capacity);

}  // namespace fedq::yarn
