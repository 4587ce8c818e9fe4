#pragma once

#include <optional>
#include <string>
#include <utility>

#include "metrics/metric_family.h"

namespace fedq::documents {

/// How a partition's series are named. Those beside the top level have metrics of their own, since a new
/// label on the top level's would change every sum over them.
struct PartitionSeries {
  /// Empty for the top level.
  std::optional<std::string> label;

  MetricFamily family(const std::string& name, const std::string& help) const {
    return label ? MetricFamily("partition_" + name, help + " By node label.") : MetricFamily(name, help);
  }

  MetricFamily::Labels labels(MetricFamily::Labels own) const {
    if (label) own.insert(own.begin(), {"partition", *label});
    return own;
  }
};

}  // namespace fedq::documents
