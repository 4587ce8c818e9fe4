#include <algorithm>
#include <cassert>
#include <map>

#include <fmt/core.h>

#include "fedq/documents/json.h"
#include "fedq/io/weights_parts.h"

#include "json/json_object.h"

namespace fedq::documents {
namespace {

void write_parents(const Weights& weights, JsonOutput& json) {
  const Weights children = weights_of_new_children(weights);
  for (const QueueId queue : weights.federation().queues()) {
    if (children.routes(queue))
      write_shares(children, queue, json.key_on_new_line(weights.federation().path(queue)));
  }
}

void write_offers(const Federation& federation, const SubClusterStatus& status, JsonOutput& json) {
  const std::optional<SubClusterId> sub_cluster = federation.find_sub_cluster(status.id);
  if (!sub_cluster) return;
  std::vector<std::string_view> resources;
  for (const ResourceId resource : federation.resources()) {
    if (federation.capacity(*sub_cluster, resource) > 0) resources.emplace_back(federation.name(resource));
  }
  const auto write_name = [&](std::string_view name) { json.text(as_utf8(name)); };
  json.key_on_new_line(status.id).object([&] {
    json.key("resources").array(resources, write_name);
    if (status.health.node_labels) json.key("labels").array(*status.health.node_labels, write_name);
    if (!status.health.partition_resources.empty()) {
      json.key("partitions").object([&] {
        for (const auto& [label, names] : status.health.partition_resources)
          json.key(as_utf8(label)).array(names, write_name);
      });
    }
    if (federation.details(*sub_cluster).draining) json.key("draining").boolean(true);
    if (const auto id = status.health.resource_manager_id) json.key("resourceManagerId").integer(*id);
  });
}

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

void write_rules(const Federation& federation, JsonOutput& json) {
  // The rest of a rule's hindrances follow from what the reply says of the sub-clusters.
  constexpr Hindrances kListed = hindrance::kNoSuchQueue | hindrance::kClosed | hindrance::kMaxOfZero;
  json.array(routing_rules(federation), [&](const RoutingRules::value_type& entry) {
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

void write_application_room(const Publication& publication, JsonOutput& json) {
  const Federation& federation = publication.weights->federation();
  std::map<std::string, std::map<std::string_view, std::int64_t>> by_queue;
  for (const SubClusterStatus& status : publication.sub_clusters) {
    if (!federation.find_sub_cluster(status.id)) continue;
    for (const auto& [path, room] : status.health.application_room) by_queue[as_utf8(path)][status.id] = room;
  }
  if (by_queue.empty()) return;
  json.key_on_new_line("applicationRoom").object([&] {
    for (const auto& queue : by_queue) {
      json.key_on_new_line(queue.first).object([&] {
        for (const auto& [id, room] : queue.second) json.key(id).integer(room);
      });
    }
  });
}

}  // namespace

std::string weights_json_head(const FederationStatus& status) {
  Clock::time_point oldest = status.published;
  for (const SubClusterStatus& sub_cluster : status.publication->sub_clusters) {
    if (sub_cluster.weight_factor > 0) oldest = std::min(oldest, sub_cluster.read_at.value_or(oldest));
  }
  return fmt::format(R"({{"version":1,"ageSeconds":{:.3f},"dataAgeSeconds":{:.3f},)",
                     seconds_since(status.published), seconds_since(oldest));
}

std::string weights_json_tail(const Publication& publication) {
  assert(publication.weights);
  const Weights& weights = *publication.weights;
  std::string object = json_object([&](JsonOutput& json) {
    write_weights_members(weights, json);
    if (weights.routes(kRoot)) write_shares(weights, kRoot, json.key_on_new_line("other"));
    json.key_on_new_line("parents").object([&] { write_parents(weights, json); });
    write_rules(weights.federation(), json.key_on_new_line("rules"));
    write_application_room(publication, json);
    json.key_on_new_line("subClusters").object([&] {
      for (const SubClusterStatus& one : publication.sub_clusters)
        write_offers(weights.federation(), one, json);
    });
  });
  object.erase(0, 1);  // The head has the opening brace.
  return object;
}

}  // namespace fedq::documents
