// Judges the identities of sub-clusters that have been read once.
#pragma once

#include <stop_token>
#include <vector>

#include "fedq/io/yarn/audit.h"
#include "fedq/runtime/cluster.h"

#include "identity/fleet.h"

namespace fedq::runtime {

/// It passes over a sub-cluster whose ResourceManager has not answered, and waits for the Router.
std::vector<yarn::Finding> identity_findings(const Fleet& fleet, const std::stop_token& stop = {});

/// Throws an `InputError` with all errors among these findings, and warns of the rest.
void refuse_mistaken_identities(const Fleet& fleet, const Warn& warn, bool allow_swaps = false);

}  // namespace fedq::runtime
