// The JSON documents. docs/openapi.yaml describes them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "fedq/documents/status.h"
#include "fedq/model/explanation.h"

namespace fedq::documents {

std::string scenario_json(const Federation& federation);
std::string result_json(const Solution& solution);
/// The top level's result with each cell's load, in the compact form that the dashboard reads.
std::string overview_json(const Solution& solution);
/// Each partition's size and load, and how many of its leaves are short.
std::string partitions_json(const Solution& solution);
/// The figures that differ, and the warnings and unroutable work that only `after` has.
std::string changes_json(const Solution& before, const Solution& after);

/// The `longest_list` for the `Explainer` behind `queue_json`, which keeps a queue's document small.
constexpr std::size_t kLongestExplainedList = 10;
/// The row, router weights and explanation of one queue, with the explanation also in words. `weights` may be
/// of a later federation.
std::string queue_json(const Solution& solution, const Explanation& explanation,
                       const std::optional<Weights>& weights);

/// The router weights are one object in two pieces. The head holds the ages, so it is written each time.
std::string weights_json_head(const FederationStatus& status);
/// The tail changes only with the publication. Precondition: the publication has weights.
std::string weights_json_tail(const Publication& publication);

enum class Ages : bool { kLeftOut, kShown };
/// The state, partitions, health and audit findings of each sub-cluster.
std::string sub_clusters_json(const FederationStatus& status, const std::optional<std::string>& reload_error,
                              Ages ages);
/// A line of `fedq watch --format json`, without its line break.
std::string publication_json(const Publication& publication);

/// `cause` may hold any bytes.
std::string error_json(std::string_view cause);

}  // namespace fedq::documents
