// Exported policies never lead a queue into a sub-cluster that it is not allowed in.
#include <fmt/format.h>

#include "fedq/io/weights.h"

#include "command_test.h"

namespace fedq::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;

class Policies : public CommandTest {
 protected:
  /// Only north has GPUs.
  void write_fleet(std::string_view north, std::string_view south, std::string_view west,
                   std::string_view global) {
    folder.write("fleet.json", fmt::format(R"({{"version": 1, "subClusters": [
      {{"id": "north", "capacity": {{"memory": 100, "gpu": 4}}, "queues": [{}]}},
      {{"id": "south", "capacity": {{"memory": 100}}, "queues": [{}]}},
      {{"id": "west", "capacity": {{"memory": 100}}, "queues": [{}]}}], "global": {{"queues": [{}]}}}})",
                                           north, south, west, global));
  }

  void write_fleet(std::string_view everywhere, std::string_view global) {
    write_fleet(everywhere, everywhere, everywhere, global);
  }

  /// The sub-clusters with a weight under the name's policy, or else under that for `*`.
  static std::string positive(const std::string& text, const std::string& name) {
    const KeptPolicies policies = parse_policies(text);
    std::vector<std::string> ids;
    for (const auto& [id, weight] : policies.at(policies.contains(name) ? name : "*").amrm_weights) {
      if (weight > 0) ids.push_back(weight < 1e-5 ? "last:" + id : id);
    }
    std::ranges::sort(ids);
    return fmt::format("{}", fmt::join(ids, " "));
  }

  /// The reader takes only AMRM weights, so the two lists trade names. All formats must agree.
  std::string homes(const std::string& name, const std::string& options = "") const {
    const auto in = [&](const std::string& format) {
      const std::string swap = " | sed 's/amrmP/_P/g; s/routerP/amrmP/g; s/_P/routerP/g'";
      return positive(succeed("fedq weights fleet.json --format " + format + " " + options + swap).out, name);
    };
    const std::string found = in("policy-xml");
    EXPECT_EQ(in("policy-json"), found);
    EXPECT_EQ(in("policy-json --hadoop 3.5"), found);
    return found;
  }

  std::string asks(const std::string& name, const std::string& options = "") const {
    return positive(succeed("fedq weights fleet.json --format policy-xml " + options).out, name);
  }
};

TEST_F(Policies, ASubmissionThatARuleMayMoveGetsTheWeightsForAnyQueue) {
  const std::string open = R"({"name": "default"}, {"name": "a"})";
  const std::string closed = R"({"name": "default", "closed": true}, {"name": "a"})";
  folder.write("rules.json", R"({"subClusters": [{"id": "west", "placementRules": true}]})");
  write_fleet(open, closed, closed, "");
  EXPECT_EQ(homes("default"), "north");
  EXPECT_EQ(homes("default", "--overlay rules.json"), "north south west");
  EXPECT_EQ(homes("root.default", "--overlay rules.json"), "north");

  write_fleet(open, closed, closed, R"({"name": "default", "allowed": ["north", "south"]})");
  EXPECT_EQ(homes("default", "--overlay rules.json"), "north south");
  EXPECT_EQ(asks("default", "--overlay rules.json"), "north south");
  write_fleet(open, R"({"name": "default", "allowed": ["north"]})");
  EXPECT_EQ(homes("default", "--overlay rules.json --without north"), "north");

  // It has a policy even without such a queue, to replace one that was stored earlier.
  write_fleet(R"({"name": "a"})", "");
  const KeptPolicies all =
      parse_policies(succeed("fedq weights fleet.json --overlay rules.json --format policy-xml").out);
  EXPECT_EQ(all.at("default"), all.at("*"));
}

TEST_F(Policies, AQueueWhoseSubClusterIsGoneStillNamesIt) {
  const std::string global = R"({"name": "bank", "allowed": ["north"]})";
  write_fleet(R"({"name": "bank", "children": [{"name": "pay"}]})", global);
  for (const std::string name : {"root.bank.pay", "bank.pay", "pay"}) {
    EXPECT_EQ(homes(name, "--without north"), "north") << name;
    EXPECT_EQ(asks(name, "--without north"), "north") << name;
  }
  EXPECT_EQ(homes("other", "--without north"), "south west");

  // Here the queue is gone with it.
  write_fleet(R"({"name": "bank"})", R"({"name": "x"})", R"({"name": "x"})", global);
  EXPECT_EQ(homes("root.bank", "--without north"), "north");
  EXPECT_EQ(homes("bank", "--without north --without west"), "north");
}

TEST_F(Policies, AnEmptyListOrAStatedNeedThatNobodyMeetsLeadsNowhere) {
  write_fleet(R"({"name": "a"}, {"name": "b"})",
              R"({"name": "a", "allowed": []}, {"name": "b", "needs": ["gpu"]})");
  EXPECT_EQ(homes("a"), "(nowhere)");
  EXPECT_EQ(asks("root.a"), "(nowhere)");
  EXPECT_EQ(homes("b"), "north");
  EXPECT_EQ(homes("b", "--without north"), "(nowhere)");

  succeed("fedq weights fleet.json --without north --format policy-xml -o kept.xml");
  EXPECT_EQ(asks("b", "--keep kept.xml"), "north");
}

TEST_F(Policies, TheLastResortIsWhatMightRunIt) {
  const std::string open = R"({"name": "a"})";
  const std::string closed = R"({"name": "a", "closed": true})";
  write_fleet(closed, open, closed, R"({"name": "a", "hasNeeded": ["gpu"]})");
  EXPECT_EQ(homes("a"), "south");
  write_fleet(open, open, open, R"({"name": "a", "hasNeeded": ["gpu"]})");
  EXPECT_EQ(homes("a", "--without north"), "south west");
  write_fleet(closed, R"({"name": "a", "max": "0%"})", "", "");
  EXPECT_EQ(homes("a"), "north");
  write_fleet(open, closed, open, R"({"name": "a", "allowed": ["north", "south"]})");
  EXPECT_EQ(homes("a", "--without north"), "last:south north");
  write_fleet(open, closed, open, R"({"name": "a", "allowed": ["south"]})");
  EXPECT_EQ(homes("a"), "south");
}

TEST_F(Policies, TheStarAvoidsWhereAForbiddenChildWouldBeCreated) {
  const std::string creates = R"({"name": "users", "autoCreate": true})";
  write_fleet(creates, creates, R"({"name": "x"})", R"({"name": "users", "allowed": ["north"]})");
  EXPECT_EQ(homes("root.users.new"), "north west");
  EXPECT_EQ(asks("root.users.new"), "north west");
  EXPECT_THAT(succeed("fedq weights fleet.json --format policy-xml").err,
              HasSubstr("the policy for * leaves out south, which would create children of root.users"));
  EXPECT_EQ(homes("root.users.new", "--without north --without west"), "(nowhere)");
}

TEST_F(Policies, ASubmissionWithoutAQueueIsNotHeldToWhatTheStarGivesUp) {
  write_fleet(R"({"name": "us", "autoCreate": true}, {"name": "eu", "autoCreate": true})",
              R"({"name": "us", "allowed": ["north"]}, {"name": "eu", "allowed": ["south", "west"]})");
  EXPECT_EQ(homes("root.us.new"), "(nowhere)");
  EXPECT_EQ(homes("default"), "north south west");
  EXPECT_THAT(succeed("fedq weights fleet.json --format policy-xml").err,
              HasSubstr("the Router will refuse every queue that has no policy"));

  write_fleet(R"({"name": "us", "autoCreate": true}, {"name": "default"})",
              R"({"name": "us", "allowed": ["north"]}, {"name": "default", "allowed": ["west"]})");
  EXPECT_EQ(homes("default"), "west");
  EXPECT_THAT(succeed("fedq weights fleet.json --format policy-xml").err, Not(HasSubstr("will refuse")));
}

TEST_F(Policies, ASharedShortNameAvoidsWhereItMeansAForbiddenQueue) {
  const std::string a = R"({"name": "a", "children": [{"name": "twin"}]})";
  const std::string b = R"({"name": "b", "children": [{"name": "twin"}]})";
  const std::string global = R"({"name": "a", "allowed": ["north"]})";
  write_fleet(a, a, b, global);
  EXPECT_EQ(homes("twin"), "north west");
  write_fleet(a + R"(, {"name": "twin"})", global);
  EXPECT_EQ(homes("twin"), "north south west");
  EXPECT_EQ(homes("a.twin"), "north");
}

TEST_F(Policies, KeptAmrmWeightsLoseWhatIsForbidden) {
  write_fleet(R"({"name": "a"}, {"name": "b"}, {"name": "c"})",
              R"({"name": "a", "allowed": ["north", "south"]}, {"name": "b", "allowed": ["north"]})");
  folder.write("kept.json", R"({"amrmPolicyWeights": {"south": 0.25, "west": 0.5, "far": 0.25}})");
  EXPECT_EQ(asks("a", "--keep kept.json"), "south");
  EXPECT_EQ(asks("b", "--keep kept.json"), "north");
  EXPECT_EQ(asks("c", "--keep kept.json"), "far south west");
}

TEST_F(Policies, TheFormatIsThatOfTheNamedReleaseOrOfTheKeptFile) {
  write_fleet(R"({"name": "a"})", "");
  folder.write("kept.json", R"({"amrmpolicyWeights": {"entry": 1.0}, "routerPolicyWeights": {"entry": 1.0},
                                "amrmPolicyWeights": {"entry": 1.0}, "headroomAlpha": 0.5})");
  const auto text = [&](const std::string& options) {
    return succeed("fedq weights fleet.json --format policy-json " + options).out;
  };
  EXPECT_THAT(text("--keep kept.json"),
              HasSubstr(R"("amrmPolicyWeights":{"entry":1.0},"headroomAlpha":0.5})"));
  EXPECT_THAT(parse_policies(text("--keep kept.json --hadoop 3.3.6")).at("a").amrm_weights,
              ElementsAre(Pair("entry", 1)));
  EXPECT_THAT(text("--keep kept.json --hadoop 3.4"), HasSubstr(R"("headroomAlpha":"0.5")"));
  EXPECT_EQ(text(""), text("--hadoop 3.4.2"));
  EXPECT_THAT(text("--hadoop 3.10"), Not(HasSubstr("entry")));
  expect_refusal("fedq weights fleet.json --format policy-json --hadoop new", "no release of Hadoop");
  expect_refusal("fedq weights fleet.json --hadoop 3.5", "--hadoop needs");
}

}  // namespace
}  // namespace fedq::test
