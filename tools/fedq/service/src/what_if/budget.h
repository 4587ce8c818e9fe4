// The memory that a what-if would take, estimated before each of its steps allocates. The figures are upper
// bounds for the reader, the solver and the writers, and the service's tests hold them to the real peak.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "fedq/model/error.h"
#include "fedq/model/federation.h"
#include "fedq/service/limits.h"

namespace fedq::service {

class TooCostly : public Error {
 public:
  using Error::Error;
};

/// Each check throws `TooCostly` if its step would pass the limit.
class WhatIfBudget {
 public:
  /// Unless it is `stated`, the limit grows with the `served` federation, which may be null.
  WhatIfBudget(std::optional<std::size_t> stated, const Federation* served)
      : stated_(stated), served_(served) {}

  void check_reading(std::string_view body);
  /// Schedulers' files are kept until the end, so this counts in every later check.
  void spend_on_files(double bytes);
  void check_building(const Dimensions& dimensions, bool has_losses);
  /// For the solve and the reply, of all partitions. Each keeps its own fairness unless one is given.
  void check_solving(const Federation& federation, std::optional<Fairness> fairness, bool compares);

 private:
  bool affords(double bytes);
  [[noreturn]] void refuse(std::string_view what, double bytes) const;

  const std::optional<std::size_t> stated_;
  /// Its cost is estimated only when a step would pass the least limit, and it is null from then on.
  const Federation* served_;
  double files_ = 0;
  double limit_ = static_cast<double>(stated_.value_or(RouteOptions::kLeastWhatIfMemory));
};

}  // namespace fedq::service
