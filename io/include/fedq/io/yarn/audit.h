// Checks ResourceManagers' metrics against themselves and each other. docs/audit.md explains the findings.
#pragma once

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/yarn/feed.h"

namespace fedq::yarn {

enum class FindingKind : std::uint8_t {
  kUnreadable,   ///< A sub-cluster could not be read, so nothing in it was checked.
  kNotChecked,   ///< A check lacked a reply, or the values would not hold still.
  kChildrenSum,  ///< A parent's gauge is not the sum of its children's.
  kJmxAgainstRest,
  kNegativeGauge,
  kLeftoverBean,  ///< A bean of a queue that no longer exists.
  kMissingBean,
  kUnitsDiffer,
  kTreesDiffer,
  /// `audit` itself finds none of the rest. The runtime does, which knows the config and the Router.
  kSameRm,
  kSwappedId,
  kMissingSubCluster,  ///< The Router has it, and the config does not.
  kUnknownSubCluster,  ///< The config has it, and the Router does not.
  kRouterUnreadable,
};

/// Only an error is a real inconsistency.
enum class Severity : std::uint8_t { kNote, kWarning, kError };

std::string_view to_string(FindingKind kind);
std::string_view to_string(Severity severity);

struct Finding {
  FindingKind kind = FindingKind::kNotChecked;
  Severity severity = Severity::kNote;
  /// Each of these is empty if the finding is not about just one.
  std::string sub_cluster;
  std::string queue;
  std::string resource;
  /// A sentence that names the queue, resource and label but not `sub_cluster`. It is safe for a terminal.
  std::string message;
  /// The label of the partition that it is about. Empty for the default one, and if it is about none.
  std::string partition;
};

struct AuditOptions {
  /// The only partition to check. Without one, all are checked.
  std::optional<std::string> partition;
  /// A sub-cluster whose numbers disagree is read again after this long, and only what has stood still in
  /// between is an error. Zero reads once and trusts it, which suits saved replies.
  std::chrono::milliseconds jmx_cache = std::chrono::seconds(10);
  /// By sub-cluster, the paths of parents that create queues on demand although their replies do not say so.
  std::map<std::string, std::vector<std::string>> auto_create;
};

struct Audit {
  /// The gravest first.
  std::vector<Finding> findings;
  /// What was read: the queues are summed over the sub-clusters.
  int sub_clusters = 0;
  std::int64_t queues = 0;

  std::int64_t count(Severity severity) const;
  bool has(FindingKind kind) const;
};

/// Reads all sources at once. One that fails becomes a `kUnreadable` error. Throws an `InputError` if none
/// has the partition.
Audit audit(std::span<const SubClusterSource> sources, const AuditOptions& options = {},
            const std::stop_token& stop = {});

void write_json(const Audit& audit, std::ostream& out);

}  // namespace fedq::yarn
