// The weights that a stored policy holds.
//
// A stored policy must add up to 1, and only another can replace it. So a queue with nowhere to go gets its
// best last resorts, or else a sub-cluster that does not exist, which makes the Router refuse.
#include <algorithm>

#include <fmt/core.h>

#include "fedq/model/messages.h"

#include "policy/stored_policy.h"

namespace fedq {
namespace {

using policies::NamedQueue;
using policies::Row;

constexpr std::string_view kNowhere = "(nowhere)";

/// Calls `visit` for each sub-cluster that would create a child of a queue which is not allowed there.
template <typename Visit>
void for_each_forbidden_creation(const Federation& federation, const RoutingRules& rules,
                                 const Visit& visit) {
  for (const auto& [rule, ruled] : rules) {
    if (ruled.parents.empty()) continue;
    for (const SubClusterId sub_cluster : federation.sub_clusters()) {
      if ((rule.hindrances[index(sub_cluster)] & (hindrance::kNotAllowed | hindrance::kNoSuchQueue)) ==
          hindrance::kNotAllowed)
        visit(ruled.parents.front(), sub_cluster);
    }
  }
}

/// A sub-cluster takes a shared name for the queue that it has.
std::vector<Hindrances> shared_hindrances(const Federation& federation,
                                          const std::vector<NamedQueue>& queues) {
  std::vector<Hindrances> hindrances;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    std::optional<Hindrances> all;
    for (const NamedQueue& named : queues) {
      const Hindrances own = named.rule->hindrances[index(sub_cluster)];
      if ((own & hindrance::kNoSuchQueue) == 0) all = all.value_or(0) | own;
    }
    hindrances.push_back(all.value_or(hindrance::kNoSuchQueue));
  }
  return hindrances;
}

/// For a name that stands for several queues. It allows only sub-clusters that are known to be safe.
RoutingRule rule_from(const Federation& federation, std::vector<Hindrances> hindrances) {
  std::vector<std::string> allowed;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    if ((hindrances[index(sub_cluster)] & hindrance::kNotAllowed) == 0)
      allowed.push_back(federation.name(sub_cluster));
  }
  return {.allowed = std::move(allowed), .hindrances = std::move(hindrances)};
}

/// `own` is the root's rule.
RoutingRule rule_for_any_queue(const Federation& federation, const RoutingRules& rules,
                               const RoutingRule& own) {
  std::vector<Hindrances> hindrances = own.hindrances;
  for (const SubClusterId sub_cluster : policies::barred_to_any_queue(federation, rules))
    hindrances[index(sub_cluster)] |= hindrance::kNotAllowed;
  return hindrances == own.hindrances ? own : rule_from(federation, std::move(hindrances));
}

/// Kept to the sub-clusters that `bound` allows too.
RoutingRule confined(RoutingRule rule, const RoutingRule& bound) {
  if (!bound.allowed) return rule;
  for (std::size_t sub_cluster = 0; sub_cluster < rule.hindrances.size(); ++sub_cluster)
    rule.hindrances[sub_cluster] |= bound.hindrances[sub_cluster] & hindrance::kNotAllowed;
  if (!rule.allowed) rule.allowed = bound.allowed;
  std::erase_if(*rule.allowed,
                [&](const std::string& id) { return std::ranges::count(*bound.allowed, id) == 0; });
  return rule;
}

RoutingRule rule_of(const Federation& federation, const RoutingRules& rules, const policies::Policy& policy) {
  RoutingRule own = policy.queues.size() > 1
                        ? rule_from(federation, shared_hindrances(federation, policy.queues))
                        : *policy.queues.front().rule;
  if (policy.any) return confined(rule_for_any_queue(federation, rules, *policy.any->rule), own);
  if (policy.name == policies::kAnyQueue) return rule_for_any_queue(federation, rules, own);
  return own;
}

bool has_weight(const Row& row) {
  return std::ranges::any_of(row, [](const auto& entry) { return entry.second > 0; });
}

/// The Router drops inactive sub-clusters, so the least weight makes one a last resort.
void add_last_resorts(const Federation& federation, const RoutingRule& rule, Row& row) {
  constexpr double kLeastWeight = 1e-9;
  const Hindrances best = std::ranges::min(rule.hindrances);
  if (rule.allowed) {
    for (const std::string& id : *rule.allowed) {
      if (!federation.find_sub_cluster(id)) row.emplace_back(id, 1);
    }
  }
  if (best < hindrance::kLacksStatedNeed) {
    for (const SubClusterId sub_cluster : federation.sub_clusters()) {
      if (rule.hindrances[index(sub_cluster)] == best)
        row[index(sub_cluster)].second = best < hindrance::kClosed ? 1 : kLeastWeight;
    }
  }
  if (!has_weight(row)) row.emplace_back(kNowhere, 1);
}

/// Empty if nothing is kept, or if without the forbidden sub-clusters no home could have its asks.
Row kept_amrm_row(const RoutingRule& rule, const KeptPolicy& kept, const Row& router) {
  Row row;
  bool is_cut = false;
  for (const auto& [id, weight] : kept.amrm_weights) {
    const bool is_allowed = id != kNowhere && (!rule.allowed || std::ranges::count(*rule.allowed, id) > 0);
    is_cut = is_cut || (weight > 0 && !is_allowed);
    row.emplace_back(id, is_allowed ? weight : 0);
  }
  const auto is_a_home = [&](const Row::value_type& entry) {
    const auto routed = std::ranges::find(router, entry.first, &Row::value_type::first);
    return entry.second > 0 && routed != router.end() && routed->second > 0;
  };
  if (is_cut && std::ranges::none_of(row, is_a_home)) row.clear();
  return row;
}

}  // namespace

std::set<SubClusterId> policies::barred_to_any_queue(const Federation& federation,
                                                     const RoutingRules& rules) {
  std::set<SubClusterId> barred;
  for_each_forbidden_creation(
      federation, rules, [&](QueueId /*parent*/, SubClusterId sub_cluster) { barred.insert(sub_cluster); });
  return barred;
}

policies::PolicyEntries policies::entries_of(const Weights& weights, const RoutingRules& rules,
                                             const Policy& policy, Sum sum) {
  const Federation& federation = weights.federation();
  const RoutingRule rule = rule_of(federation, rules, policy);
  const std::vector<NamedQueue> weighed = policy.any ? std::vector{*policy.any} : policy.queues;
  Row router;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    double weight = 0;
    for (const NamedQueue& named : weighed) weight += weights.of(named.queue, sub_cluster);
    router.emplace_back(federation.name(sub_cluster), rule.hindrances[index(sub_cluster)] == 0 ? weight : 0);
  }
  if (!has_weight(router)) add_last_resorts(federation, rule, router);

  const Row kept = kept_amrm_row(rule, *policy.kept, router);
  if (!kept.empty()) return {rounded(router), unrounded(kept, sum)};
  Row even = router;
  for (auto& entry : even) entry.second = entry.second > 0 ? 1 : 0;
  return {rounded(router), rounded(even)};
}

std::vector<std::string> policy_warnings(const Federation& federation, const RoutingRules& rules) {
  CappedWarnings warnings("sub-clusters that the policy for * leaves out");
  for_each_forbidden_creation(federation, rules, [&](QueueId parent, SubClusterId sub_cluster) {
    warnings.add([&] {
      return fmt::format(
          "the policy for * leaves out {}, which would create children of {} although that is not allowed "
          "there; only the jar can tell them from other unknown queues",
          printable(federation.name(sub_cluster)), printable(federation.path(parent)));
    });
  });
  std::vector<std::string> sentences = warnings.sentences();
  if (std::ssize(policies::barred_to_any_queue(federation, rules)) == federation.sub_clusters().size()) {
    sentences.emplace_back(
        "the policy for * has no sub-cluster left, so the Router will refuse every queue that has no policy "
        "of its own");
  }
  return sentences;
}

}  // namespace fedq
