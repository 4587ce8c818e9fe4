// A libFuzzer target. Any bytes are either refused with an InputError, or are a scheduler's file that loses
// no load, changes no capacity, and gives a scenario that can be written and solved.
#include <cstdint>

#include "fedq/engine/solve.h"
#include "fedq/io/queues.h"
#include "fedq/model/partitions.h"
#include "fedq/model/unroutable_work.h"

#include "promises.h"

namespace fedq {
namespace {

/// The seeds keep, remove, split and join these queues.
constexpr std::string_view kLoadedFleet = R"({"subClusters": [
  {"id": "east", "capacity": {"memory-mb": 102400, "vcores": 100}, "queues": [
    {"name": "etl", "guaranteed": "50%", "users": 2, "used": {"memory-mb": 4096, "vcores": 4}},
    {"name": "ml", "guaranteed": "50%", "max": "80%", "children": [
      {"name": "train", "pending": {"memory-mb": 204800, "vcores": 50}, "containers": {"pending": 50}}]},
    {"name": "users", "autoCreate": true, "children": [{"name": "ann", "used": {"memory-mb": 1024, "vcores": 1}}]}]},
  {"id": "west", "capacity": {"memory-mb": 51200, "vcores": 50}, "queues": [
    {"name": "ml", "guaranteed": "100%", "pending": {"memory-mb": 1024, "vcores": 1}}]}],
  "global": {"queues": [{"name": "etl", "max": "60%"}]},
  "partitions": [{"partition": "gpu", "subClusters": [
    {"id": "east", "capacity": {"memory-mb": 8192, "vcores": 8, "yarn.io/gpu": 4}, "shareable": true, "queues": [
      {"name": "etl", "unlabelled": true, "used": {"memory-mb": 1024, "vcores": 1}},
      {"name": "ml", "children": [{"name": "train", "pending": {"memory-mb": 2048, "yarn.io/gpu": 2}}]}]}]}]})";

AmountMap all_want(const Federation& partition) {
  AmountMap want;
  for (const ResourceId resource : partition.resources()) {
    for (const SubClusterId id : partition.sub_clusters())
      want[partition.name(resource)] +=
          partition.used(kRoot, id, resource) + partition.pending(kRoot, id, resource);
  }
  for (const UnroutableWork& work : partition.unroutable_work()) {
    for (const auto& [name, amount] : work.want) want[name] += amount;
  }
  return want;
}

void check_partition(const Solution& solution, const Federation& before) {
  const Federation& after = solution.federation();
  require(all_want(after) == all_want(before), "all load is in a cell, or is reported");
  for (const std::string& warning : solution.warnings())
    require(escaped(warning) == warning, "a warning is safe for a terminal");
  for (const ResourceId resource : after.resources()) {
    require(after.capacity(resource) == before.capacity(before.resource(after.name(resource))),
            "the capacity stays");
    for (const QueueId queue : after.queues()) {
      const Amount guaranteed = solution.guaranteed(queue, resource);
      require(guaranteed >= 0 && guaranteed <= solution.max(queue, resource),
              "a guarantee is within the max");
    }
  }
}

void check(std::string_view text) {
  static const Federation fleet = parse_scenario(kLoadedFleet);
  const auto changed = unless_refused([&] { return with_queues(fleet, "east", parse_queue_file(text)); });
  if (!changed) return;
  const std::string rewritten = written(*changed);
  require(written(parse_scenario(rewritten)) == rewritten, "a written scenario reads back the same");
  for (const Solution& partition : every_partition(solve(*changed, {.threads = 1})))
    check_partition(partition, only_partition(fleet, partition.federation().partition()));
}

}  // namespace
}  // namespace fedq

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  fedq::check({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
