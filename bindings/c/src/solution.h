#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "fedq/fedq_c.h"
#include "fedq/model/solution.h"
#include "fedq/model/weights.h"

namespace fedq::c {

/// A solution and the weights of the same moment, which all handles to them share.
class Solved {
 public:
  Solved(Solution solution, Weights weights) : solution_(std::move(solution)), weights_(std::move(weights)) {}

  const Solution& solution() const { return solution_; }
  const Weights& weights() const { return weights_; }
  const Federation& federation() const { return solution_.federation(); }
  const std::vector<const char*>& list(fedq_list list) const;

 private:
  Solution solution_;
  Weights weights_;

  // Made on first use, since most solutions are never listed.
  mutable std::mutex lists_mutex_;
  mutable std::vector<std::string> paths_;
  mutable std::array<std::vector<const char*>, FEDQ_PARTITIONS + 1> lists_;
};

}  // namespace fedq::c

struct fedq_solution {
  std::shared_ptr<const fedq::c::Solved> solved;
};
