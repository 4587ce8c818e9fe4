#include "json/routing_tables.h"

#include <algorithm>
#include <map>

#include "fedq/engine/weights.h"
#include "fedq/io/weights_parts.h"
#include "fedq/model/scheduler_rules.h"

#include "text.h"

namespace fedq::documents {
namespace {

void write_names(std::string_view key, const std::vector<std::string>& names, JsonOutput& json) {
  if (!names.empty()) json.key(key).array(names, [&](std::string_view name) { json.text(as_utf8(name)); });
}

std::vector<std::string> hindered(const Federation& federation, const RoutingRule& rule, Hindrances wanted) {
  std::vector<std::string> ids;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    if ((rule.hindrances[index(sub_cluster)] & wanted) != 0) ids.push_back(federation.name(sub_cluster));
  }
  return ids;
}

void write_rule(const Federation& federation, const RoutingRule& rule, const RuledQueues& ruled,
                JsonOutput& json) {
  std::vector<std::string> leaves;
  leaves.reserve(ruled.leaves.size());
  for (const QueueId leaf : ruled.leaves) leaves.push_back(leaf == kRoot ? "*" : federation.path(leaf));
  std::vector<std::string> parents = ruled.absent;
  for (const QueueId parent : ruled.parents) parents.push_back(federation.path(parent));
  write_names("queues", leaves, json);
  write_names("parents", parents, json);
  if (rule.allowed)
    json.key("allowed").array(*rule.allowed, [&](std::string_view id) { json.text(as_utf8(id)); });
  write_names("needs", rule.needs, json);
  write_names("inferredNeeds", rule.inferred_needs, json);
  write_names("missing", hindered(federation, rule, hindrance::kNoSuchQueue), json);
  write_names("closed", hindered(federation, rule, hindrance::kClosed), json);
  write_names("maxOfZero", hindered(federation, rule, hindrance::kMaxOfZero), json);
  if (rule.denied.empty()) return;
  json.key("denied").object([&] {
    for (const auto& [resource, sub_clusters] : rule.denied) {
      json.key(federation.name(resource)).array(sub_clusters, [&](SubClusterId sub_cluster) {
        json.text(federation.name(sub_cluster));
      });
    }
  });
}

void write_rules(const Federation& federation, const RoutingRules& rules, JsonOutput& json) {
  // The rest of a rule's hindrances follow from what the reply says of the sub-clusters.
  constexpr Hindrances kListed = hindrance::kNoSuchQueue | hindrance::kClosed | hindrance::kMaxOfZero;
  json.key_on_new_line("rules").array(rules, [&](const RoutingRules::value_type& entry) {
    const RoutingRule& rule = entry.first;
    const bool says_nothing = !rule.allowed && rule.needs.empty() && rule.inferred_needs.empty() &&
                              rule.denied.empty() && hindered(federation, rule, kListed).empty();
    if (!says_nothing) {
      json.object_on_new_line([&] { write_rule(federation, rule, entry.second, json); });
    } else if (!entry.second.parents.empty()) {
      // Without a rule of its own, a parent would take its ancestor's.
      json.object_on_new_line([&] { write_rule(federation, rule, {.parents = entry.second.parents}, json); });
    }
  });
}

void write_new_queues(const Weights& weights, ZeroWeights zeros, JsonOutput& json) {
  if (weights.routes(kRoot)) write_shares(weights, kRoot, json.key_on_new_line("other"), zeros);
  const Weights children = weights_of_new_children(weights);
  json.key_on_new_line("parents").object([&] {
    for (const QueueId queue : weights.federation().queues()) {
      if (children.routes(queue))
        write_shares(children, queue, json.key_on_new_line(weights.federation().path(queue)), zeros);
    }
  });
}

/// By sub-cluster. The weights follow no label in a federation without other partitions.
std::map<std::string_view, std::string_view> default_labels_of(const Federation& federation, QueueId queue) {
  std::map<std::string_view, std::string_view> labels;
  if (federation.partitions().empty() || !stated_rules(federation).default_label) return labels;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    const std::string_view label = federation.default_label(queue, sub_cluster);
    if (!label.empty() && label != federation.partition())
      labels.emplace(federation.name(sub_cluster), label);
  }
  return labels;
}

void write_default_labels(const Federation& federation, const RoutingRules& rules, JsonOutput& json) {
  struct Paths {
    std::vector<std::string> leaves;
    std::vector<std::string> parents;
  };
  std::map<std::map<std::string_view, std::string_view>, Paths> groups;
  for (const auto& [rule, ruled] : rules) {
    for (const QueueId leaf : ruled.leaves) {
      if (leaf != kRoot) groups[default_labels_of(federation, leaf)].leaves.push_back(federation.path(leaf));
    }
    for (const QueueId parent : ruled.parents)
      groups[default_labels_of(federation, parent)].parents.push_back(federation.path(parent));
  }
  std::erase_if(groups, [](const auto& group) { return group.first.empty(); });
  if (groups.empty()) return;
  json.key_on_new_line("defaultLabels").array(groups, [&](const auto& group) {
    json.object_on_new_line([&] {
      write_names("queues", group.second.leaves, json);
      write_names("parents", group.second.parents, json);
      json.key("labels").object([&] {
        for (const auto& [id, label] : group.first) json.key(id).text(as_utf8(label));
      });
    });
  });
}

/// Leaves out of a partition what follows from the top level. Most queues may not use most labels, and few
/// have a default label, so the reply then grows little with the number of partitions.
class TopLevelRules {
 public:
  TopLevelRules(const Federation& top, const RoutingRules& rules)
      : top_(top), of_leaves_(top.queues().size()), of_parents_(top.queues().size()) {
    for (const auto& [rule, ruled] : rules) {
      for (const QueueId leaf : ruled.leaves) of_leaves_[index(leaf)] = &rule;
      for (const QueueId parent : ruled.parents) of_parents_[index(parent)] = &rule;
    }
  }

  RoutingRules rules_to_list(const Federation& partition) const {
    RoutingRules rules = routing_rules(partition);
    for (auto& entry : rules) {
      std::erase_if(entry.second.leaves, [&](QueueId leaf) {
        return leaf != kRoot && implies(partition, leaf, entry.first, of_leaves_);
      });
      std::erase_if(entry.second.parents,
                    [&](QueueId parent) { return implies(partition, parent, entry.first, of_parents_); });
    }
    std::erase_if(rules, [](const auto& entry) {
      return entry.second.leaves.empty() && entry.second.parents.empty() && entry.second.absent.empty();
    });
    return rules;
  }

 private:
  using ByQueue = std::vector<const RoutingRule*>;

  bool implies(const Federation& partition, QueueId queue, const RoutingRule& rule,
               const ByQueue& at_top_level) const {
    const std::optional<QueueId> same = top_.find_queue(partition.path(queue));
    const RoutingRule* const above = same ? at_top_level[index(*same)] : nullptr;
    if (!same || above == nullptr) return false;
    if (partition.partition().empty()) return default_labels_of(top_, *same).empty();
    constexpr Hindrances kNoUse = hindrance::kNoNodes | hindrance::kMaxOfZero | hindrance::kNoSuchQueue;
    return rule.allowed == above->allowed && rule.needs == above->needs &&
           std::ranges::all_of(rule.hindrances, [](Hindrances found) { return (found & kNoUse) != 0; });
  }

  const Federation& top_;
  ByQueue of_leaves_;
  ByQueue of_parents_;
};

void write_partition_table(const Weights& weights, const RoutingRules& rules, JsonOutput& json) {
  const Federation& federation = weights.federation();
  std::vector<QueueId> leaves;
  for (const auto& [rule, ruled] : rules)
    leaves.insert(leaves.end(), ruled.leaves.begin(), ruled.leaves.end());
  std::erase(leaves, kRoot);
  std::ranges::sort(leaves);
  std::vector<std::string> unroutable;
  json.key("queues").object([&] {
    for (const QueueId leaf : leaves) {
      if (weights.routes(leaf)) {
        write_shares(weights, leaf, json.key_on_new_line(federation.path(leaf)), ZeroWeights::kLeftOut);
      } else {
        unroutable.push_back(federation.path(leaf));
      }
    }
  });
  write_names("unroutable", unroutable, json);
  write_new_queues(weights, ZeroWeights::kLeftOut, json);
  write_rules(federation, rules, json);
}

}  // namespace

void write_routing_tables(const Weights& weights, JsonOutput& json) {
  const Federation& federation = weights.federation();
  const RoutingRules rules = routing_rules(federation);
  write_weights_members(weights, json);
  write_new_queues(weights, ZeroWeights::kWritten, json);
  write_rules(federation, rules, json);
  if (weights.partitions().empty()) return;
  write_default_labels(federation, rules, json);
  const TopLevelRules top_level(federation, rules);
  json.key_on_new_line("partitions").object([&] {
    for (const Weights& partition : weights.partitions()) {
      json.key_on_new_line(as_utf8(partition.federation().partition())).object([&] {
        write_partition_table(partition, top_level.rules_to_list(partition.federation()), json);
      });
    }
  });
}

}  // namespace fedq::documents
