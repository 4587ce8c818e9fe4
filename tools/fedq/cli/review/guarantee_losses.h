// The queues that lose more of a global guarantee than a review lets through.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fedq/io/comparison.h"

namespace fedq::cli {

/// One of the two things that are compared.
struct DiffSide {
  Result result;
  /// What it was solved from, unless it was a saved result.
  std::optional<Federation> federation;
};

struct GuaranteeLoss {
  /// Set if the comparison names its partitions.
  std::optional<std::string> partition;
  std::string queue;
  std::string resource;
  Amount before = 0;
  Amount after = 0;
};

/// Each loss of more than the part `most`, the largest part first. The root is no queue here. Between two
/// scenarios it must be that large before rounding too, so that a GPU that is only rounded away is no loss.
std::vector<GuaranteeLoss> guarantee_losses(const Comparison& comparison, const DiffSide& before,
                                            const DiffSide& after, double most);

/// The result that a comparison is about, or null if this side lacks that partition.
const Result* partition_of(const DiffSide& side, const Comparison& comparison);

}  // namespace fedq::cli
