// Overlays and schedulers' files together, in the order that gives each what it needs:
//
//   1. the overlays' capacities, with the sub-clusters and partitions that those add;
//   2. the files, which so see the final capacity;
//   3. the scenario's global queues that only the files have;
//   4. the rest of the overlays, which may so change a file's queue.
//
// Losses come last, and are the engine's: see "fedq/engine/what_if.h".
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "fedq/io/queues.h"
#include "fedq/io/scenario.h"

namespace fedq {

/// A JSON file, kept so that it can be parsed again although it came from a pipe.
struct InputText {
  /// It stands for the file in messages.
  std::string source_name;
  std::string text;
};

/// "-" is standard input.
InputText read_input(const std::filesystem::path& path);

/// A scenario whose `global` section may name queues that only a scheduler's file will bring.
struct ScenarioDraft {
  // NOLINTNEXTLINE(google-explicit-constructor): a whole federation is a draft with nothing left to do.
  ScenarioDraft(Federation known) : federation(std::move(known)) {}

  /// Without those global queues.
  Federation federation;
  /// The scenario, if it has any.
  std::optional<InputText> unfinished;
};

ScenarioDraft parse_draft(InputText scenario);

struct SubClusterQueues {
  std::string sub_cluster;
  QueueFile file;
};

struct WhatIfFiles {
  std::vector<InputText> overlays;
  /// At most one for each sub-cluster.
  std::vector<SubClusterQueues> queues;
  /// The one that the caller will look at, if not the top level. It takes the overlays that name no
  /// partition, and the warnings that are given only once.
  std::optional<std::string> partition;
  /// What the result will be compared with. A global queue that only this has is gone, and no slip.
  std::optional<Federation> former;
};

/// Throws an `InputError`, also for a global queue that exists nowhere even with the files. Ids change.
Federation with_what_ifs(const ScenarioDraft& scenario, const WhatIfFiles& files,
                         const ReadProgress& progress = {});

}  // namespace fedq
