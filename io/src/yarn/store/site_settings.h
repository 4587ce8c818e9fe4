// A ResourceManager's own settings, as its page /conf lists them.
#pragma once

#include "fedq/io/yarn/source.h"
#include "fedq/io/yarn/store.h"

namespace fedq::yarn {

/// Throws a `ClusterError` if the reply has no list of settings.
Properties parse_settings(const Reply& reply);

}  // namespace fedq::yarn
