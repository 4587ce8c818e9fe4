#include "command_test.h"

namespace fedq::test {
namespace {

using ::testing::HasSubstr;
using RebalanceCommand = CommandTest;

TEST_F(RebalanceCommand, WritesAScenarioThatDeliversAndThenStaysPut) {
  const Reply first = succeed(R"(fedq rebalance "$S/three-regions.json" --floor 0% -o new.json)");
  EXPECT_EQ(first.out, "");
  EXPECT_THAT(first.err, HasSubstr("root.analytics.etl"));
  // The 16 GPUs that train cannot use keep a third of its 52.5 TiB in ap-south, which leaves it short.
  EXPECT_THAT(succeed("fedq solve new.json").words(), HasSubstr("memory-mb 960 TiB 99.8% 100%"));
  succeed(
      R"(echo '{"global": {"queues": [{"name": "ml", "needs": [], "children": [{"name": "train", "needs": []}]}]}}' |
             fedq rebalance "$S/three-regions.json" --overlay - --floor 0 -o free.json)");
  EXPECT_THAT(succeed("fedq solve free.json").words(), HasSubstr("memory-mb 960 TiB 100% 100%"));
  EXPECT_THAT(succeed("fedq rebalance new.json --floor 0 | cmp - new.json").err, HasSubstr("Nothing moves."));
}

TEST_F(RebalanceCommand, RefusesOptionsThatMakeNoSense) {
  expect_refusal(R"(fedq rebalance "$S/three-regions.json" --max-step 5)", "is not a fraction from 0 to 1");
  expect_refusal(R"(fedq rebalance "$S/three-regions.json" --objective best)", "is not coverage or affinity");
  expect_refusal(R"(fedq rebalance "$S/three-regions.json" --epsilon 0.1)", "needs --objective affinity");
}

}  // namespace
}  // namespace fedq::test
