// Amounts that keep their fractions, and how the scheduler compares them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/model/ids.h"

namespace fedq::queues::capacity_scheduler {

/// By resource. One that is left out is 0.
using Sizes = std::map<std::string, double, std::less<>>;

double size_of(const Sizes& sizes, std::string_view resource);
void add_to(Sizes& sum, const Sizes& sizes);
/// Rounded down, but not by the noise of arithmetic.
Amount to_amount(double size);
/// Such as `[memory-mb=4096,vcores=4]`.
std::string to_text(const Sizes& sizes);

/// Hadoop's `ResourceCalculator`, on one partition.
struct Calculator {
  /// It goes by dominant shares, and not by memory alone.
  bool weighs_all_resources = false;
  Sizes capacity;

  /// Without a capacity, only what is less in memory and no more in anything is less.
  bool is_less(const Sizes& left, const Sizes& right) const;
  /// The parts of the capacity that count, the largest first.
  std::vector<double> shares_of(const Sizes& sizes) const;
};

}  // namespace fedq::queues::capacity_scheduler
