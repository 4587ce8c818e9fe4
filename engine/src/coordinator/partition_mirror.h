// What the feeds have reported of one partition, and the federation that it adds up to.
//
// Every change is stated on one builder. A change of load is also applied to the federation directly. After
// any other, the federation is built anew from that builder, sorted. So it never depends on the order in
// which changes came, and a queue or sub-cluster that comes back finds its global settings again.
#pragma once

#include "fedq/engine/snapshot.h"
#include "fedq/model/federation_builder.h"

namespace fedq::detail {

/// A call that throws may leave it half changed. A copy is cheap, so try each step on one.
class PartitionMirror {
 public:
  /// What a poll says of this partition.
  struct Report {
    const SubClusterChange& change;
    std::optional<Fairness> fairness;
    const std::vector<std::string>& warnings;
  };

  /// `ids` are the feeds'. Of the settings, it reads only those that are for a top level.
  PartitionMirror(std::vector<std::string> ids, FederationSettings settings);

  bool is_news(std::size_t feed, const Report& report) const;
  /// Call `build` after these three.
  void take(std::size_t feed, const Report& report);
  /// The sub-cluster answers, and has no such partition. `nothing` is its capacity there.
  void note_lack(std::size_t feed, const AmountMap& nothing);
  void note_absence(std::size_t feed, const std::string& reason);
  void build();

  /// Shows the load to the settings' memory of needs. Returns whether that has changed the federation.
  bool remember();

  /// Empty while no feed has a state.
  const std::optional<Federation>& federation() const { return federation_; }
  bool has_state(std::size_t feed) const { return remarks_[feed].standing == Standing::kHasIt; }
  bool lacks_it(std::size_t feed) const { return remarks_[feed].standing == Standing::kLacksIt; }
  /// Whether any sub-cluster has the partition, or had it when it last answered.
  bool is_anywhere() const;

 private:
  enum class Standing : std::uint8_t { kUnknown, kHasIt, kLacksIt, kHadIt };

  /// What a feed's last poll said beside its change.
  struct Remarks {
    Standing standing = Standing::kUnknown;
    std::optional<Fairness> fairness;
    std::vector<std::string> warnings;
  };
  struct Constants {
    std::vector<std::string> ids;  ///< By feed.
    FederationSettings settings;
  };

  bool changes_only_load(std::size_t feed, const Report& report) const;
  bool is_complete() const;
  void remove_sub_cluster(std::size_t feed);
  std::optional<Federation> assemble() const;

  std::shared_ptr<const Constants> constants_;
  FederationBuilder statements_;
  std::vector<Remarks> remarks_;  ///< By feed.
  std::shared_ptr<const NeedsMemory::Needs> needs_;
  std::optional<Federation> federation_;
  bool is_outdated_ = false;
};

}  // namespace fedq::detail
