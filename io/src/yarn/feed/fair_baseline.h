// A Fair Scheduler's baseline, from its allocation file.
#pragma once

#include <string>
#include <vector>

#include "fedq/io/yarn/file_store.h"

#include "yarn/feed/tree.h"

namespace fedq::yarn {

/// Gives the tree the file's weights, minima and baseline, and warns if the scheduler has not loaded the
/// file. Such a file is taken only for the baseline that `apply` has left in it. Returns whether it was
/// taken. Throws an `InputError` if it is no allocation file that Hadoop would load.
bool take_fair_baseline(Tree& tree, const FileStore& file, std::vector<std::string>& warnings);

}  // namespace fedq::yarn
