// The names that get a stored policy.
//
// The Router looks a queue up exactly as it was submitted, and falls back on `*`. So a name without a policy
// escapes its queue's `allowed`.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "policy/stored_policy.h"

namespace fedq::policies {
namespace {

constexpr std::string_view kRootPrefix = "root.";
constexpr std::string_view kDefaultQueue = "default";

struct Leaf {
  std::string path;
  NamedQueue named;

  std::string short_name() const { return path.substr(path.rfind('.') + 1); }
  std::string below_root() const { return path.substr(kRootPrefix.size()); }
};

/// In the order of the tree, and then the absent queues. The first is the root, as `*`.
std::vector<Leaf> leaves_of(const QueueTree& tree, const RoutingRules& rules) {
  std::vector<Leaf> leaves;
  for (const auto& [rule, ruled] : rules) {
    for (const QueueId leaf : ruled.leaves)
      leaves.push_back({tree.path(submitted_as(tree, leaf)), {leaf, &rule}});
  }
  std::ranges::sort(leaves, {}, [](const Leaf& leaf) { return leaf.named.queue; });
  for (const auto& [rule, ruled] : rules) {
    for (const std::string& path : ruled.absent) leaves.push_back({path, {kRoot, &rule}});
  }
  return leaves;
}

const KeptPolicy* first_kept(const KeptPolicies& kept, std::initializer_list<std::string_view> names) {
  static const KeptPolicy kDefault;
  for (const std::string_view name : names) {
    if (const auto found = kept.find(name); found != kept.end()) return &found->second;
  }
  return &kDefault;
}

/// A child of the root has the first claim to its name.
std::vector<NamedQueue> queues_among(const std::vector<const Leaf*>& namesakes) {
  std::vector<NamedQueue> queues;
  for (const Leaf* const leaf : namesakes) {
    if (leaf->below_root() == leaf->short_name()) return {leaf->named};
    queues.push_back(leaf->named);
  }
  return queues;
}

bool has_placement_rules(const Federation& federation) {
  const auto states_them = [&](SubClusterId sub_cluster) {
    return federation.details(sub_cluster).placement_rules;
  };
  return std::ranges::any_of(federation.sub_clusters(), states_them) ||
         std::ranges::any_of(federation.partitions(), has_placement_rules);
}

}  // namespace

std::vector<Policy> list(const Federation& federation, const RoutingRules& rules, const KeptPolicies& kept) {
  const QueueTree& tree = federation.tree();
  std::vector<Leaf> leaves = leaves_of(tree, rules);
  const NamedQueue any = leaves.front().named;
  leaves.erase(leaves.begin());

  std::unordered_map<std::string, int> uses{{std::string(kAnyQueue), 1}};
  for (const QueueId queue : tree.queues()) ++uses[std::string(tree.name(queue))];
  std::unordered_set<std::string> taken{std::string(kAnyQueue)};
  std::unordered_map<std::string, std::vector<const Leaf*>> namesakes;
  for (const Leaf& leaf : leaves) {
    if (leaf.named.queue == kRoot) ++uses[leaf.short_name()];
    taken.insert(leaf.path);
    namesakes[leaf.short_name()].push_back(&leaf);
  }

  std::vector<Policy> policies;
  for (const Leaf& leaf : leaves) {
    const std::string short_name = leaf.short_name();
    const bool is_unique = uses[short_name] == 1;
    const std::string& other_name = is_unique ? short_name : leaf.path;
    const auto add = [&](const std::string& name, std::vector<NamedQueue> queues) {
      policies.push_back(
          {name, std::move(queues), first_kept(kept, {name, leaf.path, other_name, kAnyQueue})});
    };
    add(leaf.path, {leaf.named});
    const bool is_confined = leaf.named.rule->allowed.has_value();
    if ((is_unique || is_confined) && taken.insert(short_name).second)
      add(short_name, queues_among(namesakes[short_name]));
    if (is_confined && taken.insert(leaf.below_root()).second) add(leaf.below_root(), {leaf.named});
  }
  // A submission that names no queue asks for no parent's child, but a placement rule may give it any queue.
  const bool may_be_moved = has_placement_rules(federation);
  if (!taken.contains(std::string(kDefaultQueue)) &&
      (may_be_moved || !barred_to_any_queue(federation, rules).empty()))
    policies.push_back({std::string(kDefaultQueue), {any}, first_kept(kept, {kDefaultQueue, kAnyQueue})});
  if (may_be_moved) std::ranges::find(policies, kDefaultQueue, &Policy::name)->any = any;
  policies.push_back({std::string(kAnyQueue), {any}, first_kept(kept, {kAnyQueue})});
  return policies;
}

}  // namespace fedq::policies
