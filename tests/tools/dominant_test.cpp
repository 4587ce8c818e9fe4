#include "tools/command_test.h"

namespace fedq::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

/// In `s.json`, a gets 12 of 18 GiB and 3 vcores, and b gets 6 of 9 vcores and 2 GiB.
class DominantMode : public CommandTest {
 protected:
  void SetUp() override { succeed(R"(cp "$S/dominant-shares-even-out.json" s.json)"); }
};

TEST_F(DominantMode, EveryFormatHasTheShare) {
  EXPECT_THAT(succeed("fedq solve s.json").words(),
              HasSubstr("\n a memory-mb 66.67% 66.67% 33.33%\n b vcores 66.67% 11.11% 66.67%\n"));
  EXPECT_THAT(succeed("fedq solve s.json --format json").out,
              HasSubstr(R"({"path":"root.a","share":0.6666667,)"));
  EXPECT_THAT(succeed("fedq solve s.json --format csv --queue b").out,
              AllOf(StartsWith("queue,subCluster,resource,guaranteed,max,used,pending,ideal,preempt,share\n"),
                    HasSubstr("\nroot.b,,memory-mb,9216,18432,0,6144,2048,0,0.6666667\n"
                              "root.b,main,memory-mb,,,0,6144,2048,0,\n")));
}

TEST_F(DominantMode, AnIsolatedResultReadsBackWithOrWithoutShares) {
  EXPECT_THAT(succeed("fedq solve s.json --isolated --format json | tee r").out,
              HasSubstr(R"({"path":"root.a","share":0.6666667,)"));
  succeed("fedq diff r s.json --isolated --check");
  succeed(R"(sed 's/"share":[0-9.]*,//g' r > without && fedq diff without s.json --isolated --check)");
  EXPECT_EQ(run("sed -i s/0.6666667/0.5/ r && fedq diff r s.json --isolated --check").exit_code, 1);
}

TEST_F(DominantMode, EachSaysOnceWhatItStrands) {
  const Reply reply = succeed("fedq solve s.json --fairness each --timings");
  EXPECT_THAT(reply.err, ::testing::MatchesRegex("note: fairness each strands [0-9.]+% of memory-mb[^\n]*"
                                                 "--fairness dominant[^\n]*\n\\{\"read_s[^\n]*\n"));
  for (const std::string quiet : {"s.json", "s.json --fairness memory", "s.json --fairness each --isolated",
                                  R"("$S/data-in-one-site.json")"}) {
    EXPECT_EQ(succeed("fedq solve " + quiet).err, "") << quiet;
  }
}

TEST_F(DominantMode, AWhatIfChangesTheShares) {
  // b now wants one task, a third of the vcores, so a takes the other 17 GiB.
  folder.write("o.json", R"({"subClusters": [{"id": "main", "queues": [
    {"name": "b", "pending": {"memory-mb": 1024, "vcores": 3}}]}]})");
  EXPECT_THAT(succeed("fedq diff s.json --overlay o.json").words(),
              HasSubstr("\nroot.a 66.67% -> 94.44%\nroot.b 66.67% -> 33.33%\n"));
  EXPECT_THAT(
      succeed("fedq diff s.json --overlay o.json --format json").out,
      HasSubstr(R"("path":"root.b","status":"changed","share":{"before":0.6666667,"after":0.3333333})"));
  // Only east is left, and etl and web are each guaranteed half of it.
  EXPECT_THAT(succeed(R"(fedq solve "$S/data-in-one-site.json" --fairness dominant --without west)").words(),
              HasSubstr("\n etl vcores 50% 50%\n"));
}

TEST_F(DominantMode, AGoldenFileHoldsTheShareToATolerance) {
  succeed("fedq batch s.json --golden g --update && sed -i s/0.6666667/0.666669/ g/s.json");
  succeed("fedq batch s.json --golden g && sed -i s/0.666669/0.66668/ g/s.json");
  const Reply reply = run("fedq batch s.json --golden g");
  EXPECT_EQ(reply.exit_code, 1);
  EXPECT_THAT(reply.words(), HasSubstr(" root.a (all) (all) share 0.66668 0.6666667\n"));
  EXPECT_THAT(succeed("fedq diff g/s.json s.json").words(), HasSubstr("\nroot.a 66.668% -> 66.667%\n"));
}

TEST_F(DominantMode, ExplainNamesTheDominantResourceAndWhatBinds) {
  EXPECT_THAT(succeed("fedq explain s.json a").words(),
              AllOf(HasSubstr("\nshare 66.667%, dominant resource memory-mb: ideal 12 GiB\n"),
                    HasSubstr("\n owed 50% "), Not(HasSubstr("came from")),
                    HasSubstr("Sub-cluster main is full at 9 of vcores, held by:\n 6 root.b\n 3 root.a\n")));
  EXPECT_THAT(succeed("fedq explain s.json a --format json").out,
              AllOf(HasSubstr(R"("dominantResource":"memory-mb")"),
                    HasSubstr(R"("subCluster":"main","resource":"vcores","limit":9,)")));
}

TEST_F(DominantMode, ResourceNarrowsTheLimitsAndSaysSo) {
  EXPECT_EQ(succeed("fedq explain s.json a --resource vcores").out, succeed("fedq explain s.json a").out);
  const Reply reply = succeed("fedq explain s.json a --resource memory-mb");
  EXPECT_THAT(reply.out, AllOf(HasSubstr("share 66.667%"), Not(HasSubstr("is full"))));
  EXPECT_THAT(reply.err, HasSubstr("hides 1 binding limit in resources other than memory-mb"));
}

}  // namespace
}  // namespace fedq::test
