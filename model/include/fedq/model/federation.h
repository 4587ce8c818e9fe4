#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/model/fairness.h"
#include "fedq/model/ids.h"
#include "fedq/model/queue_tree.h"
#include "fedq/model/quota.h"
#include "fedq/model/settings.h"

namespace fedq {

struct Load;
struct Quotas;
struct UnroutableWork;

struct SubCluster : SubClusterSettings {
  std::string id;

  bool operator==(const SubCluster&) const = default;
};

/// How many containers make up a leaf cell's `used` and `pending`. 0 means that it is not stated.
struct Containers {
  Amount used = 0;
  Amount pending = 0;

  bool operator==(const Containers&) const = default;
};

/// What the `global` section says about one queue, beyond its guarantee and max. Nothing is inherited yet.
struct GlobalPolicy : GlobalSettings {
  std::optional<std::vector<SubClusterId>> allowed;
  std::optional<std::vector<ResourceId>> needs;
  /// The names in those two lists that the federation does not have just now.
  std::vector<std::string> absent_allowed;
  std::vector<std::string> absent_needs;
  /// Of a leaf: the resources that its work has needed lately, by name. A stated `needs` overrides them.
  std::vector<std::string> has_needed;

  bool operator==(const GlobalPolicy&) const = default;
};

/// A federation's memory grows with the product of these.
struct Dimensions {
  int queues = 0;
  int sub_clusters = 0;
  int resources = 0;
};

/// A global queue that no sub-cluster has just now. Its `allowed` still holds for the Router.
struct AbsentQueue {
  std::string path;
  std::vector<std::string> allowed;
};

using Time = std::chrono::sys_time<std::chrono::milliseconds>;

/// Every sub-cluster's queues, capacity and load at one moment, as they were stated. Immutable, cheap to
/// copy and safe to share between threads. `FederationBuilder` makes one.
///
/// All its ids and amounts are of one node partition, the top level. It may carry others in `partitions`.
class Federation {
 public:
  /// Only the model itself knows what they are.
  struct Parts;
  explicit Federation(std::shared_ptr<const Parts> parts);
  const Parts& parts() const { return *parts_; }

  const std::string& name() const;
  /// Its node label. The default partition's is empty.
  const std::string& partition() const;
  /// The other partitions, none of which carries any. Each has ids of its own, so match them by name.
  const std::vector<Federation>& partitions() const;
  /// When the state was read.
  std::optional<Time> time() const;
  Fairness fairness() const;
  /// What was odd about the input, as sentences.
  const std::vector<std::string>& warnings() const;

  const QueueTree& tree() const;
  IdRange<QueueId> queues() const;
  IdRange<SubClusterId> sub_clusters() const;
  IdRange<ResourceId> resources() const;

  /// These throw an `InputError` that suggests the nearest name.
  QueueId queue(std::string_view path) const;
  SubClusterId sub_cluster(std::string_view id) const;
  ResourceId resource(std::string_view name) const;

  std::optional<QueueId> find_queue(std::string_view path) const;
  std::optional<SubClusterId> find_sub_cluster(std::string_view id) const;
  std::optional<ResourceId> find_resource(std::string_view name) const;

  std::string path(QueueId queue) const;
  const std::string& name(SubClusterId sub_cluster) const;
  const std::string& name(ResourceId resource) const;

  const SubCluster& details(SubClusterId sub_cluster) const;
  const GlobalPolicy& policy(QueueId queue) const;
  bool exists(QueueId queue, SubClusterId sub_cluster) const;
  /// As they are stated. Where the queue does not exist, they are the defaults. A `(self)` leaf has those of
  /// the cell that it stands in for, without the priority and the weight.
  const CellSettings& settings(QueueId queue, SubClusterId sub_cluster) const;
  /// Whether any sub-cluster creates children of the queue on demand.
  bool creates_children(QueueId queue) const;
  /// Whether the queue or an ancestor accepts no application there.
  bool is_closed(QueueId queue, SubClusterId sub_cluster) const;
  /// Whether the queue or an ancestor is `unlabelled` there.
  bool is_unlabelled(QueueId queue, SubClusterId sub_cluster) const;
  /// By the nearest statement at or above the queue there. With none, it is the default partition's.
  std::string_view default_label(QueueId queue, SubClusterId sub_cluster) const;
  /// These four follow the nearest statement at or above the queue. With none, all are allowed and no need
  /// is stated.
  bool allows(QueueId queue, SubClusterId sub_cluster) const;
  const std::optional<std::vector<ResourceId>>& needs(QueueId queue) const;
  const std::vector<std::string>& absent_allowed(QueueId queue) const;
  const std::vector<std::string>& absent_needs(QueueId queue) const;
  const std::vector<AbsentQueue>& absent_queues() const;
  /// It is in no cell. Include "fedq/model/unroutable_work.h" to read it.
  const std::vector<UnroutableWork>& unroutable_work() const;

  Amount capacity(ResourceId resource) const;
  Amount capacity(SubClusterId sub_cluster, ResourceId resource) const;
  Amount used(QueueId queue, SubClusterId sub_cluster, ResourceId resource) const;
  Amount pending(QueueId queue, SubClusterId sub_cluster, ResourceId resource) const;
  Containers containers(QueueId leaf, SubClusterId sub_cluster) const;

  /// Whole matrices; include "fedq/model/matrices.h" to read them.
  const Quotas& quotas(ResourceId resource) const;
  const Load& load(ResourceId resource) const;

 private:
  std::shared_ptr<const Parts> parts_;
};

/// Every partition under that mode, or as it is if none is given. It shares all else, and ids stay the same.
Federation with_fairness(const Federation& federation, std::optional<Fairness> fairness);

}  // namespace fedq
