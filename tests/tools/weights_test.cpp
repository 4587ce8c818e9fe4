// The weights command and its formats.
#include "fedq/io/weights.h"

#include "command_test.h"
#include "refusal.h"

namespace fedq::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Key;
using ::testing::Pair;

class WeightsCommand : public CommandTest {
 protected:
  WeightsCommand() {
    folder.write("fleet.json", R"({"version": 1, "subClusters": [
      {"id": "east", "capacity": {"memory": 300}, "queues": [
        {"name": "a", "children": [{"name": "x"}, {"name": "b"}]}, {"name": "b"}, {"name": "lost"}]},
      {"id": "west", "capacity": {"memory": 100}, "queues": [{"name": "a"}, {"name": "b"}]}],
      "global": {"queues": [{"name": "lost", "allowed": ["west"]}]}})");
  }

  KeptPolicies exported(const std::string& options) const {
    return parse_policies(succeed("fedq weights fleet.json " + options).out);
  }
};

TEST_F(WeightsCommand, PrintsEachLeafAndReportsOneWithNowhereToGo) {
  const Reply reply = succeed("fedq weights fleet.json --format json");
  // 99% of 3 : 1, and 1% evenly.
  EXPECT_EQ(reply.out, R"json({"queues":{
"root.a.x":{"east":1.0,"west":0.0},
"root.a.b":{"east":1.0,"west":0.0},
"root.a.(self)":{"east":0.0,"west":1.0},
"root.b":{"east":0.7475,"west":0.2525}},
"unroutable":["root.lost"]}
)json");
  EXPECT_THAT(reply.err,
              HasSubstr("root.lost has nowhere to go: no such leaf queue (west); not allowed (east)"));
  EXPECT_THAT(succeed("fedq weights fleet.json --queue a").words(), HasSubstr("root.a.x 100.0% -\n"));
}

TEST_F(WeightsCommand, PoliciesHavePathsUniqueShortNamesAndAStar) {
  const KeptPolicies policies = exported("--format policy-xml");
  EXPECT_THAT(policies, ElementsAre(Key("*"), Key("a"), Key("lost"), Key("root.a"), Key("root.a.b"),
                                    Key("root.a.x"), Key("root.b"), Key("root.lost"), Key("x")));
  EXPECT_THAT(policies.at("x").amrm_weights, ElementsAre(Pair("east", 1), Pair("west", 0)));
  EXPECT_EQ(exported("--format policy-json"), policies);
}

TEST_F(WeightsCommand, KeepsByEitherNameThenByTheStar) {
  folder.write("kept.json", R"({"*": {"headroomAlpha": "0.5"}, "x": {"amrmPolicyWeights": {"entry": [
    {"key": {"id": "east"}, "value": "1"}, {"key": {"id": "far"}, "value": 2}]}, "headroomAlpha": 0.125}})");
  const KeptPolicies json = exported("--format policy-json --keep kept.json");
  EXPECT_EQ(json.at("root.a.x"), (KeptPolicy{{{"east", 1}, {"far", 2}}, 0.125}));
  EXPECT_EQ(json.at("root.b"), (KeptPolicy{{{"east", 0.5}, {"west", 0.5}}, 0.5}));
  EXPECT_EQ(exported("--format policy-xml --keep kept.json").at("x"),
            (KeptPolicy{{{"east", 0.333333}, {"far", 0.666667}}, 0.125}));
  EXPECT_EQ(
      parse_policies(R"({"amrmPolicyWeights": {"entry": {"key": {"id": "e"}, "value": "1.0"}}})").at("*"),
      (KeptPolicy{{{"e", 1}}}));
}

TEST_F(WeightsCommand, RefusesWhatAFormatCannotDo) {
  expect_refusal("fedq weights fleet.json --keep kept.json", "--keep needs");
  expect_refusal("fedq weights fleet.json --format json --queue a", "--format table");
  expect_refusal("sed s/east/e:1/ fleet.json | fedq weights - --format policy-xml", "\"e:1\"");
}

TEST(KeptPolicies, BadInputIsRefusedWithItsPlace) {
  const auto xml = [](const std::string& queue) {
    return "<federationWeights><weight>\n<queue>" + queue + "</queue></weight></federationWeights>";
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {xml("<name>a</name><headroomAlpha>0,5</headroomAlpha>"), ":2: <headroomAlpha> is \"0,5\""},
      {xml("<name>a</name><headroomAlpha>nan</headroomAlpha>"), "from 0 to 1"},
      {xml("<name>a</name><headroomalpha>1</headroomalpha>"), "\"headroomalpha\" does not belong"},
      {xml("<name>a</name></queue><queue><name>a</name>"), "\"a\" is repeated"},
      {xml(""), "<name> is missing"},
      {xml("<name>"), "not well-formed"},
      {R"({"amrmPolicyWeights": {"entry": {"key": {"id": "e"}, "value": -1}}})", "the weight -1"},
      {R"({"amrmPolicyWeights": {"entry": {"key": {"id": "e"}, "value": 0}}})", "all 0"},
      {R"({"amrmPolicyWeights": {"e": 1, "e": 2}})", "repeated"},
      {R"({"amrmPolicyWeights": {"e": -1}})", "the weight -1"},
      {R"({"headroomAlpha": 1, "headroomAlpha": 0})", "repeated"},
      {R"({"queues": {"root.a": {"east": 1}}})", "root.a"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT(refusal([&] { parse_policies(each.first); }), HasSubstr(each.second));
  }
}

}  // namespace
}  // namespace fedq::test
