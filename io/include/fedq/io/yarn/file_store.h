// A scheduler's configuration in the file that its operator deploys. docs/applying-to-files.md is the manual.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/queues.h"
#include "fedq/io/yarn/scheduler.h"
#include "fedq/io/yarn/store.h"

namespace fedq::yarn {

/// Of an allocation file, a setting's key is the name of its element, and the file's defaults are the root's.
/// Each queue that it declares also has this key.
inline constexpr std::string_view kDeclaredKey = "(declared)";
inline constexpr std::string_view kMinResourcesKey = "minResources";
inline constexpr std::string_view kMaxResourcesKey = "maxResources";

/// A `capacity-scheduler.xml` or an allocation file. Each call reads it afresh. A write replaces it
/// atomically, and changes only the bytes of the settings that change.
class FileStore final : public ConfigurationStore {
 public:
  /// `live` is the ResourceManager's own store, if there is one to ask. Throws an `InputError` if the file is
  /// of neither kind.
  explicit FileStore(std::filesystem::path path, std::shared_ptr<ConfigurationStore> live = nullptr);

  const std::filesystem::path& path() const { return path_; }
  SchedulerKind kind() const { return kind_; }
  /// These three throw an `InputError`. `queues_in_force` takes the values as they stand, as Hadoop does.
  std::string bytes() const;
  QueueFile queues() const;
  QueueFile queues_in_force() const;
  /// Of an allocation file: whether a submission may create a queue below the root, as it may by default.
  bool creates_top_queues() const;
  /// Whether the ResourceManager has a mutable store, and so does not read its file.
  bool is_ignored() const;
  /// What `write` would answer. It changes nothing.
  std::optional<std::string> why_unwritable(std::span<const SettingChange> changes) const;

  std::optional<Properties> read() override;
  std::optional<ZooKeeperStore> zookeeper() override { return std::nullopt; }
  std::optional<std::string> write(std::span<const SettingChange> changes) override;

 private:
  struct Write {
    std::vector<SettingChange> changes;
    std::string before;
    std::string after;
  };

  Write prepare(std::span<const SettingChange> changes) const;

  std::filesystem::path path_;
  std::shared_ptr<ConfigurationStore> live_;
  SchedulerKind kind_;
  /// With it, a rollback gives back every byte, even where the write has dropped a record.
  Write last_;
};

/// The target with this file as its store. Its source, if it has one, answers for `scheduler-conf` from the
/// file. Throws an `InputError`.
ApplyTarget with_queue_file(ApplyTarget target, const std::filesystem::path& path);

}  // namespace fedq::yarn
