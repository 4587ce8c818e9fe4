// The least that a ResourceManager says: 8 GiB and 8 vcores, and one queue, root.a.
#pragma once

#include <string>

#include <fmt/core.h>

#include "support/mock_server.h"

namespace fedq::test {

inline std::string info_reply(std::string_view state = "ACTIVE") {
  return fmt::format(R"({{"clusterInfo":{{"id":1,"startedOn":1,"state":"STARTED","haState":"{}"}}}})", state);
}

inline const std::string kMetricsReply = R"({"clusterMetrics":{"totalMB":8192,"totalVirtualCores":8}})";

inline const std::string kSettingsReply = R"({"properties":[{"key":"yarn.acl.enable","value":"false"}]})";

inline const std::string kSchedulerReply = R"({"scheduler":{"schedulerInfo":{"type":"capacityScheduler",
"capacity":100,"maxCapacity":100,"queueName":"root","queues":{"queue":[{"queueName":"a","capacity":100,
"maxCapacity":100,"absoluteCapacity":100,"absoluteMaxCapacity":100,
"resources":{"resourceUsagesByPartition":[{"partitionName":"","used":{"memory":1024,"vCores":1}}]}}]}}}})";

inline std::string bean_reply(std::string_view below_root, std::string_view used_mb) {
  return fmt::format(
      R"({{"name":"Hadoop:service=ResourceManager,name=QueueMetrics,q0=root{}","tag.Queue":"root{}",)"
      R"("AllocatedMB":{},"AllocatedVCores":1,"PendingMB":0,"PendingVCores":0}})",
      below_root.empty() ? "" : fmt::format(",q1={}", below_root),
      below_root.empty() ? "" : fmt::format(".{}", below_root), used_mb);
}

inline std::string beans_reply(std::string_view used_mb = "1024") {
  return fmt::format(R"({{"beans":[{},{}]}})", bean_reply("", used_mb), bean_reply("a", used_mb));
}

inline void answer_soundly(const Exchange& exchange) {
  if (exchange.asks_for("/info")) return exchange.answer(200, info_reply());
  if (exchange.asks_for("/metrics")) return exchange.answer(200, kMetricsReply);
  if (exchange.asks_for("/conf?format=json")) return exchange.answer(200, kSettingsReply);
  if (exchange.asks_for("/scheduler-conf")) return exchange.answer(400, "not mutable");
  if (exchange.asks_for("/scheduler")) return exchange.answer(200, kSchedulerReply);
  exchange.answer(200, exchange.asks_for("QueueMetrics") ? beans_reply() : R"({"beans":[]})");
}

inline std::string gpu_tree(int used) {
  const auto amounts = [](int count) {
    return fmt::format(
        R"({{"memory":{0},"vCores":{1},"resourceInformations":{{"resourceInformation":{{"name":"gpu","value":{1}}}}}}})",
        1024 * count, count);
  };
  return fmt::format(
      R"({{"scheduler":{{"schedulerInfo":{{"type":"fairScheduler","rootQueue":{{"queueName":"root",
    "clusterResources":{0},"maxResources":{0},"usedResources":{1},"childQueues":{{"queue":{{"queueName":"root.a",
    "maxResources":{0},"usedResources":{1},"demandResources":{1},"allocatedContainers":{2}}}}}}}}}}}}})",
      amounts(8), amounts(used), used);
}

/// A Fair Scheduler that also has 8 GPUs, of which root.a uses some.
inline void answer_using_gpus(const Exchange& exchange, int used) {
  if (exchange.asks_for("/cluster/scheduler ")) return exchange.answer(200, gpu_tree(used));
  if (!exchange.asks_for("QueueMetrics")) return answer_soundly(exchange);
  exchange.answer(200, fmt::format(R"({{"beans":[{}]}})", bean_reply("", "0")));
}

/// Sound but for the queues' beans, which come in the middle of a poll.
inline MockServer::Handler on_beans(MockServer::Handler handler) {
  return [handler = std::move(handler)](const Exchange& exchange) {
    exchange.asks_for("QueueMetrics") ? handler(exchange) : answer_soundly(exchange);
  };
}

inline void stay_silent(const Exchange& /*exchange*/) {}

inline void answer_as_standby(const Exchange& exchange) {
  exchange.answer(200, exchange.asks_for("/info") ? info_reply("STANDBY") : beans_reply("0"));
}

}  // namespace fedq::test
