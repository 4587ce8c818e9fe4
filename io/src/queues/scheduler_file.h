// What both schedulers' files have in common. `with_queues` knows no more of them than this.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fedq/model/delta.h"

namespace fedq::queues {

/// What a scheduler would make of its file, in one partition of one sub-cluster.
struct ConfiguredQueues {
  /// A `whole` change with parents first, and without capacity, load or `frozen`. It has the queues that the
  /// file names, and those of the present ones that the scheduler would create on demand.
  SubClusterChange change;
  /// The mode that is nearest to how the scheduler would work, if the file tells.
  std::optional<Fairness> fairness;
  std::vector<std::string> warnings;
};

class SchedulerFile {
 public:
  virtual ~SchedulerFile() = default;

  virtual const std::string& source_name() const = 0;
  /// The node labels on which it gives some queue a capacity.
  virtual std::vector<std::string> labels() const = 0;
  /// The names of the limits that it sets and that fedq does not model, each once.
  virtual std::vector<std::string> unmodelled_limits() const = 0;
  /// `partition` has the sub-cluster's capacity, and its present queues, load and users. Throws an
  /// `InputError` for what Hadoop would refuse at that capacity.
  virtual ConfiguredQueues configure(const Federation& partition, SubClusterId sub_cluster) const = 0;
};

}  // namespace fedq::queues
