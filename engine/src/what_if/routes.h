// Where the Router could send the work of a lost sub-cluster.
//
// The rules are those of the router weights, with each leaf's needs as they were before the loss. Beyond
// them, a destination must let the leaf have every resource that the work itself asks for. Work that ran on
// its queue's default label is taken to have named none, and so follows the default label of each
// destination. Other work stays in its partition.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "weights/default_labels.h"
#include "what_if/layers.h"
#include "what_if/new_queues.h"

namespace fedq::detail {

/// One partition before the loss, with what it inherits from the top level. It is at its baseline, since what
/// `apply` has put in force must not change the ideal.
struct PartitionBefore {
  explicit PartitionBefore(const Federation& inherited);
  PartitionBefore(const PartitionBefore&) = delete;
  PartitionBefore& operator=(const PartitionBefore&) = delete;

  Federation federation;
  std::vector<Capacities<Narrow>> capacities;
  Admission admission;
  NewQueues new_queues;
};

struct Destination {
  int partition = 0;  ///< 0 is the top level, and the others follow.
  SubClusterId sub_cluster{};
  /// The leaf, or else the parent that creates `new_child`.
  QueueId queue = kRoot;
  std::string_view new_child;

  auto operator<=>(const Destination&) const = default;
};

struct Origin {
  int partition = 0;
  QueueId leaf = kRoot;
  std::string_view sub_cluster;
};

struct Route {
  std::vector<Destination> destinations;
  /// One for each of them, weighted by how often the work fits in the local maxima there.
  std::vector<Dealer::Taker> takers;
  /// Why there is none.
  std::string reason;
};

class Routes {
 public:
  Routes(const Federation& federation, std::span<const std::string> lost);

  int partition_count() const { return static_cast<int>(partitions_.size()); }
  const PartitionBefore& partition(int position) const { return partitions_[position]; }
  bool is_lost(std::string_view id) const;

  Route route(const Origin& origin, const Work& layer) const;

 private:
  /// A sub-cluster that remains. The cause is empty if its Router admits the queue.
  struct Candidate {
    std::string_view id;
    Destination destination;
    std::string cause;
  };

  std::vector<Candidate> candidates(const Origin& origin) const;
  Candidate candidate(int partition, Cell leaf) const;
  Candidate on_default_label(Cell leaf) const;
  /// The top level's leaf, if the work is taken to have named no label.
  std::optional<QueueId> leaf_without_label(const Origin& origin) const;
  /// Sets the cause if the work cannot run there, and else returns how often it fits.
  double weigh(const Federation& source, const Work& layer, Candidate& candidate) const;

  std::unordered_set<std::string_view> lost_;
  std::deque<PartitionBefore> partitions_;
  DefaultLabels labels_;
};

}  // namespace fedq::detail
