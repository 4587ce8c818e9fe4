#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "fedq/io/result.h"

namespace fedq {

/// What differs between two results, matched by name. Order, warnings and the results' names do not count.
/// Its ids are positions in its own lists of names, which join those of both results. All but
/// `partitions` is of one partition, the top level.
struct Comparison {
  struct Change {
    std::optional<SubClusterId> sub_cluster;  ///< Empty for the whole federation.
    ResourceId resource{};
    Quantity quantity{};
    Amount before = 0;
    Amount after = 0;
  };
  struct ShareChange {
    double before = 0;
    double after = 0;
  };
  enum class Status { kChanged, kAdded, kRemoved };
  struct Row {
    std::string path;
    Status status = Status::kChanged;
    /// By resource, then sub-cluster with the whole federation first, then quantity.
    std::vector<Change> changes;
    std::optional<ShareChange> share;
  };

  std::vector<std::string> resources;
  std::vector<std::string> sub_clusters;
  /// Only those that differ, in the order of `before`, then the added ones.
  std::vector<Row> queues;
  /// What has nowhere to go in the second result alone.
  std::vector<UnroutableWork> unroutable_work;

  /// Empty if two results of one partition each were compared, whatever their labels.
  std::optional<std::string> partition;
  /// Every queue of a partition that is added or removed is so too.
  Status status = Status::kChanged;
  /// The others that differ, in the same order as the queues.
  std::vector<Comparison> partitions;

  bool differs_at_top_level() const { return !queues.empty() || !unroutable_work.empty(); }
  bool has_differences() const { return differs_at_top_level() || !partitions.empty(); }
};

/// Amounts are compared exactly. Shares are compared if both results have them, and count as equal within
/// 0.001% of the larger plus 1e-9. If either result has several partitions they are matched by label, and
/// the top level is the default one if either has that.
Comparison compare(const Result& before, const Result& after);
/// Only the partition with this label. Throws an `InputError` if neither result has it.
Comparison compare(const Result& before, const Result& after, const std::string& label);

/// "changed", "added" or "removed".
std::string_view to_string(Comparison::Status status);

/// As JSON, in the format of docs/commands.md.
void write_comparison(const Comparison& comparison, std::ostream& out);

}  // namespace fedq
