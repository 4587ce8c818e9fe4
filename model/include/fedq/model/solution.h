#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fedq/model/federation.h"

namespace fedq {

struct Allocation;

/// Every queue's global capacity and ideal allocation. Immutable, cheap to copy and safe to share between
/// threads. It keeps the federation that it was solved from, whose ids it takes.
class Solution {
 public:
  struct Parts {
    Federation federation;
    bool isolated = false;
    std::vector<std::shared_ptr<const Allocation>> allocations;  ///< By resource.
    std::vector<std::string> warnings;
    std::vector<double> shares;  ///< By queue, or empty.
    std::vector<Solution> partitions;
  };
  explicit Solution(Parts parts);

  const Federation& federation() const { return parts_->federation; }
  /// One for each of the federation's other partitions, in their order. All else here is of the top level.
  const std::vector<Solution>& partitions() const { return parts_->partitions; }
  const Parts& parts() const { return *parts_; }
  Fairness fairness() const { return parts_->federation.fairness(); }
  /// Whether `ideal` is what each ResourceManager gives when it acts alone.
  bool isolated() const { return parts_->isolated; }
  /// The federation's warnings, then the solver's.
  const std::vector<std::string>& warnings() const { return parts_->warnings; }

  Amount guaranteed(QueueId queue, ResourceId resource) const;
  Amount max(QueueId queue, ResourceId resource) const;
  Amount used(QueueId queue, ResourceId resource) const;
  Amount pending(QueueId queue, ResourceId resource) const;
  Amount ideal(QueueId queue, ResourceId resource) const;
  Amount preempt(QueueId queue, ResourceId resource) const;

  Amount ideal(QueueId queue, SubClusterId sub_cluster, ResourceId resource) const;
  Amount preempt(QueueId queue, SubClusterId sub_cluster, ResourceId resource) const;

  /// The total size of the work that the queue is granted, where a bundle's size is its largest amount as a
  /// fraction of the federation's capacity. Only a solution under `dominant` has it.
  std::optional<double> share(QueueId queue) const {
    return parts_->shares.empty() ? std::nullopt : std::optional(parts_->shares[index(queue)]);
  }

  /// The whole matrix; include "fedq/model/matrices.h" to read it.
  const Allocation& allocation(ResourceId resource) const;

 private:
  std::shared_ptr<const Parts> parts_;
};

}  // namespace fedq
