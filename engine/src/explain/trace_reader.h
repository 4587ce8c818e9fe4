// Reads each queue's part of a trace. What siblings have in common is worked out once.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "fedq/model/explanation.h"
#include "fedq/model/queue_tree.h"

#include "rounds/trace.h"

namespace fedq::detail {

class TraceReader {
 public:
  TraceReader(QueueTree tree, Trace trace, bool by_shares, std::size_t longest_list);

  /// All but `resource`, `ideal`, `follows_memory` and `stops`.
  Derivation derive(QueueId queue);

 private:
  /// A queue, then its ancestors.
  using Line = std::span<const QueueId>;

  std::optional<RoundGain> gain_in(std::size_t round_index, Line line);
  std::vector<QueueAmount> lenders(Round round, Line line);
  const std::vector<QueueAmount>& lenders_under(QueueId parent);
  std::optional<Split> split_of(std::size_t round_index, QueueId child);
  Split::Taker taker(std::size_t round_index, QueueId queue) const;

  QueueTree tree_;
  Trace trace_;
  bool by_shares_;
  std::size_t longest_list_;
  /// Sums over each queue's children.
  std::vector<double> child_weights_;
  std::vector<double> child_guarantees_;
  std::vector<bool> children_differ_in_priority_;
  std::map<QueueId, std::vector<QueueAmount>> lenders_;
  /// By round and parent.
  std::map<std::pair<std::size_t, QueueId>, std::vector<QueueAmount>> gains_;
};

}  // namespace fedq::detail
