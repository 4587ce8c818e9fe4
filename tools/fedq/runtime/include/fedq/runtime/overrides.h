// Settings that take the place of a config's, as the command line gives them. A field that is left empty
// changes nothing.
#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "fedq/engine/rebalance.h"
#include "fedq/io/config.h"

namespace fedq::runtime {

/// A sub-cluster that the config also has keeps its connection settings and its marks.
struct LiveSubCluster {
  std::string id;
  std::vector<std::string> urls;
};

/// A sub-cluster that is read from its ResourceManager's replies in files.
struct SavedSubCluster {
  std::string id;
  std::vector<std::filesystem::path> files;
};

/// All sub-clusters of a folder that a snapshot or an audit has recorded.
struct RecordingFolder {
  std::filesystem::path path;
};

using SavedReplies = std::variant<SavedSubCluster, RecordingFolder>;

/// These hold for every live sub-cluster, and for the Router.
struct ConnectionOverrides {
  std::optional<std::string> user;
  bool kerberos = false;
  /// A keytab turns Kerberos on.
  std::optional<std::filesystem::path> keytab;
  std::optional<std::filesystem::path> ca_file;
  std::optional<std::chrono::milliseconds> timeout;
  std::optional<std::size_t> max_reply_size;
};

struct RebalanceOverrides {
  std::optional<RebalanceOptions::Objective> objective;
  std::optional<double> floor;
  std::optional<double> max_step;
  std::optional<double> epsilon;
  std::optional<double> min_gain;

  RebalanceOptions laid_over(RebalanceOptions options) const;
};

struct Overrides {
  /// If either list has an entry, the two replace the config's sub-clusters.
  std::vector<LiveSubCluster> live;
  std::vector<SavedReplies> saved;

  /// The only partition to read. The default one's label is empty.
  std::optional<std::string> partition;
  /// For every partition.
  std::optional<Fairness> fairness;
  std::optional<std::string> router;
  ConnectionOverrides connection;
  Config::Polling polling;
  std::optional<std::filesystem::path> state_folder;
  /// For each solve. A config cannot state this.
  std::optional<int> threads;

  RebalanceOverrides rebalancing;
  std::optional<double> max_preemptable;
  std::optional<std::chrono::milliseconds> cool_down;
  std::optional<std::chrono::milliseconds> min_uptime;
  /// An apply goes ahead though someone has edited a setting that fedq wrote.
  bool overwrite_edits = false;
  /// By sub-cluster, its `queueFile`. One that has no ResourceManager can only be restored or
  /// adopted.
  std::map<std::string, std::filesystem::path> queue_files;

  /// Replaces those of the config's fields that are overridden. Settings that no config has are left out.
  Config laid_over(Config config) const;
};

}  // namespace fedq::runtime
