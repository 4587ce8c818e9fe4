// A Capacity Scheduler's settings, and the store in which its ResourceManager keeps them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/yarn/source.h"

namespace fedq::yarn {

/// A Capacity Scheduler's properties, by their whole names. An empty value is the same as none.
using Properties = std::map<std::string, std::string, std::less<>>;

/// A change of `yarn.scheduler.capacity.<queue>.<key>`. An empty value means that it is not set.
struct SettingChange {
  std::string queue;
  std::string key;
  std::string before;
  std::string after;

  bool operator==(const SettingChange&) const = default;
  /// Whether it is fedq's own record, which the scheduler does not read.
  bool is_record() const;
};

/// `yarn.scheduler.capacity.<queue>.<key>`. With no queue, the name of a setting of the scheduler itself.
std::string property_name(std::string_view queue, std::string_view key);
/// The value of that property. Empty if it is not set.
std::string setting(const Properties& properties, std::string_view queue, std::string_view key);
/// The key that holds a setting for one partition.
std::string partition_key(std::string_view partition, std::string_view key);
/// Whether the key is a queue's capacity, in any partition.
bool is_capacity(std::string_view key);
/// The same for its `maximum-capacity`.
bool is_maximum(std::string_view key);

/// The properties after these changes.
Properties changed(Properties properties, std::span<const SettingChange> changes);
/// The changes that take these back.
std::vector<SettingChange> reversed(std::span<const SettingChange> changes);

inline constexpr std::string_view kPropertyPrefix = "yarn.scheduler.capacity.";
inline constexpr std::string_view kStoreSetting = "yarn.scheduler.configuration.store.class";
inline constexpr std::string_view kMaxLogsSetting = "yarn.scheduler.configuration.store.max-logs";

/// What bounds a `zk` store. It keeps the configuration in one znode, and a log of changes in another.
struct ZooKeeperStore {
  /// The most that a znode can hold.
  std::int64_t znode_bytes = 0;
  /// `yarn.scheduler.configuration.store.max-logs`. At 0 there is no log.
  std::int64_t max_logs = 0;
  /// How many changes it has ever taken.
  std::int64_t writes = 0;
};

/// One sub-cluster's `scheduler-conf`. A `ClusterError` means that there was no clear answer.
class ConfigurationStore {
 public:
  virtual ~ConfigurationStore() = default;

  /// Empty only on evidence that the configuration cannot be changed this way. Throws a `TurnedAway` if it
  /// is hidden from this caller.
  virtual std::optional<Properties> read() = 0;
  /// Empty if it is a store of another kind.
  virtual std::optional<ZooKeeperStore> zookeeper() = 0;
  /// Returns the reason if the ResourceManager refuses. A write is whole or not at all. One without changes
  /// makes the scheduler load its configuration again.
  virtual std::optional<std::string> write(std::span<const SettingChange> changes) = 0;
};

class FileStore;

/// A sub-cluster whose queues fedq can read and change.
struct ApplyTarget {
  std::string id;
  /// Its URLs. They tell it apart from another federation's sub-cluster with the same id.
  std::string address;
  std::shared_ptr<Source> source;
  std::shared_ptr<ConfigurationStore> store;
  /// A rebalancing leaves it alone, and goes ahead even if its store turns the caller away.
  bool frozen = false;
  /// Its `store` again, if that is a file. `with_queue_file` sets it.
  std::shared_ptr<FileStore> file;
};

}  // namespace fedq::yarn
