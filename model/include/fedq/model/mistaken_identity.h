#pragma once

#include "fedq/model/error.h"

namespace fedq {

/// What a feed reads is not the sub-cluster that it is named for. What it has reported so far is void too, so
/// a coordinator takes it out of the solve at once.
class MistakenIdentity : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace fedq
