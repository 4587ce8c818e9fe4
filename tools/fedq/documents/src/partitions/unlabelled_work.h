#pragma once

#include "fedq/model/federation.h"
#include "fedq/model/scheduler_rules.h"
#include "fedq/model/unlabelled.h"

namespace fedq::documents {

/// The part of each used amount in a partition that is unlabelled work on idle nodes. A parent's is the sum
/// of its leaves'.
class UnlabelledWork {
 public:
  explicit UnlabelledWork(const Federation& partition)
      : all_(partition),
        labelled_(without_unlabelled_work(partition)),
        is_possible_(stated_rules(partition).unlabelled) {}

  /// Whether some queue could have any.
  bool is_possible() const { return is_possible_; }

  Amount of(QueueId queue, SubClusterId sub_cluster, ResourceId resource) const {
    return all_.used(queue, sub_cluster, resource) - labelled_.used(queue, sub_cluster, resource);
  }
  Amount of(QueueId queue, ResourceId resource) const {
    Amount sum = 0;
    if (!is_possible_) return sum;
    for (const SubClusterId sub_cluster : all_.sub_clusters()) sum += of(queue, sub_cluster, resource);
    return sum;
  }

 private:
  Federation all_;
  Federation labelled_;
  bool is_possible_;
};

}  // namespace fedq::documents
