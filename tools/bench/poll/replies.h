// The replies of a ResourceManager with 2,000 leaves. They are copies of one real queue's bean and scheduler
// entry, which are in this folder.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "fedq/io/yarn/source.h"

namespace fedq::bench {

inline constexpr int kGroups = 40;
inline constexpr int kLeavesPerGroup = 50;
/// The first is not exclusive.
inline constexpr std::array<std::string_view, 4> kLabels{"spare", "gpu", "ssd", "large"};

/// The first leaf of every other group changes between two polls, in each partition that it is in. That is
/// 1%.
inline constexpr std::size_t kChanged = kGroups / 2;

using Replies = std::map<yarn::Topic, std::string>;

/// `groups_per_label` of the groups have a bean and entries in the tree for each label, and all their leaves
/// too. With 0 there are no labels. The leaves that change have `pending_mb`.
Replies replies_with(int groups_per_label, int pending_mb);

}  // namespace fedq::bench
