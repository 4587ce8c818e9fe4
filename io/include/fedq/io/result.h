// Results by name rather than by id, so that two of different federations can be compared.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "fedq/io/quantity.h"
#include "fedq/model/solution.h"
#include "fedq/model/unroutable_work.h"

namespace fedq {

/// The figures of a result file. Its ids are positions in its own lists of names. All but
/// `partitions` is of the top level.
struct Result {
  struct Figure {
    std::optional<SubClusterId> sub_cluster;  ///< Empty for the whole federation.
    ResourceId resource{};
    Quantity quantity{};
    Amount amount = 0;
  };
  struct Row {
    std::string path;
    std::vector<Figure> figures;  ///< What is missing is 0.
    double share = 0;             ///< Counts only if the result `has_shares`.
  };

  Fairness fairness = Fairness::kEach;
  bool isolated = false;
  std::vector<std::string> resources;
  std::vector<std::string> sub_clusters;
  std::vector<Row> queues;
  bool omits_shares = false;  ///< An isolated result in a file may.
  std::string partition;
  /// The others, none of which carries any.
  std::vector<Result> partitions;
  std::vector<UnroutableWork> unroutable_work;

  bool has_shares() const { return fairness == Fairness::kDominant && !omits_shares; }
};

Result to_result(const Solution& solution);

/// The labels of the top level and then of the others.
std::vector<std::string> labels_of(const Result& result);
/// The top level or one of the others, or null. It lives as long as the argument.
const Result* find_partition(const Result& result, std::string_view label);

/// Reads a file of either kind, or standard input for "-". A result may be spelled as freely as a scenario,
/// and keys that this version does not know are skipped. Throws an `InputError`.
std::variant<Federation, Result> read_scenario_or_result(const std::filesystem::path& path);

}  // namespace fedq
