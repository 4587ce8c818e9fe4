// One reading of many feeds, put together as a federation.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fedq/engine/needs_memory.h"
#include "fedq/model/federation_builder.h"
#include "fedq/model/feed.h"

namespace fedq {

/// What the feeds cannot know. A federation that a feed gives whole takes only `fairness` from here.
struct FederationSettings {
  std::string name;
  /// The label of the partition that the feeds report at their top level.
  std::string partition;
  /// If empty it follows the feeds. Where they differ it is `dominant`, with a warning.
  std::optional<Fairness> fairness;
  /// Called with what the feeds have stated, whenever the federation is built anew, to add a `global`
  /// section or mark sub-clusters. It must leave load alone.
  std::function<void(FederationBuilder&)> finish;
  /// It observes the load, and gives each leaf its `has_needed`. Without one, a snapshot remembers nothing,
  /// and a coordinator only for as long as it runs.
  std::shared_ptr<NeedsMemory> needs;
  /// `finish` and `needs` are the top level's, and these two stand for them in each other partition.
  std::function<void(FederationBuilder&, const std::string& label)> finish_partition;
  /// Called whenever a partition appears. It may return null.
  std::function<std::shared_ptr<NeedsMemory>(const std::string& label)> needs_of_partition;
};

struct Snapshot {
  struct Reading {
    std::string sub_cluster;
    /// Why it could not be read.
    std::optional<std::string> error;
    /// That was an `InputError`, which trying again will not mend.
    bool bad_input = false;
    Health health;
  };

  /// Of the sub-clusters that could be read, if any could. Its warnings name the others.
  std::optional<Federation> federation;
  /// By feed.
  std::vector<Reading> readings;
};

/// Resets all feeds and polls them at once. Sub-clusters keep the order of the feeds, and siblings are in the
/// order of their names.
Snapshot take_snapshot(std::span<const std::shared_ptr<Feed>> feeds, const FederationSettings& settings = {});

}  // namespace fedq
