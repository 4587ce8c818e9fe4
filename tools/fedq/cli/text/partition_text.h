// How sentences and sections say which partition they are about.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fedq/model/solution.h"

namespace fedq::cli {

struct PartitionSentences {
  std::string label;
  std::vector<std::string> sentences;
};

/// Each sentence once, behind the partitions of which it is said. `all` has every partition, and with only
/// one the sentences stay as they are.
std::vector<std::string> named_by_partition(const std::vector<PartitionSentences>& all);

/// The warnings of every partition, as `named_by_partition` gives them.
std::vector<std::string> all_warnings(const Federation& federation);
std::vector<std::string> all_warnings(const Solution& solution);

/// Such as `== The partition "gpu" ==`. It is safe for a terminal.
std::string section_heading(std::string_view label);
/// For a table: the label, or "(default)", which YARN does not take as a label.
std::string partition_cell(std::string_view label);

}  // namespace fedq::cli
