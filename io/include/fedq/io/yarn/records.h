// The records that fedq keeps among a Capacity Scheduler's properties. A record is written in the same
// request as the values that it is about, so the two never disagree.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/yarn/store.h"

namespace fedq::yarn {

/// The key of a `QueueRecord`, in its queue.
inline constexpr std::string_view kBaselineKey = "fedq-baseline";
/// The key of the `RunRecord`, in the root.
inline constexpr std::string_view kRunKey = "fedq-run";
/// The key under which a queue's promised capacities and maxima are repeated for those who may not read the
/// store: the tree shows all of a queue's `leaf-queue-template` to everyone.
inline constexpr std::string_view kPromiseKey = "leaf-queue-template.fedq-promised";
/// The scheduler's own key that says how it divides guarantees.
inline constexpr std::string_view kLegacyModeKey = "legacy-queue-mode.enabled";

/// All that is sent for these changes: a `kPromiseKey` follows its record.
std::vector<SettingChange> with_promises(std::span<const SettingChange> changes);
/// Each `kPromiseKey` that would not match its record after these changes. Earlier releases wrote none.
std::vector<SettingChange> missing_promises(const Properties& properties,
                                            std::span<const SettingChange> changes);

/// A setting as it was before fedq first changed it, and as fedq left it.
struct Replaced {
  std::string was;
  std::string set;
};
/// By key.
using QueueRecord = std::map<std::string, Replaced>;
/// By queue.
using Records = std::map<std::string, QueueRecord>;

/// Throws a `ClusterError` if a record is damaged.
Records read_records(const Properties& properties);
/// What the value of a `kPromiseKey` tells of a record. Throws a `ClusterError` if it is damaged.
QueueRecord parse_promise(const std::string& queue, const std::string& text);
/// The value of `kBaselineKey`. Empty if the record is empty.
std::string to_text(const QueueRecord& record);
/// What the setting would be without fedq.
std::string original(const Properties& properties, const Records& records, const std::string& queue,
                     const std::string& key);

/// A `user-limit-factor`. Both are above 0.
struct RaisedFactor {
  double promised = 1;
  double in_force = 1;
};
/// Empty unless fedq has set this factor. One that someone else has set since is theirs.
std::optional<RaisedFactor> raised_factor(const Properties& properties, const Records& records,
                                          const std::string& queue, const std::string& key);

/// Drops the records, after putting back what they hold if `put_back` is set.
std::vector<SettingChange> without_records(const Properties& properties, bool put_back);

/// A reply with only what a feed reads: the records, the settings that a baseline depends on, two that
/// close the root, and the priorities. Empty if there are none.
std::string baseline_reply(const Properties& properties);

/// Settings that someone else has changed: `before` is what fedq wrote, and `after` is there now.
std::vector<SettingChange> edits_since(const Properties& properties, const Records& records);
std::string describe_edit(const SettingChange& edit);

/// The last rebalancing that changed a sub-cluster.
struct RunRecord {
  std::int64_t time_ms = 0;
  std::vector<std::string> members;
  /// The members that it set out to change.
  std::vector<std::string> changed;
  /// The members whose queues it read from files.
  std::vector<std::string> files;
  /// In a file: the member whose file it is.
  std::string owner;
};

/// Empty if there is none. Throws a `ClusterError` if it is damaged.
std::optional<RunRecord> read_run(const Properties& properties);
std::string to_text(const RunRecord& run);

}  // namespace fedq::yarn
