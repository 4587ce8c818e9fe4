// The queues that lose more of a global guarantee than a review lets through.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "review/diff_side.h"

namespace fedq::cli {

struct GuaranteeLoss {
  std::string partition;
  std::string queue;
  std::string resource;
  double before = 0;
  double after = 0;
};

/// Each loss of more than the part `most`, the largest part first. The root is no queue here. Two scenarios
/// are compared before rounding, which could both hide the loss of most of a GPU and feign that of one.
std::vector<GuaranteeLoss> guarantee_losses(const DiffSide& before, const DiffSide& after,
                                            const std::optional<std::string>& picked, double most);

}  // namespace fedq::cli
