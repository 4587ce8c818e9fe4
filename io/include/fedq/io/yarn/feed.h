// Feeds that read YARN ResourceManagers. docs/yarn-metrics.md says which value comes from which reply.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fedq/io/yarn/source.h"
#include "fedq/model/feed.h"

namespace fedq::yarn {

struct SubClusterSource {
  std::string id;
  std::shared_ptr<Source> source;
};

struct FeedOptions {
  /// The only partition to read, by its label; the default one's is empty. Without one, all are read.
  std::optional<std::string> partition;
  /// The longest time between two reads of the queue tree. It is read sooner if the metrics show a
  /// change, or if it is small.
  std::chrono::milliseconds tree_period = std::chrono::minutes(5);
  /// Whether each guarantee and max is the whole amount that the ResourceManager makes of it. Otherwise it is
  /// in the form in which it is configured, so that it follows a what-if.
  bool states_amounts = false;
  /// By sub-cluster. A Fair Scheduler's baseline and weights are read from its file, since its reply does not
  /// tell them once `apply` has rewritten that. A poll throws an `InputError` if the file cannot be read.
  std::map<std::string, std::filesystem::path> queue_files;
};

/// One feed per source, in order. They may be polled at once, and they report each custom resource in one
/// unit, whatever unit each ResourceManager counts it in.
///
/// A poll throws a `ClusterError` if a reply cannot be had or understood, and an `InputError` if the replies
/// are sound but do not say enough.
std::vector<std::shared_ptr<Feed>> make_feeds(std::span<const SubClusterSource> sources,
                                              const FeedOptions& options = {});

}  // namespace fedq::yarn
