// Router weights as files, in the formats of docs/weights.md.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fedq/model/routing_rules.h"
#include "fedq/model/weights.h"

namespace fedq {

/// How Hadoop writes a `WeightedPolicyInfo`. Neither release reads the other's.
enum class PolicyDialect {
  kEntries,  ///< Up to 3.4: `{"entry": [{"key": {"id": "east"}, "value": "1.0"}]}`.
  kMap,      ///< From 3.5: `{"east": 1.0}`.
};

/// The parts of a Router policy that fedq does not compute.
struct KeptPolicy {
  /// By sub-cluster id. If empty, they are even over the sub-clusters that the queue can use.
  std::vector<std::pair<std::string, double>> amrm_weights;
  double headroom_alpha = 1;
  PolicyDialect dialect = PolicyDialect::kEntries;

  bool operator==(const KeptPolicy&) const = default;
};

/// By the queue's name as it is submitted, or `*`.
using KeptPolicies = std::map<std::string, KeptPolicy, std::less<>>;

/// Reads either of the two Hadoop formats below, or one `WeightedPolicyInfo`, which then stands for `*`.
/// Bad input throws an `InputError` that names the place. "-" is standard input.
KeptPolicies read_policies(const std::filesystem::path& path);
KeptPolicies parse_policies(std::string_view text, std::string_view source_name = "policies");

/// In all three, each queue's weights have six decimals and add up to exactly 1. Only the first has the
/// weights for applications that name a label, since Hadoop stores policies by queue alone.
void write_weights(const Weights& weights, std::ostream& out);
/// An object that has a `WeightedPolicyInfo` under each name that the Router may look up.
void write_policies_json(const Weights& weights, const RoutingRules& rules, const KeptPolicies& kept,
                         PolicyDialect dialect, std::ostream& out);
/// For `yarn routeradmin -policy -bs`. Throws an `InputError` first if a name cannot be stated in it.
void write_policies_xml(const Weights& weights, const RoutingRules& rules, const KeptPolicies& kept,
                        std::ostream& out);
/// Sentences on what stored policies give up to keep `allowed`.
std::vector<std::string> policy_warnings(const Federation& federation, const RoutingRules& rules);

}  // namespace fedq
