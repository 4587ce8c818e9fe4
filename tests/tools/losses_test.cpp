// `fedq losses`, and how the other commands show work with nowhere to go.
#include "tools/command_test.h"

namespace fedq::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class LostSites : public CommandTest {
 protected:
  LostSites() { succeed(R"(cp "$S/one-gpu-site.json" s.json)"); }
};

TEST_F(LostSites, AreListedWorstFirstInEveryFormat) {
  // The arithmetic is in the scenario's description.
  EXPECT_EQ(succeed("fedq losses s.json --format csv").out,
            "lost,partition,queue,resource,due,gets,short,unroutable,reason\n"
            "gpu,,root.train,yarn.io/gpu,8,0,8,,\n"
            "gpu,,root.train,vcores,20,0,20,,\n"
            "gpu,,root.train,vcores,,,,20,\"no yarn.io/gpu (east, west)\"\n"
            "gpu,,root.train,yarn.io/gpu,,,,8,\"no yarn.io/gpu (east, west)\"\n"
            "east,,root.etl,vcores,150,137,13,,\n"
            "west,,root.etl,vcores,150,137,13,,\n");
  EXPECT_THAT(succeed("fedq losses s.json --format json | python3 -m json.tool --compact").out,
              AllOf(HasSubstr(R"({"subCluster":"east","shortfalls":[{"queue":"root.etl","resource":"vcores",)"
                              R"("due":150,"gets":137,"short":13}],"unroutableWork":[]})"),
                    HasSubstr(R"("today":{"shortfalls":[],"unroutableWork":[]})")));
  const Reply table = run("fedq losses s.json --check");
  EXPECT_EQ(table.exit_code, 1);
  EXPECT_THAT(table.words(),
              AllOf(HasSubstr("gpu 1 1\neast 1 0\n"), HasSubstr("root.etl vcores 150 137 13 8.6%\n"),
                    HasSubstr("root.train gpu 20 vcores, 8 yarn.io/gpu no yarn.io/gpu (east, west)\n")));
}

TEST_F(LostSites, PassTheCheckOnceThereIsRoomAndTakeTheSharedOptions) {
  folder.write("more.json", R"({"subClusters": [
      {"id": "east", "capacity": {"vcores": 200, "yarn.io/gpu": 8}}, {"id": "west", "capacity": {"vcores": 200}}]})");
  EXPECT_THAT(succeed("fedq losses s.json --overlay more.json --check --isolated --fairness dominant").out,
              HasSubstr("No queue falls short"));
  // Work that had nowhere to go before is no fault of the next loss.
  EXPECT_THAT(succeed("fedq losses s.json --without gpu --format csv").out,
              AllOf(HasSubstr("\n,,root.train,vcores,,,,20,"), Not(HasSubstr("east,,root.train"))));
  EXPECT_THAT(succeed(R"(fedq losses "$S/gpu-and-ssd-labels.json" --partition gpu --format csv)").out,
              AllOf(HasSubstr(",gpu,root.train,"), Not(HasSubstr(",ssd,"))));
  expect_refusal("fedq losses s.json --without gpu --without west", "it takes two sub-clusters");
  folder.write("room.json", R"({"subClusters": [
      {"id": "east", "capacity": {"vcores": 900}}, {"id": "west", "capacity": {"vcores": 900}}]})");
  const Reply stranded = run("fedq losses s.json --overlay room.json --without gpu --check");
  EXPECT_EQ(stranded.exit_code, 1);
  EXPECT_THAT(stranded.out, HasSubstr("adds nothing to that"));
}

TEST_F(LostSites, LeaveWorkThatEveryCommandReports) {
  const std::string entry =
      R"("want":{"vcores":20,"yarn.io/gpu":8},"guaranteed":{"vcores":75,"yarn.io/gpu":8})";
  succeed("fedq rebalance s.json --without gpu -o lost.json");
  // etl has its 150, and train none of its 20.
  EXPECT_THAT(succeed("fedq solve lost.json").words(),
              AllOf(HasSubstr("root.train gpu 20 vcores, 8 yarn.io/gpu no yarn.io/gpu (east, west)\n"),
                    HasSubstr("vcores 170 88.2% 88.2%"), HasSubstr("yarn.io/gpu 8 0% 0%")));
  EXPECT_THAT(succeed("fedq solve lost.json --format json").out, HasSubstr(entry));
  EXPECT_THAT(succeed("fedq solve s.json --format json").out, Not(HasSubstr("unroutable")));
  EXPECT_THAT(succeed("fedq explain lost.json train --format json").out, HasSubstr(entry));
  EXPECT_THAT(succeed("fedq explain lost.json train").out,
              AllOf(HasSubstr("Nowhere to go"), Not(HasSubstr("all that it wants\n"))));
  EXPECT_THAT(succeed("fedq explain lost.json etl").out, Not(HasSubstr("Nowhere to go")));

  folder.write("only.json",
               R"({"subClusters": [{"id": "gpu", "queues": [{"name": "lab", "used": {"vcores": 3}}]}]})");
  EXPECT_THAT(succeed("fedq explain s.json lab --overlay only.json --without gpu").words(),
              AllOf(HasSubstr("root.lab no longer exists"),
                    HasSubstr("root.lab gpu 3 vcores no such leaf queue (east, west)")));
  folder.write("bad.json", R"({"unroutableWork": [{"queue": "lab", "subCluster": "gpu", "want": {}}]})");
  expect_refusal("fedq solve s.json --overlay bad.json", "$.unroutableWork[0]");
}

}  // namespace
}  // namespace fedq::test
