#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "http/target.h"
#include "response_cache.h"

namespace fedq::service {

struct WhatIfLimits {
  /// In bytes. If empty, the limit grows with the served federation.
  std::optional<std::size_t> memory;
  std::optional<int> threads;
  std::stop_token stop;
};

/// The query of POST /v1/solve.
struct WhatIfRequest {
  enum class Body : std::uint8_t { kScenario, kOverlay, kFiles };

  Body kind = Body::kScenario;
  std::vector<std::string> without;
  std::optional<Fairness> fairness;
  bool compares = false;
  PickedPartition partition;

  /// Throws an `InputError` on an unknown or repeated parameter, or a bad value.
  explicit WhatIfRequest(const Target& target);

  bool needs_served_solution(const std::string& body) const {
    return body.empty() || kind != Body::kScenario || compares;
  }
  /// The reply's JSON. Throws an `InputError`, `TooCostly`, or a `SolverError`, which is also what a stop
  /// throws. Precondition: if the request needs the served solution, `current` is that, and has the
  /// partition.
  std::string answer(const std::string& body, ResponseCache* current, const WhatIfLimits& limits) const;
};

}  // namespace fedq::service
