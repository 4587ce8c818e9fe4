// The config file, as docs/connecting.md describes it. Bad input throws an `InputError` that names the file,
// the JSON path, the value and the rule.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/authority.h"
#include "fedq/io/yarn/connection.h"
#include "fedq/model/federation_builder.h"
#include "fedq/model/limits.h"

namespace fedq {

struct Config {
  struct SubCluster {
    std::string id;
    /// Of all its ResourceManagers.
    std::vector<std::string> urls;
    /// The shared settings, with its own laid over them.
    yarn::Connection connection;
    bool frozen = false;
    /// The file that is deployed to its scheduler, for `apply` to rewrite. Empty if there is none.
    std::filesystem::path queue_file;
  };

  /// What is not stated is left to the defaults of the coordinator and the feeds.
  struct Polling {
    using Duration = std::optional<std::chrono::milliseconds>;

    Duration interval;
    Duration stale_after;
    Duration down_after;
    Duration longest_backoff;
    Duration tree_interval;
    Duration jmx_cache;
    Duration weight_damping;
  };

  /// What is not stated is left to the defaults of `apply`.
  struct Applying {
    std::filesystem::path state_folder;
    std::optional<double> max_step;
    std::optional<double> max_preemptable;
    Polling::Duration cool_down;
    Polling::Duration min_uptime;
    std::optional<double> min_gain;
  };

  /// An entry of `partitions`. Its `global` section is in `finish_partition`.
  struct Partition {
    /// In place of the top level's.
    std::optional<Fairness> fairness;
  };

  std::string name;
  /// The only partition to read. Without one, all are read.
  std::optional<std::string> partition;
  std::optional<Fairness> fairness;
  /// By label. Without this list, the top level's `global` is for whichever partition is picked.
  std::optional<std::map<std::string, Partition>> partitions;
  /// The URL of the federation's Router, against which the sub-clusters' ids are checked.
  std::optional<std::string> router;
  yarn::Connection connection;
  /// One for the whole process.
  std::filesystem::path keytab;
  Polling polling;
  Applying applying;
  /// The names under which `serve` is reached, beside those of its own machine.
  std::vector<Authority> allowed_hosts;
  std::vector<SubCluster> sub_clusters;
  /// By sub-cluster, the paths that its `autoCreate` lists.
  std::map<std::string, std::vector<std::string>> auto_create;
  /// Adds the `global` section, `autoCreate` and the `frozen` and `draining` marks to what the feeds have
  /// read: this is `FederationSettings::finish`. It is empty if there is nothing to add.
  std::function<void(FederationBuilder&)> finish;
  /// The same for each partition beside the top level: `FederationSettings::finish_partition`.
  std::function<void(FederationBuilder&, const std::string& label)> finish_partition;
};

/// Paths in the file are relative to its folder. "-" is standard input.
Config read_config(const std::filesystem::path& path);
/// `source_name` stands for the file in messages.
Config parse_config(std::string_view text, std::string_view source_name = "config");

/// Such as "250ms", "10s", "1.5m", "2h" or "1d", up to 365 days. A bare number is seconds.
std::chrono::milliseconds parse_duration(std::string_view text);
/// Bytes, from text such as "512Ki" or "64Mi". It is above 0 and at most `most`.
std::size_t parse_size(std::string_view text, std::size_t most = limits::kInputBytes);
/// These two write what the two above read, in the largest unit that gives a whole number: "1m", "64Mi".
std::string duration_text(std::chrono::milliseconds duration);
std::string size_text(std::size_t bytes);

}  // namespace fedq
