// What `explain` says of unlabelled work on a shareable label, and of the labelled work beside it.
#include <fmt/core.h>

#include "tools/command_test.h"

namespace fedq::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// On a label of 60 GiB, `logs` holds 50 as unlabelled work. The parameter is the fairness mode.
class ExplainUnlabelled : public CommandTest, public ::testing::WithParamInterface<std::string> {
 protected:
  /// `db` and `logs` are further members of those queues, and `more` are further sub-clusters.
  void write_label(const std::string& db, const std::string& logs = "", const std::string& more = "") const {
    folder.write("s.json", fmt::format(R"({{"partition": "ssd", "subClusters": [
      {{"id": "east", "shareable": true, "capacity": {{"memory": "60Gi", "vcores": 600}}, "queues": [
        {{"name": "db", {}}},
        {{"name": "logs", "unlabelled": true, "used": {{"memory": "50Gi", "vcores": 50}}, {}}}]}}, {}]}})",
                                       db, logs, more));
  }

  static std::string waiting(int gibibytes) {
    return fmt::format(R"("guaranteed": "100%", "pending": {{"memory": "{0}Gi", "vcores": {0}}})", gibibytes);
  }

  /// On one line, with single spaces.
  std::string explained(const std::string& arguments) const {
    return succeed("fedq explain s.json --fairness " + GetParam() + " " + arguments +
                   " > out && tr '\\n' ' ' < out")
        .words();
  }
};

TEST_P(ExplainUnlabelled, ItKeepsEverythingWhileNobodyWaits) {
  write_label(waiting(0));
  EXPECT_THAT(explained("logs"),
              AllOf(HasSubstr("ideal 50 GiB"), HasSubstr("its ideal keeps all of that"),
                    HasSubstr("no guarantee here"), HasSubstr("pending in the default partition"),
                    Not(HasSubstr("rounded from")), Not(HasSubstr("Round"))));
}

TEST_P(ExplainUnlabelled, NoRoundGivesTheRootAnythingWithoutLabelledWork) {
  write_label(waiting(0));
  EXPECT_THAT(explained("root --format json"), HasSubstr(R"("total":0.0,"ideal":51200,)"));
}

TEST_P(ExplainUnlabelled, ItGivesWayToLabelledWorkWhichIsToldWhoHasItsRoom) {
  write_label(waiting(25));  // 60 - 25 leaves 35 of the 50.
  EXPECT_THAT(explained("logs"), AllOf(HasSubstr("It uses 50 GiB"), HasSubstr("keeps 35 GiB of that"),
                                       HasSubstr("east is full at 60 GiB"), Not(HasSubstr("max of 0"))));
  EXPECT_THAT(explained("logs --format json"), HasSubstr(R"("ideal":35840,"unlabelled":35840,)"));
  EXPECT_THAT(
      explained("db"),
      HasSubstr("hold 15 GiB more than their part, all of it for unlabelled work, and 10 GiB is free"));
  EXPECT_THAT(explained("root"),
              AllOf(HasSubstr("keeps 35 GiB of that"), HasSubstr("of its labelled work alone"),
                    Not(HasSubstr("rounded from"))));
}

TEST_P(ExplainUnlabelled, ASubClusterThatItFillsStopsNoLabelledWork) {
  write_label(waiting(60) + R"(, "max": {"vcores": 20, "memory": "20Gi"})");
  EXPECT_THAT(explained("db"), AllOf(HasSubstr("root.db is at its max of 20 GiB"), Not(HasSubstr("is full")),
                                     Not(HasSubstr("Full sub-cluster"))));
}

TEST_P(ExplainUnlabelled, NoPriorityCountsForItOrAgainstIt) {
  write_label(R"("priority": 5, "pending": {"memory": "25Gi", "vcores": 25})");
  EXPECT_THAT(explained("logs"), Not(HasSubstr("higher priority")));
}

TEST_P(ExplainUnlabelled, ItsQueueGetsNothingThatItAsksOfTheLabel) {
  write_label(waiting(0), R"("pending": {"memory": "5Gi", "vcores": 5})");
  EXPECT_THAT(explained("logs"), AllOf(HasSubstr("root.logs may not use this label in east"),
                                       HasSubstr("accessible-node-labels"), Not(HasSubstr("is at its max")),
                                       Not(HasSubstr("The max of"))));
}

TEST_P(ExplainUnlabelled, ItDoesNotCountTowardsTheUserLimitOfItsLabelledWorkElsewhere) {
  // The limit is 2 × 10 = 20, but west has only 10.
  write_label(waiting(0), "", R"({"id": "west", "capacity": {"memory": "10Gi", "vcores": 100}, "queues": [
    {"name": "logs", "guaranteed": "100%", "userLimit": 2, "pending": {"memory": "30Gi", "vcores": 30}}]})");
  EXPECT_THAT(explained("logs"), AllOf(HasSubstr("ideal 60 GiB"), HasSubstr("west is full at 10 GiB"),
                                       Not(HasSubstr("user limit"))));
}

INSTANTIATE_TEST_SUITE_P(Modes, ExplainUnlabelled, ::testing::Values("each", "memory", "dominant"),
                         [](const auto& mode) { return mode.param; });

}  // namespace
}  // namespace fedq::test
