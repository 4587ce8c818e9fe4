// Where an application runs that names no label: in the partition of its queue's default label, which each
// sub-cluster sets for itself.
#pragma once

#include <optional>
#include <vector>

#include "weights/admission.h"

namespace fedq::detail {

class DefaultLabels {
 public:
  /// The counterpart of one of the top level's cells in another partition, which may lack either part.
  struct Place {
    std::size_t partition = 0;  ///< Among the federation's others.
    std::optional<QueueId> queue;
    std::optional<SubClusterId> sub_cluster;
  };

  explicit DefaultLabels(const Federation& federation);

  /// Empty if the application runs at the top level, or in a partition that the federation does not have.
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
