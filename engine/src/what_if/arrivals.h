// What one partition receives from the lost sub-clusters, and what it is left with.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "fedq/model/unroutable_work.h"

#include "what_if/routes.h"

namespace fedq::detail {

class Arrivals {
 public:
  explicit Arrivals(const PartitionBefore& partition) : partition_(partition) {}

  /// The amounts of `work` are by the resources of `source`. It belongs to so many `users`.
  void add(const Destination& destination, const Federation& source, const Work& work, double users);
  void add_unroutable(const Origin& origin, const Work& work, const std::string& reason);
  bool empty() const { return arrivals_.empty() && unroutable_.empty(); }

  /// Precondition: the builder goes on from this partition, and the lost sub-clusters are removed.
  Federation finish(FederationBuilder builder) const;

 private:
  struct Arrival {
    /// Its containers are estimated for the parts that do not count them.
    Work work;
    bool is_counted = false;
    double users = 0;

    void add(const Work& more);
  };

  /// Returns whether there were any.
  bool create_queues(FederationBuilder& builder) const;
  void state_load(const Destination& destination, Arrival arrival, FederationBuilder& builder) const;
  void remember_needs(QueueId leaf, FederationBuilder& builder) const;

  const PartitionBefore& partition_;
  std::map<Destination, Arrival> arrivals_;
  /// By leaf, lost sub-cluster and reason.
  std::map<std::tuple<QueueId, std::string_view, std::string>, AmountMap> unroutable_;
};

}  // namespace fedq::detail
