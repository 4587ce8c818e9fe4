// What is known of a federation that is followed over time.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/engine/coordinator.h"
#include "fedq/io/yarn/audit.h"

namespace fedq::documents {

using Clock = std::chrono::steady_clock;

struct AuditRun {
  yarn::Audit audit;
  /// The audit ended with an error, and its only finding is that error.
  bool broke_off = false;
  /// The label of the partition that the service has at its top level.
  std::string top_level;
  Clock::time_point ended = Clock::now();
};

struct ApplyRun {
  enum class Outcome : std::uint8_t { kApplied, kUnchanged, kRefused, kFailed, kStandby };
  static constexpr std::array<std::string_view, 5> kOutcomeNames{"applied", "unchanged", "refused", "failed",
                                                                 "standby"};

  Outcome outcome = Outcome::kFailed;
  std::string message;
  Clock::time_point ended = Clock::now();

  std::string_view outcome_name() const { return kOutcomeNames.at(static_cast<std::size_t>(outcome)); }
};

struct FederationStatus {
  /// Never null.
  std::shared_ptr<const Publication> publication = std::make_shared<const Publication>();
  Clock::time_point published;
  /// For each sub-cluster that is not fresh, by id: the last federation that had it, if any did.
  std::map<std::string, Federation> last_seen;

  /// The last run of each, if there was one.
  std::shared_ptr<const AuditRun> audit;
  std::optional<ApplyRun> apply;
  /// The number of runs by outcome. Empty unless apply runs periodically.
  std::optional<std::array<std::int64_t, ApplyRun::kOutcomeNames.size()>> apply_runs;
};

/// Whether the sub-cluster is left out of the solve, so that its queues and their load are not known.
bool is_unknown(const SubClusterStatus& sub_cluster);

/// Why the publication has no solution, as part of a sentence.
std::string why_unsolved(const Publication& publication);

/// The top level's, and then those that only another partition has, each of which names that.
std::vector<std::string> warnings_of_all_partitions(const Solution& solution);

inline double seconds_since(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

}  // namespace fedq::documents
