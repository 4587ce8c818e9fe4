#include "tools/command_test.h"

namespace fedq::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

using ExplainCommand = CommandTest;

TEST_F(ExplainCommand, ABorrowerSeesItsLenderAndWhoFillsTheSubCluster) {
  EXPECT_THAT(
      succeed(R"(fedq explain "$S/siblings-borrow-first.json" research.sim)").words(),
      AllOf(HasSubstr("vcores: ideal 60\n"), HasSubstr(" Baseline min(claim, today) 30 +30 30\n"),
            HasSubstr(" Borrow the guarantee of root.research 60 +30 60\n"),
            HasSubstr("do not fill:\n 30 root.research.lab\n"),
            HasSubstr("Sub-cluster main is full at 100, held by:\n 60 root.research.sim\n 40 root.prod\n")));
}

TEST_F(ExplainCommand, EveryKindOfStopIsNamed) {
  EXPECT_THAT(succeed(R"(fedq explain "$S/global-max-caps-a-borrower.json" root.crawler)").out,
              HasSubstr("root.crawler is at its global max of 60.\n"));
  EXPECT_THAT(succeed(R"(fedq explain "$S/global-max-caps-a-borrower.json" root.web)").out,
              HasSubstr("Its ideal is everything that it uses and asks for.\n"));
  EXPECT_THAT(succeed(R"(fedq explain "$S/local-max-moves-work.json" root.etl --without west)").out,
              HasSubstr("root.etl is at its max of 20 in east.\n"));
}

constexpr const char* kStarved = R"({"subClusters": [{"id": "east", "capacity": {"vcores": 100}, "queues": [
  {"name": "a", "guaranteed": "50%", "used": {"vcores": 10}, "pending": {"vcores": 30}},
  {"name": "b", "guaranteed": "50%", "used": {"vcores": 90}, "preemptable": false}]}]})";

TEST_F(ExplainCommand, AStarvedQueueIsToldWhoHoldsItsRoom) {
  folder.write("s.json", kStarved);
  for (const std::string mode : {"each", "dominant"}) {
    EXPECT_THAT(
        succeed("fedq explain s.json a --fairness " + mode).words(),
        AllOf(Not(HasSubstr("all that it wants")),
              HasSubstr("What holds it back now\n\n Preemption is off\n - east: Queues that cannot be "
                        "preempted hold 30 vcores more than their part, and nothing is free."),
              HasSubstr("Who holds it:\n 30 root.b\n To do: The room comes back only as")));
  }
  EXPECT_THAT(succeed("fedq explain s.json a --format json").out,
              HasSubstr(R"({"kind":"preemptionOff","subCluster":"east","resource":"vcores","queue":"root",)"
                        R"("free":0,"held":30,"holders":[{"queue":"root.b","amount":30.0}],"used":10,)"
                        R"("pending":30,"alone":40,"ideal":40,"leafCount":1,)"));
}

TEST_F(ExplainCommand, WhatPreemptionCannotTakeIsReported) {
  folder.write("s.json", kStarved);
  EXPECT_THAT(
      succeed("fedq explain s.json b").out,
      AllOf(HasSubstr("Nothing: it has all that it wants.\n"),
            HasSubstr("It holds 30 vcores above its ideal, and preemption is off for all of that.\n")));
  EXPECT_THAT(succeed("fedq explain s.json b --format json").out,
              HasSubstr(R"("preempt":[{"resource":"vcores","amount":30,"unpreemptable":30}])"));
  EXPECT_THAT(succeed("fedq solve s.json").words(), AllOf(HasSubstr(" Of running Not preemptable\n"),
                                                          HasSubstr("\nvcores 90 100% 100% 30 30% 30\n")));
}

/// Two queues that each want all of 100 vcores, and have a guarantee of 20.
std::string two_queues(const std::string& rules_of_a, const std::string& rules_of_b) {
  const std::string rest = R"("guaranteed": "20%", "pending": {"vcores": 100}})";
  return R"({"subClusters": [{"id": "s", "capacity": {"vcores": 100}, "queues": [{"name": "a", )" +
         rules_of_a + rest + R"(, {"name": "b", )" + rules_of_b + rest + "]}]}";
}

TEST_F(ExplainCommand, AUserLimitStopsTheIdeal) {
  folder.write("s.json", two_queues(R"("userLimit": 1.5, )", R"("priority": 1, "max": "70%", )"));
  for (const std::string mode : {"each", "dominant"}) {
    EXPECT_THAT(succeed("fedq explain s.json a --fairness " + mode).out,
                AllOf(HasSubstr("root.a is at its user limit of 30"), Not(HasSubstr("higher priority")),
                      HasSubstr("The users of root.a may hold 30 vcores together.")));
  }
}

TEST_F(ExplainCommand, WhatIsHeldPastAUserLimitIsNotCalledTheLimit) {
  folder.write("s.json", two_queues(R"("userLimit": 1.5, "used": {"vcores": 32}, )", ""));
  for (const std::string mode : {"each", "dominant"}) {
    EXPECT_THAT(succeed("fedq explain s.json a --fairness " + mode).words(),
                AllOf(HasSubstr("root.a already holds 32"), Not(HasSubstr("user limit of")),
                      HasSubstr("may hold 30 vcores together, and already hold more.")));
  }
}

TEST_F(ExplainCommand, ALimitOnApplicationsMayBeAParents) {
  folder.write("s.json", two_queues(R"("atApplicationLimit": true, "closed": true, )", ""));
  EXPECT_THAT(
      succeed("fedq explain s.json a").words(),
      AllOf(HasSubstr("wait in root.a, because it, a parent or their user"), Not(HasSubstr("Closed"))));
}

TEST_F(ExplainCommand, APriorityDecidesWhoBorrows) {
  // Of the 60 that are spare, b takes the 50 that its max allows, and a gets the rest.
  folder.write("s.json", two_queues("", R"("priority": 3, "max": "70%", )"));
  EXPECT_THAT(
      succeed("fedq explain s.json a").words(),
      AllOf(HasSubstr("\n priority 0 among the children of root, the highest borrows first\n"),
            HasSubstr("root handed down 60, to the highest priority first, then evening out"),
            HasSubstr("\n root.b 50% +50 50 3\n root.a 50% +10 10 0\n"),
            HasSubstr("higher priority than root.a borrow first, and take 50, held by:\n 50 root.b\n")));
  EXPECT_THAT(succeed("fedq explain s.json b").out, Not(HasSubstr("higher priority")));
  EXPECT_THAT(succeed("fedq explain s.json a --format json").out,
              AllOf(HasSubstr(R"("priority":3,"gained":50.0)"),
                    HasSubstr(R"({"kind":"priority","queue":"root.a",)")));
}

TEST_F(ExplainCommand, StatedWeightsEvenOutTotals) {
  folder.write("s.json", two_queues(R"("weight": 3, )", R"("weight": 1, )"));
  EXPECT_THAT(succeed("fedq explain s.json a").words(),
              AllOf(HasSubstr("root handed down 60, evening out their totals by weight:\n"),
                    HasSubstr("\n root.a 75% +55 75\n root.b 25% +5 25\n")));
  EXPECT_THAT(succeed("fedq explain s.json a --format json").out, HasSubstr(R"("fromZero":true)"));
}

TEST_F(ExplainCommand, AFractionIsShownBesideItsRounding) {
  folder.write("s.json", R"({"subClusters": [{"id": "s", "capacity": {"vcores": 10}, "queues": [
    {"name": "a", "guaranteed": "10%", "pending": {"vcores": 10}},
    {"name": "b", "guaranteed": "20%", "pending": {"vcores": 10}}]}]})");
  EXPECT_THAT(succeed("fedq explain s.json b").out, HasSubstr("vcores: ideal 7, rounded from 6.667\n"));
}

TEST_F(ExplainCommand, JsonHasTheSameStory) {
  EXPECT_THAT(
      succeed(R"(fedq explain "$S/siblings-borrow-first.json" root.research.sim --format json)").out,
      AllOf(HasSubstr(R"({"version":1,"queue":"root.research.sim","fairness":"each",)"),
            HasSubstr(R"({"round":"borrow","through":"root.research","target":60.0,"gained":30.0,)"
                      R"("total":60.0,"lenders":[{"queue":"root.research.lab","amount":30.0}],"splits":[]})"),
            HasSubstr(R"({"kind":"fullSubCluster","queue":"root","subCluster":"main",)")));
}

TEST_F(ExplainCommand, ResourceChoosesOne) {
  EXPECT_THAT(succeed(R"(fedq explain "$S/gpus-in-one-site.json" vision --resource yarn.io/gpu)").out,
              AllOf(HasSubstr("yarn.io/gpu: ideal 12\n"), Not(HasSubstr("memory-mb"))));
  expect_refusal(R"(fedq explain "$S/vcores-follow-memory.json" cache --resource vcores)",
                 "not divided on its own");
  expect_refusal(R"(fedq explain "$S/gpus-in-one-site.json" root.visoin)", "root.vision");
}

}  // namespace
}  // namespace fedq::test
