#include <algorithm>

#include "fedq/engine/weights.h"

#include "weights/default_labels.h"

namespace fedq {
namespace {

using detail::Admission;
using detail::only;
using detail::ResourceSet;

std::optional<std::vector<std::string>> allowed_ids(const Federation& federation, QueueId queue) {
  while (queue != kRoot && !federation.policy(queue).allowed) queue = federation.tree().parent(queue);
  const GlobalPolicy& policy = federation.policy(queue);
  if (!policy.allowed) return std::nullopt;
  std::vector<std::string> ids = policy.absent_allowed;
  for (const SubClusterId sub_cluster : *policy.allowed) ids.push_back(federation.name(sub_cluster));
  std::ranges::sort(ids);
  return ids;
}

RoutingRule rule_of(const Federation& federation, const Admission& admission, QueueId queue,
                    Admission::Subject subject) {
  RoutingRule rule{.allowed = allowed_ids(federation, queue)};
  const ResourceSet custom = admission.custom();
  const bool is_stated = federation.needs(queue).has_value();
  std::vector<std::string>& needs = is_stated ? rule.needs : rule.inferred_needs;
  for (const ResourceId resource : federation.resources()) {
    if ((admission.needs(queue) & custom & only(resource)) != 0) needs.push_back(federation.name(resource));
  }
  for (const std::string& name :
       is_stated ? federation.absent_needs(queue) : federation.policy(queue).has_needed) {
    if (!federation.find_resource(name)) needs.push_back(name);
  }
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    rule.hindrances.push_back(admission.hindrances(queue, sub_cluster, subject));
    if ((rule.hindrances.back() & hindrance::kNoSuchQueue) != 0) continue;
    const ResourceSet denied = admission.denied(queue, sub_cluster) & custom;
    for (const ResourceId resource : federation.resources()) {
      if ((denied & only(resource)) != 0) rule.denied[resource].push_back(sub_cluster);
    }
  }
  return rule;
}

/// Replaces what a rule says of the sub-clusters in which the queue has a default label.
class LabelRules {
 public:
  explicit LabelRules(const Federation& federation) : federation_(federation), labels_(federation) {}

  RoutingRule follow(RoutingRule rule, QueueId queue, Admission::Subject subject) const {
    if (!labels_.any()) return rule;
    std::map<std::size_t, RoutingRule> by_partition;
    bool runs_at_top_level = false;
    bool is_new_there = false;
    for (const SubClusterId sub_cluster : federation_.sub_clusters()) {
      Hindrances& found = rule.hindrances[index(sub_cluster)];
      if (!labels_.runs_elsewhere(queue, sub_cluster)) {
        runs_at_top_level = runs_at_top_level || (found & hindrance::kNoSuchQueue) == 0;
        continue;
      }
      for (auto& [resource, denied] : rule.denied) std::erase(denied, sub_cluster);
      // Without nodes of its label, the queue can hold nothing there.
      found = (found & kOfTheQueue) | hindrance::kMaxOfZero;
      const std::optional<detail::DefaultLabels::Place> place = labels_.place(queue, sub_cluster);
      if (!place) continue;
      const Federation& partition = labels_.federation(place->partition);
      if (!by_partition.contains(place->partition)) {
        by_partition[place->partition] =
            rule_of(partition, labels_.admission(place->partition), place->queue,
                    place->is_new_child ? Admission::Subject::kNewChild : subject);
      }
      take_cell(by_partition[place->partition], partition, place->sub_cluster, sub_cluster, rule);
      is_new_there = place->is_new_child;
      if (is_new_there && !federation_.allows(queue, sub_cluster)) found |= hindrance::kNotAllowed;
    }
    std::erase_if(rule.denied, [](const auto& entry) { return entry.second.empty(); });
    for (auto& [resource, denied] : rule.denied) std::ranges::sort(denied);
    if (runs_at_top_level || by_partition.size() != 1) return with_allowed_by_cell(std::move(rule));
    const RoutingRule& there = by_partition.begin()->second;
    return {there.allowed && !is_new_there ? there.allowed : rule.allowed, there.needs, there.inferred_needs,
            rule.hindrances, rule.denied};
  }

 private:
  static constexpr Hindrances kOfTheQueue =
      hindrance::kDraining | hindrance::kClosed | hindrance::kNoSuchQueue | hindrance::kNotAllowed;

  /// No one partition's list holds for all, so it is made of what each sub-cluster's partition says.
  RoutingRule with_allowed_by_cell(RoutingRule rule) const {
    std::vector<std::string> all;
    for (const SubClusterId sub_cluster : federation_.sub_clusters())
      all.push_back(federation_.name(sub_cluster));
    std::vector<std::string> allowed = rule.allowed.value_or(all);
    for (const SubClusterId sub_cluster : federation_.sub_clusters()) {
      std::erase(allowed, federation_.name(sub_cluster));
      if ((rule.hindrances[index(sub_cluster)] & hindrance::kNotAllowed) == 0)
        allowed.push_back(federation_.name(sub_cluster));
    }
    std::ranges::sort(allowed);
    if (rule.allowed || allowed.size() < all.size()) rule.allowed = std::move(allowed);
    return rule;
  }

  void take_cell(const RoutingRule& there, const Federation& partition, SubClusterId same,
                 SubClusterId sub_cluster, RoutingRule& rule) const {
    const Hindrances found = there.hindrances[index(same)];
    if ((found & hindrance::kNoNodes) != 0) return;
    Hindrances& hindrances = rule.hindrances[index(sub_cluster)];
    hindrances = (hindrances & hindrance::kClosed) | found;
    for (const auto& [resource, denied] : there.denied) {
      const std::optional<ResourceId> own = federation_.find_resource(partition.name(resource));
      if (own && std::ranges::count(denied, same) > 0) rule.denied[*own].push_back(sub_cluster);
    }
  }

  const Federation& federation_;
  detail::DefaultLabels labels_;
};

/// It is like a new child of its nearest ancestor, but for its own `allowed`.
RoutingRule rule_of(const Federation& federation, const Admission& admission, const LabelRules& labels,
                    const AbsentQueue& absent) {
  std::optional<QueueId> ancestor;
  for (std::string_view path = absent.path; !ancestor && path.find('.') != std::string_view::npos;) {
    path = path.substr(0, path.rfind('.'));
    ancestor = federation.find_queue(path);
  }
  const QueueId parent = ancestor.value_or(kRoot);
  constexpr auto kSubject = Admission::Subject::kNewChild;
  RoutingRule rule = labels.follow(rule_of(federation, admission, parent, kSubject), parent, kSubject);
  rule.allowed = absent.allowed;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    Hindrances& hindrances = rule.hindrances[index(sub_cluster)];
    hindrances &= static_cast<Hindrances>(~hindrance::kNotAllowed);
    if (std::ranges::count(absent.allowed, federation.name(sub_cluster)) == 0)
      hindrances |= hindrance::kNotAllowed;
  }
  return rule;
}

}  // namespace

RoutingRules routing_rules(const Federation& federation) {
  const Admission admission(federation);
  const LabelRules labels(federation);
  const auto rule_for = [&](QueueId queue, Admission::Subject subject) {
    return labels.follow(rule_of(federation, admission, queue, subject), queue, subject);
  };
  RoutingRules rules;
  for (const QueueId queue : federation.queues()) {
    if (queue == kRoot || admission.takes_applications(queue)) {
      rules[rule_for(queue, Admission::Subject::kItself)].leaves.push_back(queue);
    }
    // A sub-cluster that fedq cannot see may have children of any queue, a leaf's too.
    const GlobalPolicy& policy = federation.policy(queue);
    if (federation.creates_children(queue) || policy.allowed || policy.needs) {
      rules[rule_for(queue, Admission::Subject::kNewChild)].parents.push_back(queue);
    }
  }
  for (const AbsentQueue& absent : federation.absent_queues())
    rules[rule_of(federation, admission, labels, absent)].absent.push_back(absent.path);
  return rules;
}

}  // namespace fedq
