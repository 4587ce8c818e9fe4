#pragma once

#include <iosfwd>

#include "fedq/model/losses.h"

namespace fedq::cli {

struct LossesStyle {
  bool all = false;     ///< Long lists are not cut short.
  bool labels = false;  ///< Rows name their partition.
};

void print_losses(const Losses& losses, LossesStyle style, std::ostream& out);

}  // namespace fedq::cli
