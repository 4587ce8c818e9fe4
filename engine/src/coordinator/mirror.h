// What the feeds have reported so far, and the federation that it adds up to, with all its partitions.
//
// Every partition lists every sub-cluster that answers, so one that lacks the label has no capacity there. A
// partition stays for as long as a sub-cluster that had it is down, since its work has not gone anywhere
// else.
#pragma once

#include <map>
#include <variant>

#include "fedq/engine/snapshot.h"

#include "coordinator/partition_mirror.h"

namespace fedq::detail {

struct PollFailure {
  std::string why;
  bool bad_input = false;
  /// It was a `MistakenIdentity`.
  bool voids_state = false;
};
using PollResult = std::variant<Poll, PollFailure>;

class Mirror {
 public:
  /// Throws an `InputError` if two feeds have one id.
  Mirror(std::span<const std::shared_ptr<Feed>> feeds, FederationSettings settings);

  /// These change all that they should, or throw and change nothing. `take` returns whether there was news.
  bool take(std::size_t feed, const Poll& poll);
  void leave_out(std::size_t feed, const std::string& reason);
  /// Every feed's first poll, or why it failed, with one build for all.
  void take_all(std::span<const PollResult> polls);
  /// Shows the load to the settings' memories of needs. Returns whether that has changed the federation.
  bool remember();

  /// Empty while no feed has a state.
  const std::optional<Federation>& federation() const { return federation_; }
  /// Whether the federation is one that the only feed gave whole.
  bool is_given_whole() const { return reports_.given.has_value(); }

 private:
  /// What a partition that appears has to learn about a feed.
  struct Member {
    /// Its capacity in a partition that it lacks. Empty unless it has a state.
    std::optional<AmountMap> nothing;
    std::optional<std::string> why_absent;
  };
  /// A copy is cheap, so each step is tried on one.
  struct Reports {
    PartitionMirror top;
    std::map<std::string, PartitionMirror> others;  ///< By label.
    std::vector<Member> members;                    ///< By feed.
    std::optional<Federation> given;
  };

  bool is_news(std::size_t feed, const Poll& poll) const;
  void note(Reports& reports, std::size_t feed, const Poll& poll) const;
  static void note_absence(Reports& reports, std::size_t feed, const std::string& reason);
  PartitionMirror start_partition(const Reports& reports, const std::string& label) const;
  void commit(Reports reports);

  FederationSettings settings_;
  std::vector<std::string> ids_;  ///< By feed.
  Reports reports_;
  std::optional<Federation> federation_;
};

}  // namespace fedq::detail
