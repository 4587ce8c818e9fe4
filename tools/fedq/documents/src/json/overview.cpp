#include <algorithm>
#include <map>

#include "fedq/documents/json.h"
#include "fedq/engine/shortfalls.h"
#include "fedq/io/quantity.h"
#include "fedq/io/result_parts.h"
#include "fedq/io/unroutable_work.h"
#include "fedq/model/scheduler_rules.h"
#include "fedq/model/unpreemptable.h"

#include "json/json_object.h"
#include "partitions/presence.h"
#include "partitions/unlabelled_work.h"

namespace fedq::documents {
namespace {

class OverviewWriter {
 public:
  OverviewWriter(const Solution& solution, JsonOutput& json)
      : solution_(solution),
        federation_(solution.federation()),
        shortfalls_(shortfalls(solution)),
        is_present_(federation_.partition().empty() ? std::vector<bool>(shortfalls_.size(), true)
                                                    : present_queues(solution)),
        unlabelled_(federation_),
        has_default_labels_(stated_rules(federation_).default_label),
        json_(json) {}

  void write() {
    write_result_heading(solution_, json_);
    json_.key("subClusters").array(federation_.sub_clusters(), [&](SubClusterId sub_cluster) {
      json_.object([&] { write_sub_cluster(sub_cluster); });
    });
    json_.key("queues").array(federation_.queues(),
                              [&](QueueId queue) { json_.object_on_new_line([&] { write_queue(queue); }); });
    write_unroutable_work(federation_.unroutable_work(), json_);
    json_.key("warnings").array(solution_.warnings(), [&](const std::string& text) { json_.text(text); });
  }

 private:
  template <typename AmountOf>
  void write_vector(std::string_view key, const AmountOf& amount) {
    json_.key(key).array(federation_.resources(),
                         [&](ResourceId resource) { json_.integer(amount(resource)); });
  }

  template <typename AmountOf>
  void write_unlabelled(const AmountOf& amount) {
    const auto has_some = [&](ResourceId resource) { return amount(resource) > 0; };
    if (std::ranges::any_of(federation_.resources(), has_some)) write_vector("unlabelled", amount);
  }

  void write_sub_cluster(SubClusterId sub_cluster) {
    const SubCluster& details = federation_.details(sub_cluster);
    json_.key("id").text(details.id);
    write_vector("capacity",
                 [&](ResourceId resource) { return federation_.capacity(sub_cluster, resource); });
    json_.key("frozen").boolean(details.frozen);
    json_.key("draining").boolean(details.draining);
    if (details.shareable) json_.key("shareable").boolean(true);
  }

  void write_queue(QueueId queue) {
    const QueueTree& tree = federation_.tree();
    json_.key("path").text(tree.path(queue));
    json_.key("name").text(tree.name(queue));
    json_.key("parent");
    queue == kRoot ? json_.null() : json_.integer(index(tree.parent(queue)));
    for (const Quantity quantity : kQuantities) {
      write_vector(to_string(quantity),
                   [&](ResourceId resource) { return amount_of(solution_, quantity, queue, resource); });
    }
    write_vector("unpreemptable",
                 [&](ResourceId resource) { return unpreemptable(solution_, queue, resource); });
    write_vector("short",
                 [&](ResourceId resource) { return shortfalls_[index(queue)][index(resource)].value_or(0); });
    write_unlabelled([&](ResourceId resource) { return unlabelled_.of(queue, resource); });
    if (!is_present_[index(queue)]) json_.key("absent").boolean(true);
    if (has_default_labels_) write_default_labels(queue);
    json_.key("cells").array(federation_.sub_clusters(),
                             [&](SubClusterId sub_cluster) { write_cell(queue, sub_cluster); });
  }

  void write_default_labels(QueueId queue) {
    std::map<std::string_view, std::vector<SubClusterId>> places;
    for (const SubClusterId sub_cluster : federation_.sub_clusters()) {
      if (federation_.exists(queue, sub_cluster))
        places[federation_.default_label(queue, sub_cluster)].push_back(sub_cluster);
    }
    if (places.empty() || (places.size() == 1 && places.contains(""))) return;
    json_.key("defaultLabels").array(places, [&](const auto& place) {
      json_.object([&] {
        json_.key("partition").text(place.first);
        json_.key("subClusters").array(place.second, [&](SubClusterId id) { json_.integer(index(id)); });
      });
    });
  }

  void write_cell(QueueId queue, SubClusterId sub_cluster) {
    const auto used = [&](ResourceId resource) { return federation_.used(queue, sub_cluster, resource); };
    const auto pending = [&](ResourceId resource) {
      return federation_.pending(queue, sub_cluster, resource);
    };
    const auto is_wanted = [&](ResourceId resource) { return used(resource) > 0 || pending(resource) > 0; };
    if (!std::ranges::any_of(federation_.resources(), is_wanted)) return;
    json_.object([&] {
      json_.key("subCluster").integer(index(sub_cluster));
      write_vector("used", used);
      write_vector("pending", pending);
      write_vector("ideal",
                   [&](ResourceId resource) { return solution_.ideal(queue, sub_cluster, resource); });
      write_unlabelled([&](ResourceId resource) { return unlabelled_.of(queue, sub_cluster, resource); });
    });
  }

  const Solution& solution_;
  const Federation& federation_;
  std::vector<std::vector<std::optional<Amount>>> shortfalls_;
  /// By queue.
  std::vector<bool> is_present_;
  UnlabelledWork unlabelled_;
  bool has_default_labels_;
  JsonOutput& json_;
};

}  // namespace

std::string overview_json(const Solution& solution) {
  return json_object([&](JsonOutput& json) { OverviewWriter(solution, json).write(); });
}

}  // namespace fedq::documents
