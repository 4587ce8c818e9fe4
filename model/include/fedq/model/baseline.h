#pragma once

#include "fedq/model/federation.h"

namespace fedq {

/// The federation with its baseline and its promised user limit in force in every cell. Ids stay the same.
Federation without_applied(const Federation& federation);

}  // namespace fedq
