// A short way to write a scenario of one resource, so that a test's rows show their arithmetic.
#pragma once

#include <regex>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "fedq/io/scenario.h"

namespace fedq::testing {

struct SubClusterEntry {
  Amount capacity;
  /// Queues as JSON whose keys and names need no quotes, and in which a bare number is that much memory:
  /// `{name: a, guaranteed: 50%, used: 10}`.
  std::string queues;
};

inline std::string expand(std::string text) {
  text = std::regex_replace(text,
                            std::regex(R"((guaranteed|max|used|pending|applied|appliedMax): (\d+)(?=[,}]))"),
                            "$1: {memory: $2}");
  text = std::regex_replace(text, std::regex(R"(name: (\w+))"), R"(name: "$1")");
  text = std::regex_replace(text, std::regex(R"([\d.]+%)"), R"("$&")");
  return std::regex_replace(text, std::regex(R"((\w+):)"), R"("$1":)");
}

/// The sub-clusters are named s0, s1 and so on.
inline Federation small_scenario(const std::vector<SubClusterEntry>& sub_clusters,
                                 const std::string& global = "") {
  std::string text;
  for (std::size_t sub_cluster = 0; sub_cluster < sub_clusters.size(); ++sub_cluster) {
    text += fmt::format(R"({{"id": "s{}", "capacity": {{"memory": {}}}, "queues": [{}]}},)", sub_cluster,
                        sub_clusters[sub_cluster].capacity, expand(sub_clusters[sub_cluster].queues));
  }
  return parse_scenario(fmt::format(R"({{"version": 1, "subClusters": [{}], "global": {{"queues": [{}]}}}})",
                                    text, expand(global)));
}

}  // namespace fedq::testing
