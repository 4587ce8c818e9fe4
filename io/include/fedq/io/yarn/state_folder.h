// What `carry_out` keeps on disk: a backup per run, and a journal for as long as the run is unfinished.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/yarn/store.h"

namespace fedq::yarn {

/// One run of `carry_out`. A backup has the same format.
struct Journal {
  struct Entry {
    std::string id;
    std::string address;
    std::vector<SettingChange> changes;
    /// The whole configuration before the run. It is written for the operator, and is not read back.
    Properties properties;
  };

  /// The file that it was read from.
  std::filesystem::path file;
  std::int64_t time_ms = 0;
  bool is_rebalancing = false;
  /// Whether the run sent empty requests to keep the log of a `zk` store small. Early releases did not.
  bool is_padded = false;
  /// A reader gets only the sub-clusters that were to change.
  std::vector<Entry> entries;
};

std::optional<Journal> read_journal(const std::filesystem::path& folder);
std::optional<Journal> read_last_backup(const std::filesystem::path& folder);

/// The last `runs` changes that were sent to this address without padding, as far as
/// the backups tell.
std::vector<std::vector<SettingChange>> unpadded_changes(const std::filesystem::path& folder,
                                                         const std::string& address, std::int64_t runs);

/// Holds the folder's lock. What a call writes is on disk when it returns.
class StateFolder {
 public:
  /// Creates it if need be. Throws an `Error` if another run has it.
  explicit StateFolder(std::filesystem::path folder);
  StateFolder(const StateFolder&) = delete;
  StateFolder& operator=(const StateFolder&) = delete;
  ~StateFolder();

  std::filesystem::path write_backup(const Journal& run) const;
  /// Keeps the bytes of the file of the run's entry at this position.
  std::filesystem::path write_copy(const Journal& run, std::size_t position, std::string_view bytes) const;
  void open_journal(const Journal& run) const;
  void close_journal() const;

  /// The id of the sub-cluster at which the last run failed, or nothing.
  std::string last_failure() const;
  void note_failure(const std::string& id) const;
  void forget_failure() const;

 private:
  void remove(std::string_view name) const;
  void sync() const;

  std::filesystem::path folder_;
  int descriptor_ = -1;
};

}  // namespace fedq::yarn
