// A ResourceManager with the leaves root.a and root.b, whose replies follow its percentages in every
// partition.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "apply/faulty_store.h"

namespace fedq::yarn {

/// Amounts are in units of 1,000 MiB and one vcore.
class LabelledScheduler final : public Source {
 public:
  /// A label, and the name of a leaf.
  using Place = std::pair<std::string, std::string>;
  struct Load {
    Amount used = 0;
    Amount pending = 0;
  };

  void add_partition(const std::string& label, Amount size, const std::string& first = "50",
                     const std::string& second = "50") {
    sizes[label] = size;
    const std::string key = partition_key(label, "capacity");
    put(store->properties,
        std::vector<SettingChange>{
            {"root", "queues", "", "a,b"}, {"root.a", key, "", first}, {"root.b", key, "", second}});
  }
  std::string capacity(const std::string& label, const std::string& leaf) const {
    return setting(store->properties, "root." + leaf, partition_key(label, "capacity"));
  }

  Reply begin_poll(const std::stop_token& /*stop*/) override {
    return {R"({"clusterInfo":{"id":1,"startedOn":1,"haState":"ACTIVE","resourceManagerVersion":"3.4.2"}})",
            "info"};
  }
  bool has(Topic topic) const override {
    return topic == Topic::kClusterInfo || topic == Topic::kScheduler || topic == Topic::kQueueBeans ||
           topic == Topic::kLabelBeans || topic == Topic::kConfiguration || topic == Topic::kSettings;
  }
  Reply get(Topic topic, std::string_view target, const std::stop_token& /*stop*/) override {
    if (topic == Topic::kScheduler) return {tree(), "scheduler"};
    if (topic == Topic::kQueueBeans || topic == Topic::kLabelBeans)
      return {beans(topic == Topic::kLabelBeans), "jmx"};
    if (topic == Topic::kConfiguration) return {configuration(), "scheduler-conf"};
    if (topic == Topic::kSettings) return {R"({"properties":[{"key":"a","value":"b"}]})", "conf"};
    throw ClusterError(fmt::format("it has no {}", target));
  }

  std::shared_ptr<FaultyStore> store = std::make_shared<FaultyStore>();
  /// By label.
  std::map<std::string, Amount> sizes;
  std::map<Place, Load> loads;
  /// Where a leaf has no access.
  std::set<Place> barred;
  /// Where the metrics show one unit more in use than the tree.
  std::set<Place> miscounted;

 private:
  static std::string resource(double units) {
    return fmt::format(R"({{"memory":{},"vCores":{}}})", static_cast<Amount>(units * 1'000),
                       static_cast<Amount>(units));
  }

  Load load_of(const Place& place) const { return loads.contains(place) ? loads.at(place) : Load(); }

  std::string shares(const std::string& label, double percent) const {
    const auto size = static_cast<double>(sizes.at(label));
    return fmt::format(R"({{"partitionName":"{0}","capacity":{1},"absoluteCapacity":{1},"maxCapacity":100,)"
                       R"("absoluteMaxCapacity":100,"effectiveMinResource":{2},"effectiveMaxResource":{3}}})",
                       label, percent, resource(size * (static_cast<float>(percent) / 100)), resource(size));
  }

  std::string leaf(const std::string& name) const {
    std::vector<std::string> labels{R"("another")"};
    std::vector<std::string> capacities;
    std::vector<std::string> usages;
    for (const auto& [label, size] : sizes) {
      if (!label.empty() && !barred.contains({label, name})) labels.push_back('"' + label + '"');
      if (const std::string text = capacity(label, name); !text.empty())
        capacities.push_back(shares(label, std::stod(text)));
      const Load load = load_of({label, name});
      usages.push_back(fmt::format(R"({{"partitionName":"{}","used":{},"pending":{}}})", label,
                                   resource(static_cast<double>(load.used)),
                                   resource(static_cast<double>(load.pending))));
    }
    return fmt::format(
        R"({{"queueName":"{}","nodeLabels":[{}],"capacities":{{"queueCapacitiesByPartition":[{}]}},)"
        R"("resources":{{"resourceUsagesByPartition":[{}]}}}})",
        name, fmt::join(labels, ","), fmt::join(capacities, ","), fmt::join(usages, ","));
  }

  std::string tree() const {
    std::vector<std::string> capacities;
    capacities.reserve(sizes.size());
    for (const auto& [label, size] : sizes) capacities.push_back(shares(label, 100));
    return fmt::format(
        R"({{"scheduler":{{"schedulerInfo":{{"type":"capacityScheduler","queueName":"root",)"
        R"("capacities":{{"queueCapacitiesByPartition":[{}]}},"queues":{{"queue":[{},{}]}}}}}}}})",
        fmt::join(capacities, ","), leaf("a"), leaf("b"));
  }

  static std::string bean(const std::string& label, const std::string& name, Load load) {
    return fmt::format(R"({{"name":"Hadoop:service=ResourceManager,name={}q0=root{}","tag.Queue":"root{}",{})"
                       R"("AllocatedMB":{},"AllocatedVCores":{},"PendingMB":{},"PendingVCores":{}}})",
                       label.empty() ? "QueueMetrics," : "PartitionQueueMetrics,partition=" + label + ",",
                       name.empty() ? "" : ",q1=" + name, name.empty() ? "" : "." + name,
                       label.empty() ? "" : R"("tag.Partition":")" + label + R"(",)", load.used * 1'000,
                       load.used, load.pending * 1'000, load.pending);
  }

  std::string beans(bool of_labels) const {
    std::vector<std::string> all;
    for (const auto& [label, size] : sizes) {
      if (label.empty() == of_labels) continue;
      Load sum;
      for (const std::string name : {"a", "b"}) {
        Load load = load_of({label, name});
        load.used += miscounted.contains({label, name}) ? 1 : 0;
        all.push_back(bean(label, name, load));
        sum = {sum.used + load.used, sum.pending + load.pending};
      }
      all.push_back(bean(label, "", sum));
    }
    return fmt::format(R"({{"beans":[{}]}})", fmt::join(all, ","));
  }

  std::string configuration() const {
    std::vector<std::string> all;
    all.reserve(store->properties.size());
    for (const auto& [name, value] : store->properties)
      all.push_back(fmt::format(R"({{"name":{:?},"value":{:?}}})", name, value));
    return fmt::format(R"({{"property":[{}]}})", fmt::join(all, ","));
  }
};

}  // namespace fedq::yarn
