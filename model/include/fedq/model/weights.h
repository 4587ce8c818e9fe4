#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "fedq/model/federation.h"

namespace fedq {

/// Where each leaf's next application should go. Immutable, cheap to copy and safe to share between threads.
/// It keeps the federation that it was computed from, whose ids it takes.
///
/// They are for an application that names no label, and so runs in its queue's default label's partition.
class Weights {
 public:
  /// `rows` has a row per queue and a column per sub-cluster. Each row adds up to 1 or is all 0.
  /// `unroutable` are the leaves that take applications and whose row is 0.
  Weights(Federation federation, std::vector<double> rows, std::vector<QueueId> unroutable = {},
          std::vector<Weights> partitions = {});

  const Federation& federation() const { return parts_->federation; }
  /// For an application that names a label: one for each other partition. The top level's own come first,
  /// if some queue's default label is another's. Each one's federation is that partition alone.
  const std::vector<Weights>& partitions() const { return parts_->partitions; }

  /// By sub-cluster. The root's are for queues that fedq does not know; other parents' are 0.
  std::span<const double> of(QueueId queue) const {
    return {parts_->rows.data() + index(queue) * parts_->width, parts_->width};
  }
  double of(QueueId queue, SubClusterId sub_cluster) const { return of(queue)[index(sub_cluster)]; }
  /// Whether any of its weights is above 0.
  bool routes(QueueId queue) const;
  /// The sub-cluster that a uniform `draw` from [0, 1) selects, if the queue has anywhere to go.
  std::optional<SubClusterId> pick(QueueId queue, double draw) const;

  /// The leaves with nowhere to go, in order.
  const std::vector<QueueId>& unroutable() const { return parts_->unroutable; }

 private:
  struct Parts {
    Federation federation;
    std::size_t width;
    std::vector<double> rows;
    std::vector<QueueId> unroutable;
    std::vector<Weights> partitions;
  };

  std::shared_ptr<const Parts> parts_;
};

/// The weights for an application that names this label, with no other partition. Throws an `InputError` if
/// there is no such partition.
Weights only_partition(const Weights& weights, std::string_view label);

/// The queue that users name to run in `leaf`: the leaf itself, or the parent that a `(self)` stands in for.
QueueId submitted_as(const QueueTree& tree, QueueId leaf);

}  // namespace fedq
