// Keeps a ResourceManager from entering a coordinator's solve twice, or under another's name.
#pragma once

#include <memory>
#include <vector>

#include "fedq/model/feed.h"

#include "identity/fleet.h"

namespace fedq::runtime {

/// `feeds` read the fleet's sources, in order. The feeds that are returned throw a `MistakenIdentity` in
/// place of such a poll. Of two twins, the one that is in the solve stays there. They fill in
/// `Health::resource_manager_id`.
std::vector<std::shared_ptr<Feed>> behind_gate(std::vector<std::shared_ptr<Feed>> feeds, Fleet fleet);

}  // namespace fedq::runtime
