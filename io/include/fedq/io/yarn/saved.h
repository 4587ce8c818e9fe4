// ResourceManagers' replies in files: keeping them, and reading them in place of a live cluster.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fedq/io/yarn/feed.h"
#include "fedq/model/federation.h"

namespace fedq::yarn {

/// One sub-cluster's replies, which are told apart by what they hold. A folder stands for its `.json` files.
/// Throws an `InputError` if a file is no such reply, or two hold the same thing.
std::shared_ptr<Source> saved_source(std::span<const std::filesystem::path> paths);

struct Recording {
  /// The only partition that was read. Without one, all were.
  std::optional<std::string> partition;
  std::vector<SubClusterSource> sources;
  /// That of the snapshot that was recorded.
  std::optional<Time> time;
};

/// Reads a folder that a `Recorder` has saved. Throws an `InputError`.
Recording read_recording(const std::filesystem::path& folder);

/// Keeps the bodies of the latest replies that pass through it: no URL, header or cookie.
class Recorder {
 public:
  /// Throws an `InputError` if `folder` holds anything but an earlier recording.
  Recorder(std::filesystem::path folder, Recording original);

  /// To be read in place of the original's.
  const std::vector<SubClusterSource>& sources() const { return recording_.sources; }
  /// Writes the sub-clusters that have answered, if any has. Call it while nothing reads the sources. The
  /// others fail again when the recording is read, unless they may be left out.
  void save(bool allow_partial = false, std::optional<Time> time = std::nullopt) const;

 private:
  std::filesystem::path folder_;
  Recording recording_;
};

}  // namespace fedq::yarn
