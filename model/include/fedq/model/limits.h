// The largest federation that fedq takes. Anything larger is refused before its matrices are allocated.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fedq/model/ids.h"

namespace fedq::limits {

/// The size of one input file.
inline constexpr std::size_t kInputBytes = std::size_t{1} << 30;
/// Levels of queues below the root.
inline constexpr int kLevels = 64;
inline constexpr int kSubClusters = 1'000;
inline constexpr int kPartitions = 1'000;
inline constexpr int kResources = 64;
/// Resources that are named anywhere, including those that are ignored because no sub-cluster has them.
inline constexpr int kResourceNames = 1'000;
/// Queues × sub-clusters × resources, of all partitions together.
inline constexpr std::int64_t kEntries = 50'000'000;
/// All capacity of one resource, and all want of it.
inline constexpr Amount kTotal = Amount{1} << 62;
/// The range of a weight that is not 0, so that sums and ratios of weights stay finite.
inline constexpr double kLeastWeight = 1e-18;
inline constexpr double kMostWeight = 1e18;

}  // namespace fedq::limits
