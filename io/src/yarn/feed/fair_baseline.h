// A Fair Scheduler's baseline, from its allocation file.
#pragma once

#include <optional>
#include <string>

#include "fedq/io/yarn/file_store.h"

#include "yarn/feed/tree.h"

namespace fedq::yarn {

/// Gives the tree the file's weights, minima and baseline. Returns a warning if the two have other queues.
/// Throws an `InputError` if it is no allocation file that Hadoop would load.
std::optional<std::string> take_fair_baseline(Tree& tree, const FileStore& file);

}  // namespace fedq::yarn
