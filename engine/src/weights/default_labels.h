// Where an application runs that names no label: in the partition of its queue's default label, which each
// sub-cluster sets for itself.
#pragma once

#include <optional>
#include <vector>

#include "weights/admission.h"

namespace fedq::detail {

class DefaultLabels {
 public:
  /// The counterpart of one of the top level's cells in another partition.
  struct Place {
    std::size_t partition = 0;  ///< Among the federation's others.
    QueueId queue = kRoot;
    SubClusterId sub_cluster{};
    /// The partition lacks the queue, and `queue` is the parent that may create it.
    bool is_new_child = false;
  };

  explicit DefaultLabels(const Federation& federation);

  /// False in a federation without other partitions, since it may have been picked from a larger one.
  bool runs_elsewhere(QueueId queue, SubClusterId sub_cluster) const;
  /// Precondition: it `runs_elsewhere`. Empty if the label, or its sub-cluster or queue, is not there.
  std::optional<Place> place(QueueId queue, SubClusterId sub_cluster) const;
  /// Whether some queue may have a place elsewhere.
  bool any() const { return any_; }

  /// With what it inherits from the top level. These two are worked out when they are first asked for.
  const Federation& federation(std::size_t partition) const;
  const Admission& admission(std::size_t partition) const;

 private:
  const Federation& top_;
  bool any_;
  mutable std::vector<std::optional<Federation>> federations_;
  mutable std::vector<std::optional<Admission>> admissions_;
};

}  // namespace fedq::detail
