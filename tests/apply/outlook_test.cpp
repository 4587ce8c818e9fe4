#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fedq/engine/rebalance.h"
#include "fedq/io/scenario.h"
#include "fedq/io/yarn/apply.h"

namespace fedq::yarn {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

/// `global` promises a 80% of the vcores. Only `new` enforces them, and there a has 50 of 100.
std::vector<PlanOutlook::Shortfall> shortfalls(bool is_frozen) {
  const Federation fleet = parse_scenario(fmt::format(
      R"({{"subClusters": [
        {{"id": "old", "schedulesBy": "memory", "capacity": {{"memory": 100, "vcores": 100}},
          "queues": [{{"name": "a", "guaranteed": "50%"}}]}},
        {{"id": "new", "frozen": {}, "capacity": {{"memory": 100, "vcores": 100}},
          "queues": [{{"name": "a", "guaranteed": "50%"}}]}}],
        "global": {{"queues": [{{"name": "a", "guaranteed": {{"vcores": "80%"}}}}]}}}})",
      is_frozen));
  return outlook_of({.before = fleet, .after = rebalance(fleet).federation}).value().shortfalls;
}

TEST(Outlook, AShortfallIsOnlyOfWhatASchedulerEnforces) {
  EXPECT_THAT(shortfalls(/*is_frozen=*/false), IsEmpty());
  EXPECT_THAT(shortfalls(/*is_frozen=*/true), ElementsAre(FieldsAre("root.a", "vcores", 80, 50)));
}

TEST(Outlook, NeedsNoGuaranteeToHaveMoved) {
  const Federation label = parse_scenario(R"({"subClusters": [{"id": "east", "capacity": {"vcores": 8},
      "queues": [{"name": "a", "guaranteed": {"vcores": 4}, "pending": {"vcores": 9}}]}]})");
  const PlanOutlook outlook = outlook_of(label, label);
  EXPECT_EQ(outlook.resources.at(0).then.delivered, 4);
  EXPECT_THAT(outlook.shortfalls, IsEmpty());
}

}  // namespace
}  // namespace fedq::yarn
