#include "tools/command_test.h"

namespace fedq::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::Not;
using ::testing::StartsWith;

using Usage = CommandTest;
using SolveCommand = CommandTest;

TEST_F(Usage, HelpAndVersionGoToStandardOutput) {
  EXPECT_THAT(succeed("fedq --version").out, MatchesRegex("fedq [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  EXPECT_THAT(succeed("fedq --help").out,
              AllOf(HasSubstr("solve"), HasSubstr("explain"), HasSubstr("batch")));
  EXPECT_THAT(succeed("fedq solve --help").out, AllOf(HasSubstr("--overlay FILE"), HasSubstr("Examples:")));
}

TEST_F(Usage, AMistakeIsNamed) {
  succeed(R"(cp "$S/data-in-one-site.json" s.json)");
  expect_refusal("fedq", "no command given");
  expect_refusal("fedq slove s.json", "\"slove\" is not a command");
  expect_refusal("fedq solve", "SCENARIO is required");
  expect_refusal("fedq solve absent.json", "absent.json");
  expect_refusal("fedq solve s.json --fast", "--fast");
  expect_refusal("fedq solve s.json --format xml", "\"xml\" is not one of table, json, csv");
  expect_refusal("fedq solve s.json --threads 0", "\"0\" is not a whole number from 1");
  expect_refusal("fedq solve s.json --depth 1.5", "\"1.5\" is not a whole number");
  expect_refusal("fedq solve s.json -o ''", "must not be empty");
  expect_refusal("fedq solve s.json --queue root.elt", "root.etl");
  expect_refusal("fedq solve s.json --format json --depth 1", "need --format table or csv");
  expect_refusal("fedq solve s.json --without north", "north");
  expect_refusal("fedq solve - --overlay - < s.json", "only one file can come from standard input");
}

TEST_F(SolveCommand, TheTableShowsSharesAloneAndGlobally) {
  const std::string table = succeed(R"(fedq solve "$S/data-in-one-site.json")").words();
  EXPECT_THAT(table, HasSubstr("vcores Guaranteed Max Used Pending Alone Ideal Preempt in east in west\n"));
  EXPECT_THAT(table, HasSubstr("\n etl 100 200 0 100 50 100 0 100 0\n web 100 200 0 200 150 100 0 0 100\n"));
  // Alone, etl gets 50 of its 100 and web all of its 100.
  EXPECT_THAT(table, HasSubstr("\nvcores 200 75% 100% 0 -\n"));
}

TEST_F(SolveCommand, IsolatedChangesTheIdealButNotWhatIsHonoured) {
  const std::string table = succeed(R"(fedq solve "$S/data-in-one-site.json" --isolated)").words();
  EXPECT_THAT(table, HasSubstr("\n etl 100 200 0 100 50 50 0 50 0\n"));
  EXPECT_THAT(table, HasSubstr("\nvcores 200 75% 100% 0 -\n"));
}

TEST_F(SolveCommand, TheSummaryCountsWhatLeavesLose) {
  // The root loses nothing, but batch loses 300 of its 1,000 GiB to reports.
  EXPECT_THAT(succeed(R"(fedq solve "$S/owner-takes-back-a-loan.json")").words(),
              HasSubstr("\nmemory-mb 900 GiB 100% 100% 300 GiB 30%\n"));
}

TEST_F(SolveCommand, AlmostAllIsNotShownAsAll) {
  folder.write("s.json", R"({"subClusters": [
    {"id": "big", "capacity": {"memory-mb": 1572864}, "queues": [
      {"name": "a", "guaranteed": "100%", "pending": {"memory-mb": 2000000}}]},
    {"id": "tiny", "capacity": {"memory-mb": 1}, "queues": [{"name": "a", "guaranteed": "100%"}]}]})");
  EXPECT_THAT(succeed("fedq solve s.json").words(), HasSubstr("\nmemory-mb 1.5 TiB 99.9% 99.9% 0 -\n"));
}

TEST_F(SolveCommand, QueueAndDepthChooseRows) {
  const std::string solve = R"(fedq solve "$S/siblings-borrow-first.json" )";
  EXPECT_THAT(succeed(solve + "--depth 1").out, AllOf(HasSubstr("  research"), Not(HasSubstr("sim"))));
  EXPECT_THAT(succeed(solve + "--queue research").out,
              AllOf(HasSubstr("\nroot.research"), HasSubstr("\n  sim"), Not(HasSubstr("prod"))));
  EXPECT_EQ(succeed(solve + "--queue root.research --depth 0 --format csv").out,
            "queue,subCluster,resource,guaranteed,max,used,pending,ideal,preempt\n"
            "root.research,,vcores,60,100,0,100,60,0\n"
            "root.research,main,vcores,,,0,100,60,0\n");
}

TEST_F(SolveCommand, ManySubClustersGetRowsInsteadOfColumns) {
  folder.write("more.json", R"({"subClusters": [{"id": "rack-5", "capacity": {"yarn.io/gpu": 8}, "queues": [
    {"name": "vision", "guaranteed": "100%", "pending": {"yarn.io/gpu": 7}}]}]})");
  EXPECT_THAT(
      succeed(R"(fedq solve "$S/halves-of-gpus-add-up.json" --overlay more.json --queue vision)").words(),
      AllOf(HasSubstr("root.vision in Capacity Used Pending Alone Ideal Preempt\n"),
            HasSubstr("\n rack-5 8 0 7 7 7 0\n")));
}

TEST_F(SolveCommand, NamesStayTextAndAlign) {
  folder.write("s.json", R"({"name": "\u001b[2Jtitle", "subClusters": [
    {"id": "s", "capacity": {"vcores": 1}, "queues": [
      {"name": "数据平台"}, {"name": "cafe\u0301"}, {"name": "a\u202eb"}, {"name": "b\u009bc"}]}]})");
  const std::string table = succeed("LC_ALL=C fedq solve s.json").out;
  EXPECT_THAT(table, StartsWith("\\u001b[2Jtitle\n"));
  EXPECT_THAT(table, HasSubstr("\nroot                 1"));
  EXPECT_THAT(table, HasSubstr("\n  数据平台           0"));
  EXPECT_THAT(table, HasSubstr("\n  cafe\u0301               0"));
  EXPECT_THAT(table, HasSubstr("\n  a\\u202eb           0"));
  EXPECT_THAT(table, HasSubstr("\n  b\\u009bc           0"));
  expect_refusal(R"sh(fedq solve "$(printf 'a\033b')")sh", "a\\u001bb");
}

TEST_F(SolveCommand, WarningsAndThenTimingsGoToStandardError) {
  const Reply reply = succeed(R"(fedq solve - --format json --timings < "$S/lost-site.json")");
  EXPECT_THAT(reply.out, StartsWith(R"({"version":1,)"));
  EXPECT_THAT(reply.err, MatchesRegex("(warning: [^\n]+\n)+"
                                      R"(\{"read_s":[0-9.]+,"solve_s":[0-9.]+,"write_s":[0-9.]+\})"
                                      "\n"));
}

TEST_F(SolveCommand, ThreadsDoNotChangeTheBytes) {
  const std::string solve = R"(fedq solve "$S/three-regions.json" --format json --threads )";
  EXPECT_EQ(succeed(solve + "1").out, succeed(solve + "2").out);
}

TEST_F(SolveCommand, FairnessOverridesTheScenario) {
  const std::string solve = R"(fedq solve "$S/vcores-follow-memory.json" --format csv )";
  EXPECT_THAT(succeed(solve).out, HasSubstr("root.cache,,vcores,256,512,0,256,128,0"));
  EXPECT_THAT(succeed(solve + "--fairness each").out, HasSubstr("root.cache,,vcores,256,512,0,256,256,0"));
}

TEST_F(SolveCommand, OverlaysApplyInOrderAndBeforeWithout) {
  folder.write("a.json", R"({"subClusters": [{"id": "east", "capacity": {"vcores": 10}},
                                             {"id": "north", "capacity": {"vcores": 7}, "queues": []}]})");
  folder.write("b.json", R"({"subClusters": [{"id": "east", "capacity": {"vcores": 40}}]})");
  // East's 40 vcores are all that is left. web brings the 100 that it wanted in west.
  EXPECT_THAT(succeed(R"(fedq solve --without north --overlay a.json --overlay b.json --without west \
                         "$S/data-in-one-site.json" --format csv)")
                  .out,
              HasSubstr("root.web,,vcores,20,40,0,200,20,0\n"));
}

TEST_F(SolveCommand, AnOutputFileSurvivesBadInputAndAFailedWrite) {
  folder.write("out", "precious");
  folder.write("bad.json", "{");
  expect_refusal("fedq solve bad.json -o out", "bad.json");
  expect_refusal(R"(ulimit -f 1; fedq solve "$S/three-regions.json" -o out)",
                 "cannot write out: File too large", /*exit_code=*/4);
  EXPECT_EQ(folder.read("out"), "precious");
  EXPECT_THAT(folder.names(), ElementsAre("bad.json", "out"));
}

TEST_F(SolveCommand, AFullStandardOutputIsAnError) {
  expect_refusal(R"(fedq solve "$S/three-regions.json" > /dev/full)", "standard output: No space left",
                 /*exit_code=*/4);
}

TEST_F(SolveCommand, DevStdoutAppendsLikeStandardOutput) {
  folder.write("log", "earlier\n");
  succeed(R"(fedq solve "$S/data-in-one-site.json" --format csv -o /dev/stdout >> log)");
  EXPECT_THAT(folder.read("log"), StartsWith("earlier\nqueue,"));
}

}  // namespace
}  // namespace fedq::test
