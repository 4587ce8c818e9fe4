#include "fedq/model/partitions.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "fedq/model/error.h"
#include "fedq/model/limits.h"
#include "fedq/model/messages.h"

#include "change/inherit.h"
#include "federation/parts.h"

namespace fedq {
namespace {

std::int64_t entries_of(const Federation& partition) {
  return std::int64_t{partition.queues().size()} * partition.sub_clusters().size() *
         partition.resources().size();
}

void check_partitions(const Federation& top, const std::vector<Federation>& others) {
  if (std::ssize(others) >= limits::kPartitions)
    throw InputError(fmt::format("there are more than {} partitions", limits::kPartitions));
  std::set<std::string_view> labels{top.partition()};
  std::int64_t entries = entries_of(top);
  for (const Federation& other : others) {
    if (other.partition().empty())
      throw InputError("each of the other partitions needs a label; the default one goes at the top level");
    if (!labels.insert(other.partition()).second)
      throw InputError(fmt::format("{} is repeated", describe_partition(other.partition())));
    if (!other.partitions().empty())
      throw InputError(fmt::format("{} has partitions of its own", describe_partition(other.partition())));
    entries += entries_of(other);
  }
  if (entries > limits::kEntries) {
    throw InputError(fmt::format(
        "the partitions together have {} entries (queues × sub-clusters × resources); the limit is {}",
        entries, limits::kEntries));
  }
}

Federation restated(const Federation& federation, std::vector<Federation> others, std::optional<Time> time) {
  if (others.empty() && federation.partitions().empty() && time == federation.time()) return federation;
  auto parts = std::make_shared<Federation::Parts>(federation.parts());
  parts->statements.partitions = std::move(others);
  parts->statements.time = time;
  return Federation(std::move(parts));
}

[[noreturn]] void refuse_partition(const Federation& federation, std::string_view label) {
  std::vector<std::string> known{federation.partition()};
  for (const Federation& other : federation.partitions()) known.push_back(other.partition());
  throw InputError(fmt::format("{} is not there{}{}", describe_partition(label), did_you_mean(label, known),
                               list_partitions(known)));
}

}  // namespace

Federation with_partitions(const Federation& top, std::vector<Federation> others) {
  check_partitions(top, others);
  return restated(top, std::move(others), top.time());
}

Federation with_partition(const Federation& federation, const Federation& partition) {
  std::vector<Federation> others = federation.partitions();
  if (partition.partition() == federation.partition()) return with_partitions(partition, std::move(others));
  const auto found = std::ranges::find(others, partition.partition(), &Federation::partition);
  (found == others.end() ? others.emplace_back(partition) : *found) = partition;
  return with_partitions(federation, std::move(others));
}

const Federation* find_partition(const Federation& federation, std::string_view label) {
  if (federation.partition() == label) return &federation;
  const auto found = std::ranges::find(federation.partitions(), label, &Federation::partition);
  return found == federation.partitions().end() ? nullptr : &*found;
}

const Solution* find_partition(const Solution& solution, std::string_view label) {
  if (solution.federation().partition() == label) return &solution;
  const auto found = std::ranges::find_if(
      solution.partitions(), [&](const Solution& other) { return other.federation().partition() == label; });
  return found == solution.partitions().end() ? nullptr : &*found;
}

Federation only_partition(const Federation& federation, std::string_view label) {
  const Federation* const found = find_partition(federation, label);
  if (found == nullptr) refuse_partition(federation, label);
  if (found == &federation) return restated(federation, {}, federation.time());
  return restated(model::inherit(federation, *found), {}, found->time() ? found->time() : federation.time());
}

Solution only_partition(const Solution& solution, std::string_view label) {
  const Solution* const found = find_partition(solution, label);
  if (found == nullptr) refuse_partition(solution.federation(), label);
  Solution::Parts parts = found->parts();
  parts.federation = only_partition(solution.federation(), label);
  parts.partitions.clear();
  return Solution(std::move(parts));
}

std::vector<Federation> every_partition(const Federation& federation) {
  std::vector<Federation> all{restated(federation, {}, federation.time())};
  for (const Federation& other : federation.partitions())
    all.push_back(only_partition(federation, other.partition()));
  return all;
}

std::vector<Solution> every_partition(const Solution& solution) {
  std::vector<Solution> all{only_partition(solution, solution.federation().partition())};
  for (const Solution& other : solution.partitions())
    all.push_back(only_partition(solution, other.federation().partition()));
  return all;
}

std::string describe_partition(std::string_view label) {
  return label.empty() ? "the default partition" : "the partition " + in_quotes(label);
}

std::string list_partitions(const std::vector<std::string>& known) {
  constexpr std::size_t kMostListed = 10;
  std::vector<std::string> names;
  for (const std::string& label : std::span(known).first(std::min(known.size(), kMostListed)))
    names.push_back(label.empty() ? R"("" (the default one))" : in_quotes(label));
  if (known.size() > kMostListed) names.push_back(fmt::format("and {} more", known.size() - kMostListed));
  return fmt::format("; the partitions are {}", fmt::join(names, ", "));
}

}  // namespace fedq
