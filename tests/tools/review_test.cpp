#include <fmt/core.h>

#include "tools/command_test.h"

namespace fedq::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Review : public CommandTest {
 protected:
  /// A scenario of one sub-cluster with this many GPUs.
  void write_fleet(const std::string& name, const std::string& queues, int gpus = 100) {
    folder.write(
        name, fmt::format(R"({{"subClusters": [{{"id": "s", "capacity": {{"gpu": {}}}, "queues": [{}]}}]}})",
                          gpus, queues));
  }

  static std::string queue(const std::string& name, const std::string& guaranteed,
                           const std::string& more = "") {
    return fmt::format(R"({{"name": "{}", "guaranteed": "{}%" {}}},)", name, guaranteed, more);
  }

  void write_capacities(const std::string& name, int a, int b) {
    const auto property = [](const std::string& key, const auto& value) {
      return fmt::format("<property><name>yarn.scheduler.capacity.root.{}</name><value>{}</value></property>",
                         key, value);
    };
    folder.write(name, "<configuration>" + property("queues", "a,b") + property("a.capacity", a) +
                           property("b.capacity", b) + "</configuration>");
  }
};

TEST_F(Review, MarkdownHasGuaranteeMaxAndIdealWithTheLargestChangeFirst) {
  const std::string hungry = R"(, "pending": {"gpu": 100})";
  write_fleet("a.json", queue("small", "10") + queue("large", "50", hungry) + queue("other", "30") +
                            queue("same", "10"));
  write_fleet("b.json", queue("small", "15") + queue("large", "20", hungry + R"(, "max": "60%")") +
                            queue("other", "55") + queue("same", "10"));
  EXPECT_EQ(succeed("fedq diff a.json b.json --format markdown").out,
            "### Global queues: 1 queue loses, 2 gain\n\n"
            "| Queue | Change | Resource | Guaranteed | Max | Ideal |\n|---|---|---|--:|--:|--:|\n"
            "| `root.large` | loses | `gpu` | 50 → 20 (-60%) | 100 → 60 (-40%) | 100 → 60 (-40%) |\n"
            "| `root` | loses | `gpu` | | | 100 → 60 (-40%) |\n"
            "| `root.other` | gains | `gpu` | 30 → 55 (+83.3%) | | |\n"
            "| `root.small` | gains | `gpu` | 10 → 15 (+50%) | | |\n");
  EXPECT_EQ(succeed("fedq diff a.json a.json --format markdown").out, "### Global queues: no differences\n");
}

TEST_F(Review, FailsOnlyAboveTheStatedLoss) {
  write_fleet("a.json", queue("a", "30") + queue("b", "70"));
  write_fleet("b.json", queue("a", "27") + queue("b", "73"));
  EXPECT_THAT(succeed("fedq diff a.json b.json --max-loss 10% --format markdown").out,
              HasSubstr("**Passed:**"));
  const Reply failed = run("fedq diff a.json b.json --max-loss 0.099 --format markdown -o comment.md");
  EXPECT_EQ(failed.exit_code, 1);
  EXPECT_THAT(failed.err, HasSubstr("root.a loses too much of its guarantee of gpu: 30 -> 27 (-10%)"));
  EXPECT_THAT(folder.read("comment.md"),
              HasSubstr("more than 9.9% of a global guarantee.\n\n- `root.a`, `gpu`: 30"));

  write_fleet("gone.json", queue("b", "100"));
  EXPECT_EQ(run("fedq solve a.json --format json | fedq diff - gone.json --max-loss 99%").exit_code, 1);
  expect_refusal("fedq diff a.json b.json --max-loss 10", "not a fraction");
}

TEST_F(Review, AUnitThatIsOnlyRoundedAwayIsNoLoss) {
  // a has 1.4 of 10 on both sides. It gets the odd unit beside 4.3 and 4.3, but not beside 4.6 and 4.
  write_fleet("a.json", queue("a", "14") + queue("b", "43") + queue("c", "43"), 10);
  write_fleet("b.json", queue("a", "14") + queue("b", "46") + queue("c", "40"), 10);
  EXPECT_THAT(succeed("fedq diff a.json b.json --max-loss 10%").words(), HasSubstr("root.a 2 -> 1"));
}

TEST_F(Review, ALossThatRoundingHidesCounts) {
  write_fleet("a.json", queue("a", "14") + queue("b", "86"), 10);
  write_fleet("b.json", queue("a", "6") + queue("b", "94"), 10);
  EXPECT_THAT(run("fedq diff a.json b.json --max-loss 50%").err, HasSubstr("gpu: 1.4 -> 0.6 (-57.1%)"));
}

TEST_F(Review, AQueueThatGetsChildrenInItsLastSubClusterLosesNothing) {
  const std::string fleet = R"({{"subClusters": [
      {{"id": "s", "capacity": {{"gpu": 10}}, "queues": [{0}]}}, {{"id": "t", "capacity": {{"gpu": 10}}, "queues": [{1}]}}]}})";
  const std::string parent = queue("a", "100", R"(, "children": [)" + queue("b", "100") + "]");
  folder.write("a.json", fmt::format(fmt::runtime(fleet), parent, queue("a", "100")));
  folder.write("b.json", fmt::format(fmt::runtime(fleet), parent, parent));
  EXPECT_THAT(succeed("fedq diff a.json b.json --max-loss 0").out, HasSubstr("root.a.(self) is removed"));
}

TEST_F(Review, SaysWhatStopsAndWhatHasNowhereToGo) {
  write_fleet("a.json", queue("a", "100"));
  write_fleet("b.json", queue("a", "100", R"(, "closed": true)"));
  EXPECT_THAT(succeed("fedq diff a.json b.json --format markdown").out,
              HasSubstr("- root.a stops accepting applications in s\n"));
  const Reply checked = run("fedq diff a.json b.json --check");
  EXPECT_EQ(checked.exit_code, 1);
  EXPECT_THAT(checked.out, HasSubstr("a queue stops accepting applications"));
  const std::string lost = R"(fedq diff "$S/one-gpu-site.json" --without gpu --format )";
  EXPECT_THAT(succeed(lost + "markdown").out, HasSubstr("Work with nowhere to go:\n\n```text\n- root."));
  EXPECT_THAT(succeed(lost + "table").out, HasSubstr("Nowhere to go"));
  EXPECT_THAT(succeed(lost + "json").out, HasSubstr(R"("unroutableWork":[)"));
}

TEST_F(Review, AWarningThatOnlyMovesIsNotNew) {
  write_fleet("fleet.json", "");
  write_capacities("c.xml", 50, 50);
  const Reply reply = succeed(R"(
      sed -i 's|</configuration>|<property><name>yarn.scheduler.capacity.root.c.capacity</name><value>5</value></property>&|' c.xml
      mkdir old && (echo; cat c.xml) > old/c.xml
      fedq diff fleet.json --base-queues s=old/c.xml --queues s=c.xml --format markdown)");
  EXPECT_THAT(reply.err, HasSubstr("B: c.xml:1"));
  EXPECT_EQ(reply.out, "### Global queues: no differences\n");
}

TEST_F(Review, ALossOnALabelCounts) {
  const Reply reply =
      run(R"(fedq diff "$S/gpu-and-ssd-labels.json" --overlay - --max-loss 0 --format markdown <<END
{"partition": "gpu", "global": {"queues": [{"name": "train", "guaranteed": "1%"}]}}
END)");
  EXPECT_EQ(reply.exit_code, 1) << reply.err;
  EXPECT_THAT(reply.out, HasSubstr("- `root.train` on `gpu`, "));
}

TEST_F(Review, NamesStayText) {
  write_fleet("a.json", queue("@all *x*", "50") + queue("a|`<b>", "50"));
  write_fleet("b.json", queue("@all *x*", "80") + queue("a|`<b>", "40"));
  EXPECT_THAT(
      succeed("fedq diff a.json b.json --format markdown").out,
      AllOf(HasSubstr("| `root.@all *x*` |"), HasSubstr("| <code>root&#46;a&#124;&#96;&#60;b&#62;</code> |"),
            HasSubstr("New warnings:\n\n```text\n- ")));
}

TEST_F(Review, ALargeChangeFitsAComment) {
  std::string queues;
  for (int number = 0; number < 3000; ++number) queues += queue(fmt::format("team-{}", number), "0.03");
  write_fleet("a.json", queues, 1'000'000);
  write_fleet("b.json", queues, 500'000);
  const Reply reply = run("fedq diff a.json b.json --format markdown --max-loss 10%");
  EXPECT_THAT(reply.out, AllOf(StartsWith("### Global queues: 3,000 queues lose, 0 gain"),
                               HasSubstr("Left out for length")));
  EXPECT_LT(reply.out.size(), 65'536);
}

TEST_F(Review, ComparesTwoVersionsOfTheFilesWithNoCluster) {
  folder.write("fleet.json",
               R"({"subClusters": [{"id": "east", "capacity": {"memory": "100Gi", "vcores": 100}},
                                                {"id": "west", "capacity": {"memory": "300Gi", "vcores": 300}}]})");
  write_capacities("old.xml", 50, 50);
  write_capacities("new.xml", 30, 70);
  // a has 50 + 150 vcores, and then 30 + 150.
  EXPECT_THAT(succeed("fedq diff fleet.json --base-queues east=old.xml --base-queues west=old.xml "
                      "--queues east=new.xml --format markdown --max-loss 10%")
                  .out,
              AllOf(HasSubstr("| | | `vcores` | 200 → 180 (-10%) | | |"), Not(HasSubstr("added"))));
}

}  // namespace
}  // namespace fedq::test
