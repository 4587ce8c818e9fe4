// Where one queue's share came from, what stopped it, and what holds the queue back today. Fractional values
// are exact ones, before rounding.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fedq/model/fairness.h"
#include "fedq/model/ids.h"
#include "fedq/model/round.h"
#include "fedq/model/wait.h"

namespace fedq {

/// How a parent handed down what it received in one round. Those that end with the same
/// (total − guarantee) ÷ weight were still rising at the end; one that ends lower had met a limit.
struct Split {
  struct Taker {
    QueueId queue = kRoot;
    double guarantee = 0;
    double weight = 0;
    double gained = 0;
    double total = 0;
    std::int32_t priority = 0;
  };

  QueueId parent = kRoot;
  std::vector<Taker> takers;  ///< The children that gained, largest gain first.
  /// It evened out total ÷ weight instead, as the Fair Scheduler and the Spare round do.
  bool from_zero = false;
  /// Priorities differ among the takers, so only those of one priority were evened out.
  bool by_priority = false;
};

/// What one round did for the queue.
struct RoundGain {
  Round round = Round::kKeep;
  /// The queue that the round raised: this one, or the ancestor that handed the gain down. It is this one
  /// too, with `target` their sum, when the round raised queues below it.
  QueueId through = kRoot;
  double target = 0;  ///< That of `through`.
  double gained = 0;
  double total = 0;  ///< The queue's, after the round.
  /// For what was handed down: the queues under `through`, beside the line down to this one, that end below
  /// their guarantee, and by how much. `through` itself stands for guarantee that no child holds. Largest
  /// first.
  std::vector<QueueAmount> lenders;
  /// From `through` down to this queue, wherever several children gained.
  std::vector<Split> splits;
};

/// One reason why the ideal is no higher.
struct Stop {
  enum class Kind {
    kWant,            ///< Its ideal is its whole want: in `sub_cluster`, or everywhere if that is empty.
    kGlobalMax,       ///< `queue`, this one or an ancestor, is at its global max.
    kLocalMax,        ///< `queue` is at its max in `sub_cluster`.
    kFullSubCluster,  ///< All of `sub_cluster` is given out.
    kUserLimit,       ///< The leaf `queue` has all that its users may hold together.
    kPriority,        ///< Siblings of `queue` with a higher priority, the `sharers`, borrow `limit` first.
  };

  Kind kind = Kind::kWant;
  QueueId queue = kRoot;
  std::optional<SubClusterId> sub_cluster;
  ResourceId resource{};
  Amount limit = 0;
  std::vector<QueueAmount> sharers;  ///< The leaves that fill the limit, largest first.
};

/// The story of one resource, or under `dominant` of the queue's share. Then `resource` is its dominant
/// resource, `guarantee` is the share of the work that its guarantees owe it, and all figures are shares but
/// for `ideal` and those in `stops`.
struct Derivation {
  ResourceId resource{};
  /// The queue whose guarantee is enforced for this one: itself or an ancestor. Empty if they lie below it.
  std::optional<QueueId> holder;
  double guarantee = 0;
  double weight = 0;
  double sibling_weight = 0;             ///< Of all its parent's children, this one too.
  std::optional<std::int32_t> priority;  ///< Set if its parent's children differ in priority.
  /// Sums over its leaves.
  double reach = 0;
  double claim = 0;
  double today = 0;
  double safe = 0;
  std::vector<RoundGain> rounds;  ///< In the order run. Their gains add up to `total`.
  double total = 0;
  Amount ideal = 0;
  /// The part of `ideal` in sub-clusters that schedule by memory alone. No round gives it.
  Amount follows_memory = 0;
  /// The part of `ideal` that is unlabelled work on idle nodes of a shareable label. No round gives it.
  Amount unlabelled = 0;
  std::vector<Stop> stops;
};

/// What a queue holds above its ideal, in one resource.
struct Preemption {
  ResourceId resource{};
  Amount amount = 0;         ///< As `Solution::preempt`.
  Amount unpreemptable = 0;  ///< The part of it for which preemption is off.
};

struct Explanation {
  QueueId queue = kRoot;
  Fairness fairness = Fairness::kEach;
  /// One per resource under `each`, memory alone under `memory`, and one for the share under `dominant`.
  std::vector<Derivation> derivations;
  std::vector<std::string> warnings;  ///< As `Solution::warnings`.
  /// By kind, and then sub-cluster. Each leaf is in at least one wherever it has pending work.
  std::vector<Wait> waits;
  std::vector<Preemption> preemptions;  ///< Only those above 0.
};

}  // namespace fedq
