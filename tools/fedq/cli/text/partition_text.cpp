#include "text/partition_text.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

namespace fedq::cli {
namespace {

/// The default partition comes first, if it is among them.
std::string describe_partitions(std::vector<std::string_view> labels) {
  if (labels.size() == 1) return describe_partition(labels.front());
  const bool has_default = std::erase(labels, "") > 0;
  std::vector<std::string> names(labels.size());
  std::ranges::transform(labels, names.begin(), in_quotes);
  return fmt::format("{}the partition{} {}", has_default ? "the default partition and " : "",
                     names.size() > 1 ? "s" : "", fmt::join(names, ", "));
}

}  // namespace

std::vector<std::string> named_by_partition(const std::vector<PartitionSentences>& all) {
  if (all.size() == 1) return all.front().sentences;
  std::vector<std::string> sentences;
  std::map<std::string, std::vector<std::string_view>> said_of;
  for (const auto& [label, own] : all) {
    for (const std::string& sentence : own) {
      std::vector<std::string_view>& labels = said_of[sentence];
      if (labels.empty()) sentences.push_back(sentence);
      if (labels.empty() || labels.back() != label) labels.emplace_back(label);
    }
  }
  for (std::string& sentence : sentences) {
    const auto is_named = [&](const PartitionSentences& partition) {
      return !partition.label.empty() &&
             sentence.find(describe_partition(partition.label)) != std::string::npos;
    };
    if (std::ranges::any_of(all, is_named)) continue;
    const std::vector<std::string_view>& labels = said_of.at(sentence);
    sentence = fmt::format(
        "in {}: {}", labels.size() == all.size() ? "every partition" : describe_partitions(labels), sentence);
  }
  return sentences;
}

std::vector<std::string> all_warnings(const Federation& federation) {
  std::vector<PartitionSentences> all{{federation.partition(), federation.warnings()}};
  for (const Federation& other : federation.partitions())
    all.push_back({other.partition(), other.warnings()});
  return named_by_partition(all);
}

std::vector<std::string> all_warnings(const Solution& solution) {
  std::vector<PartitionSentences> all{{solution.federation().partition(), solution.warnings()}};
  for (const Solution& other : solution.partitions())
    all.push_back({other.federation().partition(), other.warnings()});
  return named_by_partition(all);
}

std::string section_heading(std::string_view label) {
  std::string name = describe_partition(label);
  name.front() = 'T';
  return fmt::format("== {} ==", name);
}

std::string partition_cell(std::string_view label) {
  return std::string(label.empty() ? "(default)" : label);
}

}  // namespace fedq::cli
