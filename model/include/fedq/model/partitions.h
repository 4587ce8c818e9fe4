// A federation's node partitions. One is its top level, and it carries the others, as a solution does.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fedq/model/federation.h"
#include "fedq/model/solution.h"

namespace fedq {

/// Replaces the other partitions, and shares all else. Throws an `InputError` if one has no label, a label is
/// repeated, one carries partitions itself, or together they are past a limit.
Federation with_partitions(const Federation& top, std::vector<Federation> others);
/// Replaces the partition that has this one's label, which may be the top level, or else adds it.
Federation with_partition(const Federation& federation, const Federation& partition);

/// The top level or one of the others, or null. It lives as long as the argument.
const Federation* find_partition(const Federation& federation, std::string_view label);
const Solution* find_partition(const Solution& solution, std::string_view label);

/// One partition with no other, and with its ids. It takes from the top level what holds for a sub-cluster or
/// a queue as a whole: `frozen`, `draining`, `placement_rules`, and `allowed`, `needs` and the time unless it
/// states its own. These throw an `InputError` that lists the partitions if there is no such one.
Federation only_partition(const Federation& federation, std::string_view label);
Solution only_partition(const Solution& solution, std::string_view label);

/// Each as `only_partition` gives it, the top level first.
std::vector<Federation> every_partition(const Federation& federation);
std::vector<Solution> every_partition(const Solution& solution);

/// For a sentence: `the default partition`, or such as `the partition "gpu"`. It is safe for a terminal.
std::string describe_partition(std::string_view label);
/// For a message about a label that is not among `known`. It begins with a semicolon.
std::string list_partitions(const std::vector<std::string>& known);

}  // namespace fedq
