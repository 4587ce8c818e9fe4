#include "queues/fair/fair_file.h"

#include <algorithm>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "fedq/model/messages.h"

#include "queues/edit/fair_settings.h"
#include "queues/edit/rewritten_fair_file.h"
#include "queues/fair/allocations.h"
#include "queues/fair/maxima.h"
#include "queues/scheduler_file.h"

namespace fedq::queues {
namespace fair {
namespace {

constexpr std::string_view kDefaultQueue = "root.default";

std::string_view name_of(Policy policy) {
  return policy == Policy::kDrf ? "drf" : policy == Policy::kFifo ? "fifo" : "fair";
}

bool allows_child(Policy parent, Policy child) {
  return parent != Policy::kFifo && (parent != Policy::kFair || child != Policy::kDrf);
}

/// A queue that the scheduler would have, with what it inherits and hands down.
struct LoadedQueue {
  AllocatedQueue own;
  Policy policy = Policy::kFair;
  bool closed = false;
  bool has_children = false;
  bool has_named_children = false;
  /// By resource, and last for any other.
  std::vector<Ceiling> ceilings;
};

/// Loads the file as a ResourceManager does when it starts.
class QueueLoader {
 public:
  QueueLoader(const Allocations& file, const Federation& partition, SubClusterId sub_cluster)
      : file_(file), partition_(partition), sub_cluster_(sub_cluster) {
    for (const ResourceId resource : partition.resources())
      resources_.emplace_back(partition.name(resource), partition.capacity(sub_cluster, resource));
    resources_.emplace_back(kEveryResource, 0);
  }

  ConfiguredQueues configure() && {
    load_root();
    for (const AllocatedQueue& queue : std::span(file_.queues).subspan(1)) load_named(queue);
    const std::vector<QueueId> leaves = present_leaves();
    for (const QueueId leaf : leaves) load_present(leaf);
    const auto is_preemptable = [&](QueueId leaf) {
      return partition_.settings(leaf, sub_cluster_).preemptable;
    };
    // Whether the scheduler preempts at all is in yarn-site.xml.
    const bool preempts = leaves.empty() || std::ranges::any_of(leaves, is_preemptable);

    ConfiguredQueues result{
        .change = sub_cluster_change(), .fairness = Fairness::kDominant, .warnings = file_.warnings};
    result.change.cells.reserve(queues_.size());
    for (const LoadedQueue& queue : std::span(queues_).subspan(1))
      result.change.cells.push_back(cell_of(queue, preempts));
    warn_of_roots_max(result.warnings);
    // Present queues would tell whether this scheduler adds it.
    if (leaves.empty() && !file_.positions.contains(std::string(kDefaultQueue))) {
      result.warnings.push_back(fmt::format(
          "{} does not name {}, so it is left out; before Hadoop 3.4 the scheduler adds it with weight 1",
          file_.source_name, kDefaultQueue));
    }
    for (const CappedWarnings* warnings : {&not_created_, &unnamed_, &unknown_resources_})
      warnings->append_to(result.warnings);
    return result;
  }

 private:
  void load_root() {
    LoadedQueue root = with_defaults(file_.queues.front());
    for (const auto& resource : resources_) root.ceilings.push_back({.amount = resource.second});
    positions_.emplace(root.own.path, 0);
    queues_.push_back(std::move(root));
  }

  LoadedQueue with_defaults(AllocatedQueue own) const {
    if (!own.max) own.max = file_.default_max;
    const std::int32_t most_running =
        own.most_running_applications.value_or(file_.default_most_running_applications.value_or(1));
    const Policy policy = own.policy.value_or(file_.default_policy);
    return {.own = std::move(own), .policy = policy, .closed = most_running <= 0};
  }

  void load_named(const AllocatedQueue& named) {
    const auto parent = positions_.find(file_.queues[named.parent].path);
    if (parent == positions_.end()) return;
    LoadedQueue queue = with_defaults(named);
    const Policy above = queues_[parent->second].policy;
    if (allows_child(above, queue.policy) && (!named.is_parent || queue.policy != Policy::kFifo)) {
      queues_[parent->second].has_named_children = true;
      add(std::move(queue), parent->second);
      return;
    }
    not_created_.add([&] {
      return fmt::format("{}: Hadoop does not create {}, since {}", named.place, printable(named.path),
                         allows_child(above, queue.policy)
                             ? "the policy fifo is only for leaves"
                             : fmt::format("its policy is {} and its parent's is {}", name_of(queue.policy),
                                           name_of(above)));
    });
  }

  void add(LoadedQueue queue, std::size_t position_of_parent) {
    LoadedQueue& parent = queues_[position_of_parent];
    AllocatedQueue& own = queue.own;
    parent.has_children = true;
    own.parent = position_of_parent;
    own.preemptable = own.preemptable && parent.own.preemptable;
    queue.closed = queue.closed || parent.closed;
    queue.ceilings.reserve(resources_.size());
    for (const auto& [name, capacity] : resources_) {
      queue.ceilings.push_back(ceiling_below(parent.ceilings[queue.ceilings.size()],
                                             own.max ? own.max->of(name) : Quota(), min_of(own, name),
                                             capacity));
    }
    warn_of_unknown_resources(own.min);
    warn_of_unknown_resources(own.max);
    positions_.emplace(own.path, queues_.size());
    queues_.push_back(std::move(queue));
  }

  static Amount min_of(const AllocatedQueue& queue, std::string_view resource) {
    const Quota min = queue.min ? queue.min->of(resource) : Quota();
    return min.is_amount() ? min.amount() : 0;
  }

  std::vector<QueueId> present_leaves() const {
    const QueueTree& tree = partition_.tree();
    std::vector<QueueId> leaves;
    for (const QueueId queue : tree.queues()) {
      if (queue != kRoot && tree.is_leaf(queue) && partition_.exists(queue, sub_cluster_))
        leaves.push_back(tree.name(queue) == QueueTree::kSelf ? tree.parent(queue) : queue);
    }
    return leaves;
  }

  bool has_applications(QueueId leaf) const {
    const CellSettings& settings = partition_.settings(leaf, sub_cluster_);
    const auto resources = partition_.resources();
    return settings.at_am_limit || settings.at_application_limit ||
           std::any_of(resources.begin(), resources.end(), [&](ResourceId resource) {
             return partition_.used(leaf, sub_cluster_, resource) > 0 ||
                    partition_.pending(leaf, sub_cluster_, resource) > 0;
           });
  }

  /// The scheduler drops a queue that the file does not name as soon as it is empty.
  void load_present(QueueId leaf) {
    const std::string path = partition_.path(leaf);
    if (file_.positions.contains(path)) return;
    const bool is_default = path == kDefaultQueue;
    // By default the scheduler creates any queue that a submission names.
    const bool is_created =
        has_applications(leaf) &&
        (!file_.placement ||
         file_.placement->creates(path, file_.positions.contains(path.substr(0, path.rfind('.')))));
    if (!(is_default || is_created) || !create(path, false)) return;
    unnamed_.add([&] {
      return fmt::format(
          "{} does not name {}, which stays with weight 1 {}", file_.source_name, printable(path),
          is_created ? "as a queue that the scheduler creates on demand" : "as it does before Hadoop 3.4");
    });
  }

  /// Empty if the scheduler could not create the queue.
  std::optional<std::size_t> create(const std::string& path, bool is_parent) {
    if (const auto known = positions_.find(path); known != positions_.end())
      return queues_[known->second].own.is_parent ? std::optional(known->second) : std::nullopt;
    if (file_.positions.contains(path)) return std::nullopt;
    const std::optional<std::size_t> parent = create(path.substr(0, path.rfind('.')), true);
    if (!parent || !allows_child(queues_[*parent].policy, file_.default_policy)) return std::nullopt;
    add(with_defaults({.path = path, .is_parent = is_parent, .max = queues_[*parent].own.childrens_max}),
        *parent);
    return queues_.size() - 1;
  }

  bool creates_children(const LoadedQueue& queue) const {
    if (!queue.own.is_parent || !allows_child(queue.policy, file_.default_policy)) return false;
    if (file_.placement) return file_.placement->creates_children_of(queue.own.path);
    // The rules are in yarn-site.xml then. A parent without children is there for those that they create.
    const std::optional<QueueId> present = partition_.find_queue(queue.own.path);
    return (!queue.has_named_children && file_.positions.contains(queue.own.path)) ||
           (present && partition_.settings(*present, sub_cluster_).auto_create);
  }

  SubClusterChange sub_cluster_change() const {
    const bool has_drf = std::ranges::any_of(
        queues_, [](const LoadedQueue& queue) { return queue.has_children && queue.policy == Policy::kDrf; });
    return {.id = partition_.name(sub_cluster_),
            .whole = true,
            .tied = false,
            .schedules_by = SchedulesBy::kAll,
            .ranks_by = has_drf ? SchedulesBy::kAll : SchedulesBy::kMemory,
            .placement_rules = !file_.placement || file_.placement->moves_submissions(),
            .amounts_first = false,
            .auto_create = creates_children(queues_.front()),
            .closed = queues_.front().closed};
  }

  CellChange cell_of(const LoadedQueue& queue, bool preempts) const {
    CellChange cell{.queue = queue.own.path, .max = QuotaMap(), .min = AmountMap()};
    const Quota others = queue.ceilings.back().stated;
    for (std::size_t resource = 0; resource + 1 < resources_.size(); ++resource) {
      const std::string name(resources_[resource].first);
      const Quota max = queue.ceilings[resource].stated;
      if (max.is_stated() || others.is_stated()) cell.max->emplace(name, max);
      if (const Amount min = min_of(queue.own, name); min > 0) cell.min->emplace(name, min);
    }
    // The only amount that a file can give to every other resource is 0.
    if (others.is_stated())
      cell.max->emplace(kEveryResource, others.is_amount() ? Quota::of(Percentage{}) : others);
    const bool creates = creates_children(queue);
    cell.auto_create = creates;
    cell.closed = queue.closed || (queue.own.is_parent && !queue.has_children && !creates);
    if (!queue.has_children) cell.preemptable = preempts && queue.own.preemptable;
    cell.weight = queue.own.weight;
    cell.steady_share =
        queues_[queue.own.parent].policy == Policy::kDrf ? SchedulesBy::kAll : SchedulesBy::kMemory;
    return cell;
  }

  void warn_of_unknown_resources(const std::optional<Resources>& resources) {
    if (!resources) return;
    for (const auto& entry : resources->named) {
      const std::string& name = entry.first;
      if (name == kMemoryResource || name == "vcores" || partition_.find_resource(name)) continue;
      if (!seen_resources_.insert(name).second) continue;
      unknown_resources_.add([&] {
        return fmt::format(
            "{} names {}, which no sub-cluster has; Hadoop refuses the file unless yarn.resource-types lists "
            "it",
            resources->place, in_quotes(name));
      });
    }
  }

  void warn_of_roots_max(std::vector<std::string>& warnings) const {
    const AllocatedQueue& root = queues_.front().own;
    if (!root.max) return;
    for (const auto& [name, capacity] : resources_) {
      const Amount max = std::max(resolve_max(root.max->of(name), capacity), min_of(root, name));
      if (max >= capacity) continue;
      warnings.push_back(fmt::format(
          "{} holds root, and so all queues together, to {} of the {} {} in {}; that is not modelled",
          root.max->place, max, capacity, printable(name), printable(partition_.name(sub_cluster_))));
      return;
    }
  }

  const Allocations& file_;
  const Federation& partition_;
  SubClusterId sub_cluster_;
  /// With their capacities. The last stands for any other.
  std::vector<std::pair<std::string_view, Amount>> resources_;
  std::vector<LoadedQueue> queues_;
  std::map<std::string, std::size_t, std::less<>> positions_;
  std::set<std::string> seen_resources_;
  CappedWarnings not_created_{"queues that Hadoop does not create"};
  CappedWarnings unnamed_{"queues that stay without being named"};
  CappedWarnings unknown_resources_{"resources that no sub-cluster has"};
};

class AllocationFile final : public SchedulerFile {
 public:
  explicit AllocationFile(Allocations allocations) : allocations_(std::move(allocations)) {}

  const std::string& source_name() const override { return allocations_.source_name; }
  std::vector<std::string> labels() const override { return {}; }
  std::vector<std::string> unmodelled_limits() const override {
    return {allocations_.unmodelled_limits.begin(), allocations_.unmodelled_limits.end()};
  }
  ConfiguredQueues configure(const Federation& partition, SubClusterId sub_cluster) const override {
    return QueueLoader(allocations_, partition, sub_cluster).configure();
  }

 private:
  Allocations allocations_;
};

}  // namespace
}  // namespace fair

QueueFile fair_scheduler_file(const XmlDocument& document) {
  QueueFile file = std::make_shared<const fair::AllocationFile>(fair::read_allocations(document));
  const std::optional<XmlDocument> baseline = fair_baseline(document);
  return baseline ? rewritten_fair_file(fair_scheduler_file(*baseline), std::move(file)) : file;
}

}  // namespace fedq::queues
