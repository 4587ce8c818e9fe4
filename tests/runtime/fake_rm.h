// A ResourceManager that says who it is, and a Router that lists some.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "support/one_queue_replies.h"

namespace fedq::test {

inline constexpr std::int64_t kStart = 1'800'000'000'000;

/// It has 8 vcores. Two servers that answer with the same one are one ResourceManager at two addresses.
struct FakeRm {
  std::int64_t id = kStart;
  /// Each of these is refused with a 403 if it is empty.
  std::string process;
  std::string node;
  std::map<std::string, std::string> settings;
  std::string state = "ACTIVE";

  FakeRm named(const std::string& cluster_id) const {
    FakeRm rm = *this;
    rm.settings["cluster-id"] = cluster_id;
    return rm;
  }

  FakeRm paired(const std::string& host) const {
    FakeRm rm = *this;
    rm.settings.insert(
        {{"ha.rm-ids", "a, b"}, {"address.a", host + "1:8032"}, {"address.b", host + "2:8032"}});
    return rm;
  }

  std::string info(const std::string& more = "") const {
    return fmt::format(R"({{"id":{0},"startedOn":{0},"haState":"{1}"{2}}})", id, state, more);
  }

  void operator()(const Exchange& exchange) const {
    if (exchange.asks_for("/info")) return exchange.answer(200, R"({"clusterInfo":)" + info() + "}");
    if (exchange.asks_for("Runtime::Name"))
      return exchange.answer(process.empty() ? 403 : 200, R"({"beans":[{"Name":")" + process + R"("}]})");
    if (exchange.asks_for("/nodes"))
      return exchange.answer(node.empty() ? 403 : 200, R"({"nodes":{"node":[{"id":")" + node + R"("}]}})");
    for (const auto& [key, value] : settings) {
      if (!exchange.asks_for("name=yarn.resourcemanager." + key + '&')) continue;
      return exchange.answer(
          200, fmt::format(R"({{"property":{{"key":"yarn.resourcemanager.{}","value":"{}"}}}})", key, value));
    }
    answer_soundly(exchange);
  }
};

inline MockServer::Handler router_with(const std::map<std::string, FakeRm>& members) {
  std::vector<std::string> infos;
  infos.reserve(members.size());
  for (const auto& [id, rm] : members) infos.push_back(rm.info(R"(,"subClusterId":")" + id + '"'));
  const std::string body =
      fmt::format(R"({{"federationClusterInfo":{{"id":0,"subCluster":[{}]}}}})", fmt::join(infos, ","));
  return [body](const Exchange& exchange) { exchange.answer(200, body); };
}

inline void fail(const Exchange& exchange) { exchange.answer(500, ""); }

}  // namespace fedq::test
