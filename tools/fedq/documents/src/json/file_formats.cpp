// The documents that are fedq's file formats, or wrap one.
#include <algorithm>

#include "fedq/documents/json.h"
#include "fedq/io/comparison.h"
#include "fedq/io/scenario.h"
#include "fedq/io/solution.h"
#include "fedq/io/unroutable_work.h"
#include "fedq/model/losses.h"
#include "fedq/model/partitions.h"

#include "json/json_object.h"
#include "partitions/presence.h"

namespace fedq::documents {
namespace {

std::vector<std::string> new_warnings(const Solution& before, const Solution& after) {
  std::vector<std::string> warnings = warnings_of_all_partitions(after);
  const std::vector<std::string> known = warnings_of_all_partitions(before);
  std::erase_if(warnings, [&](const std::string& text) { return std::ranges::count(known, text) > 0; });
  return warnings;
}

std::vector<UnroutableInPartition> new_unroutable_work(const Solution& before, const Solution& after) {
  std::vector<UnroutableInPartition> found;
  for_each_partition(after.federation(), [&](const Federation& partition) {
    const Federation* const known = find_partition(before.federation(), partition.partition());
    for (const UnroutableWork& work : partition.unroutable_work()) {
      if (known == nullptr || std::ranges::count(known->unroutable_work(), work) == 0)
        found.push_back({partition.partition(), work});
    }
  });
  return found;
}

}  // namespace

std::string scenario_json(const Federation& federation) {
  return written([&](std::ostream& out) { write_scenario(federation, out); });
}

std::string result_json(const Solution& solution) {
  return written([&](std::ostream& out) { write_result(solution, out); });
}

std::string changes_json(const Solution& before, const Solution& after) {
  const std::string comparison = written(
      [&](std::ostream& out) { write_comparison(compare(to_result(before), to_result(after)), out); });
  return json_object([&](JsonOutput& json) {
    json.key("version").integer(1);
    json.key("warnings").array(new_warnings(before, after), [&](const std::string& text) {
      json.text(text);
    });
    json.key("unroutableWork")
        .array(new_unroutable_work(before, after), [&](const UnroutableInPartition& each) {
          write_unroutable_entry(each.work, each.partition, json);
        });
    json.key("comparison").embed(comparison);
  });
}

}  // namespace fedq::documents
