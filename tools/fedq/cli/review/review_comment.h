// A comparison as the comment on a pull request.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "fedq/io/comparison.h"

#include "review/guarantee_losses.h"

namespace fedq::cli {

struct Review {
  DiffSide before;
  DiffSide after;
  Comparison comparison;
  /// The part of a global guarantee that a queue may lose, and the losses above it.
  std::optional<double> max_loss;
  std::vector<GuaranteeLoss> losses;
  /// Those that only the second side has.
  std::vector<std::string> new_warnings;
  bool closes_queues = false;
};

/// Markdown: who gains and who loses in guarantee, max and ideal, the largest changes first. The smallest are
/// left out where it would pass the 65,536 characters that GitHub takes.
void write_review_comment(const Review& review, std::ostream& out);

/// One sentence for a terminal.
std::string describe_loss(const GuaranteeLoss& loss);

}  // namespace fedq::cli
