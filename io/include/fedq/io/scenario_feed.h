#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "fedq/model/feed.h"

namespace fedq {

/// A scenario file as the only feed of a `Coordinator`. It gives the whole federation whenever the file's
/// content is new, and its polls fail for as long as the file is bad. Standard input ("-") and a pipe are
/// read once. With a `partition` it gives only that, and a file without it is bad. Throws if the file cannot
/// be read now.
std::shared_ptr<Feed> scenario_feed(const std::filesystem::path& path,
                                    const std::optional<std::string>& partition = {});

}  // namespace fedq
