// The file in a state folder that carries a `NeedsHistory` from one run to the next.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fedq/model/needs_history.h"

namespace fedq {

/// Each partition of each federation has its own, so they may share a folder.
class NeedsFile {
 public:
  /// A federation is known by the URLs of its ResourceManagers, in any order.
  NeedsFile(const std::filesystem::path& folder, std::vector<std::string> urls, std::string partition);

  const std::filesystem::path& path() const { return path_; }

  /// If there is no such file yet, it takes the history of the one that shares the most ResourceManagers, so
  /// nothing is lost when a sub-cluster joins or leaves. Throws an `Error` if its own cannot be read.
  NeedsHistory read() const;
  /// Whole or not at all. Throws an `Error`.
  void write(const NeedsHistory& history) const;

 private:
  NeedsHistory inherit() const;

  std::vector<std::string> urls_;
  std::string partition_;
  std::filesystem::path path_;
};

}  // namespace fedq
