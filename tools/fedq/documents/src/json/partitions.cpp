#include <algorithm>

#include "fedq/documents/json.h"
#include "fedq/engine/shortfalls.h"

#include "json/amounts.h"
#include "json/json_object.h"
#include "partitions/presence.h"
#include "partitions/unlabelled_work.h"

namespace fedq::documents {
namespace {

void write_short_queues(const Solution& partition, JsonOutput& json) {
  const Federation& federation = partition.federation();
  const auto amounts = shortfalls(partition);
  const auto is_short_leaf = [&](QueueId queue) {
    return federation.tree().is_leaf(queue) &&
           std::ranges::any_of(amounts[index(queue)],
                               [](std::optional<Amount> amount) { return amount > 0; });
  };
  write_amounts(
      "short", federation, [&](ResourceId resource) { return amounts.front()[index(resource)].value_or(0); },
      json);
  json.key("shortQueues").integer(std::ranges::count_if(federation.queues(), is_short_leaf));
}

void write_partition_summary(const Solution& partition, JsonOutput& json) {
  const Federation& federation = partition.federation();
  const UnlabelledWork unlabelled(federation);
  const auto write = [&](std::string_view key, const auto& amount_in) {
    write_amounts(key, federation, amount_in, json);
  };
  json.key("partition").text(federation.partition());
  json.key("subClusters").array(federation.sub_clusters(), [&](SubClusterId sub_cluster) {
    if (has_nodes(federation, sub_cluster)) json.text(federation.name(sub_cluster));
  });
  write("capacity", [&](ResourceId resource) { return federation.capacity(resource); });
  write("used", [&](ResourceId resource) { return partition.used(kRoot, resource); });
  write("unlabelled", [&](ResourceId resource) { return unlabelled.of(kRoot, resource); });
  write("pending", [&](ResourceId resource) { return partition.pending(kRoot, resource); });
  write_short_queues(partition, json);
}

}  // namespace

std::string partitions_json(const Solution& solution) {
  std::vector<const Solution*> all;
  for_each_partition(solution, [&](const Solution& partition) { all.push_back(&partition); });
  return json_object([&](JsonOutput& json) {
    json.key("version").integer(1);
    json.key("name").text(solution.federation().name());
    json.key("partitions").array(all, [&](const Solution* partition) {
      json.object_on_new_line([&] { write_partition_summary(*partition, json); });
    });
  });
}

}  // namespace fedq::documents
