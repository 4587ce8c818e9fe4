// Keeps a federation's remembered needs in a file for each partition. A file that fails costs a warning, and
// never a poll.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "fedq/engine/needs_memory.h"
#include "fedq/runtime/cluster.h"

namespace fedq::runtime {

/// The memory of each partition, by label. It reads a partition's file when that is first asked for, and sets
/// a damaged one aside. With `kReadAndWrite` a thread writes the needs back: soon after one has changed,
/// otherwise once a minute, and when the last owner lets go. Any thread may call it.
std::function<std::shared_ptr<NeedsMemory>(const std::string&)> remembered_needs(
    std::filesystem::path folder, std::vector<std::string> urls, RememberedNeeds use, Warn warn);

}  // namespace fedq::runtime
