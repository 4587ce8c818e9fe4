#include "change/inherit.h"

#include <algorithm>
#include <set>

#include "fedq/model/editor_of.h"

namespace fedq::model {
namespace {

std::vector<std::string> allowed_ids(const Federation& top, const GlobalPolicy& policy) {
  std::vector<std::string> ids = policy.absent_allowed;
  for (const SubClusterId sub_cluster : *policy.allowed) ids.push_back(top.name(sub_cluster));
  return ids;
}

/// A sub-cluster may yet create a queue that the partition lacks. Returns whether there was any to state.
bool inherit_absent_queues(const Federation& top, const Federation& partition, FederationBuilder& builder) {
  std::vector<AbsentQueue> queues = top.absent_queues();
  for (const QueueId queue : top.queues()) {
    if (top.policy(queue).allowed && top.tree().name(queue) != QueueTree::kSelf)
      queues.push_back({top.path(queue), allowed_ids(top, top.policy(queue))});
  }
  std::set<std::string_view> known;
  for (const AbsentQueue& absent : partition.absent_queues()) known.insert(absent.path);
  std::erase_if(queues, [&](const AbsentQueue& queue) {
    return known.contains(queue.path) || partition.find_queue(queue.path);
  });
  for (const AbsentQueue& queue : queues) builder.absent_queue(queue);
  return !queues.empty();
}

void inherit_allowed(const Federation& top, const GlobalPolicy& policy, const Federation& partition,
                     GlobalEditor editor) {
  std::vector<std::string> present;
  std::vector<std::string> absent;
  for (const std::string& id : allowed_ids(top, policy))
    (partition.find_sub_cluster(id) ? present : absent).push_back(id);
  editor.allowed(present, absent);
}

void inherit_needs(const Federation& top, const GlobalPolicy& policy, FederationBuilder& builder,
                   GlobalEditor editor) {
  std::vector<ResourceKey> needs;
  for (const ResourceId resource : *policy.needs) needs.push_back(builder.resource(top.name(resource)));
  for (const std::string& name : policy.absent_needs) needs.push_back(builder.resource(name));
  editor.needs(needs);
}

bool has_queues(const Federation& partition, SubClusterId sub_cluster) {
  return std::ranges::any_of(partition.tree().children(kRoot),
                             [&](QueueId queue) { return partition.exists(queue, sub_cluster); });
}

}  // namespace

Federation inherit(const Federation& top, const Federation& partition) {
  FederationBuilder builder(partition);
  bool has_changed = inherit_absent_queues(top, partition, builder);
  for (const SubClusterId sub_cluster : partition.sub_clusters()) {
    const SubCluster& own = partition.details(sub_cluster);
    const std::optional<SubClusterId> above = top.find_sub_cluster(own.id);
    if (!above) continue;
    SubClusterSettings settings = own;
    settings.frozen |= top.details(*above).frozen;
    settings.draining |= top.details(*above).draining;
    // A sub-cluster that lacks the label places nothing in it.
    settings.placement_rules |= top.details(*above).placement_rules && has_queues(partition, sub_cluster);
    if (settings == static_cast<const SubClusterSettings&>(own)) continue;
    builder.sub_cluster(own.id).settings(settings);
    has_changed = true;
  }
  for (const QueueId queue : top.queues()) {
    const GlobalPolicy& policy = top.policy(queue);
    const auto own = policy.allowed || policy.needs ? partition.find_queue(top.path(queue)) : std::nullopt;
    if (!own) continue;
    const bool takes_allowed = policy.allowed && !partition.policy(*own).allowed;
    const bool takes_needs = policy.needs && !partition.policy(*own).needs;
    if (!takes_allowed && !takes_needs) continue;
    const GlobalEditor editor = editor_of(partition.tree(), *own, builder.global_root());
    if (takes_allowed) inherit_allowed(top, policy, partition, editor);
    if (takes_needs) inherit_needs(top, policy, builder, editor);
    has_changed = true;
  }
  return has_changed ? std::move(builder).build() : partition;
}

}  // namespace fedq::model
