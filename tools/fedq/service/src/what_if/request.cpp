#include "what_if/request.h"

#include <algorithm>
#include <cassert>
#include <set>

#include <fmt/format.h>

#include "fedq/documents/json.h"
#include "fedq/io/scenario.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"
#include "fedq/runtime/what_ifs.h"

#include "what_if/budget.h"
#include "what_if/files.h"

namespace fedq::service {
namespace {

void require_among(const std::vector<std::string>& choices, std::string_view what, const std::string& given) {
  if (std::ranges::find(choices, given) != choices.end()) return;
  throw InputError(
      fmt::format("{} is {}, but must be one of {}", what, in_quotes(given), fmt::join(choices, ", ")));
}

}  // namespace

WhatIfRequest::WhatIfRequest(const Target& target) {
  std::set<std::string_view> seen;
  for (const auto& [name, value] : target.parameters) {
    require_among({"body", "without", "fairness", "compare", "partition"}, "a parameter", name);
    if (name == "without") {
      if (std::ranges::find(without, value) == without.end()) without.push_back(value);
    } else if (!seen.insert(name).second) {
      throw InputError(fmt::format("the parameter {} is repeated", name));
    } else if (name == "body") {
      require_among({"scenario", "overlay", "files"}, name, value);
      if (value != "scenario") kind = value == "overlay" ? Body::kOverlay : Body::kFiles;
    } else if (name == "partition") {
      partition = value;
    } else if (name == "fairness") {
      require_among({"each", "memory", "dominant"}, name, value);
      fairness = parse_fairness(value);
    } else {
      require_among({"true", "false"}, name, value);
      compares = value == "true";
    }
  }
}

std::string WhatIfRequest::answer(const std::string& body, ResponseCache* current,
                                  const WhatIfLimits& limits) const {
  assert(current != nullptr || !needs_served_solution(body));
  if (kind == Body::kOverlay && body.empty()) throw InputError("the body should be an overlay, but is empty");
  const Federation* const served = current != nullptr ? &current->solution().federation() : nullptr;
  WhatIfBudget budget(limits.memory, served);
  const auto end_if_stopped = [&] {
    if (limits.stop.stop_requested()) throw SolverError("the what-if was stopped");
  };
  const ReadProgress progress = [&](const Dimensions& dimensions) {
    end_if_stopped();
    budget.check_building(dimensions, !without.empty());
  };

  budget.check_reading(body);
  WhatIfFiles files = kind == Body::kFiles ? read_sent_files(body, budget) : WhatIfFiles();
  if (kind == Body::kOverlay) files.overlays.push_back({"body", body});
  files.partition = partition;
  const bool is_whole = kind == Body::kScenario && !body.empty();
  // A loss moves work between partitions, so one is picked only afterwards.
  Federation federation = runtime::apply_what_ifs(is_whole ? parse_scenario(body, "body", progress) : *served,
                                                  files, without, progress);
  if (partition) federation = only_partition(federation, *partition);
  budget.check_solving(federation, fairness, compares);
  ResponseCache* const before = compares ? &current->pick(partition) : nullptr;
  if (before != nullptr) budget.check_solving(before->solution().federation(), std::nullopt, compares);

  const Solution solution =
      solve(federation, {.fairness = fairness, .threads = limits.threads, .stop = limits.stop});
  end_if_stopped();
  if (before != nullptr) return documents::changes_json(before->cold_solution(limits.stop), solution);
  return documents::result_json(solution);
}

}  // namespace fedq::service
