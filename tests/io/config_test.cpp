#include "fedq/io/config.h"

#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fedq/engine/weights.h"
#include "fedq/io/scenario.h"

#include "refusal.h"
#include "support/scratch_folder.h"

namespace fedq {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::string refusal_of(const std::string& text) {
  return refusal([&] { parse_config(text); });
}

std::string text_of(const Federation& federation) {
  std::ostringstream text;
  write_scenario(federation, text);
  return text.str();
}

TEST(Config, LaysASubClustersConnectionOverTheSharedOne) {
  const test::ScratchFolder folder;
  const Config config = read_config(folder.write("fedq.json",
                                                 "\xEF\xBB\xBF"
                                                 R"({
    // As people type it.
    "Version": 1, "partition": " gpu ", "FAIRNESS": "dominant", "description": "see https://wiki/?page=1",
    "subClusters": [
      {"id": "east", "urls": ["https://rm1:8090", "https://rm2:8090",]},
      {"id": "west", "urls": "http://rm3:8088", "connection": {"kerberos": "false", "user": null, "timeout": 2}}],
    "connection": {"user": "ann", "keytab": "/keys/a", "caFile": "ca.pem", "timeout": "1.5m", "maxReplySize": "2 MiB"},
    "polling": {"interval": "250ms", "downAfter": "1h", "weightDamping": 0},
  })"));
  EXPECT_EQ(config.partition, "gpu");
  EXPECT_EQ(config.fairness, Fairness::kDominant);
  EXPECT_EQ(config.keytab, "/keys/a");
  EXPECT_EQ(config.polling.interval, 250ms);
  EXPECT_EQ(config.polling.down_after, 1h);
  EXPECT_FALSE(config.polling.stale_after);
  EXPECT_EQ(config.polling.weight_damping, 0s);
  EXPECT_FALSE(config.finish);

  ASSERT_EQ(config.sub_clusters.size(), 2);
  EXPECT_THAT(config.sub_clusters[0].urls, ElementsAre("https://rm1:8090", "https://rm2:8090"));
  const auto fields = [](const yarn::Connection& c) {
    return std::tuple(c.user, c.kerberos, c.ca_file, c.timeout, c.max_reply_size);
  };
  EXPECT_EQ(fields(config.sub_clusters[0].connection),
            fields({"ann", true, folder / "ca.pem", 5s, 90s, 2 << 20}));
  EXPECT_EQ(fields(config.sub_clusters[1].connection),
            fields({"", false, folder / "ca.pem", 5s, 2s, 2 << 20}));
}

TEST(Config, WritesTimesAndSizesInTheirLargestWholeUnit) {
  for (const char* text : {"1ms", "1500ms", "90s", "1m", "36h", "2d"})
    EXPECT_EQ(duration_text(parse_duration(text)), text);
  EXPECT_EQ(duration_text(60s), "1m");
  for (const char* text : {"1025B", "1536Ki", "256Mi", "1Gi"}) EXPECT_EQ(size_text(parse_size(text)), text);
}

TEST(Config, NamesThePlaceAndTheRuleOfAFault) {
  const std::string east = R"({"subClusters": [{"id": "east", "urls": ["http://rm"])";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"[]", "a config is an object"},
           {R"({"version": 2, "later": 1})", "unknown version"},
           {R"({"poling": {}})", "did you mean \"polling\""},
           {R"({"polling": {"interval": 0}})", "$.polling.interval is 0: this time must be above 0"},
           {R"({"polling": {"interval": "-1s"}})", "expected a time"},
           {R"({"polling": {"interval": "0.5ms"}})", "whole milliseconds"},
           {R"({"polling": {"interval": "1e30"}})", "at most 365d"},
           {R"({"polling": {"staleAfter": "2m", "downAfter": "1m"}})", "down before it is stale"},
           {R"({"connection": {"maxReplySize": "64MB"}})", "expected a size"},
           {R"({"connection": {"maxReplySize": "2Gi"}})", "to 1Gi"},
           {R"({"connection": {"user": "a\nb"}})", "control characters"},
           {R"({"subClusters": [{"id": "east"}]})", "\"urls\" is missing"},
           {R"({"subClusters": [{"id": "east", "urls": []}]})", "at least one"},
           {R"({"subClusters": [{"id": "east", "urls": ["rm:8088"]}]})",
            "urls[0]: a URL begins with http://"},
           {R"({"subClusters": [{"id": "east", "urls": "ftp://rm"}]})", "a URL begins with http://"},
           {R"({"subClusters": [{"id": "east", "urls": "http://a,http://b"}]})", "a comma"},
           {R"({"subClusters": [{"id": "east", "capacity": {}}]})", "is a scenario, not a config"},
           {east + R"(}, {"id": "west", "capacity": {}}]})", "a scenario's sub-cluster"},
           {R"({"subClusters": ["east"]})", "expected an object"},
           {east + R"(}, {"id": "east", "urls": "http://b"}]})", "is repeated"},
           {east + R"(, "autoCreate": ["users"]}]})",
            "autoCreate[0] is \"users\": expected a queue's whole path"},
           {east + R"(, "autoCreate": "root..a"}]})", "expected a queue's whole path"},
           {east + R"(, "connection": {"keytab": "k"}}]})", "one keytab serves all"},
           {east + R"(}], "global": {"queues": [{"name": "a", "allowed": ["esat"]}]}})",
            "did you mean \"east\""},
           {R"({"global": {"queues": [{"name": "a", "children": [{"name": "b", "max": 40}]}]}})",
            "expected a percentage"},
           {R"({"global": {"queues": [{"name": "a.b"}]}})", "dot"},
           {R"({"router": "router:8089"})", "$.router: a URL begins with http://"},
           {R"({"router": ["http://a"]})", "expected a URL"},
           {R"({"partitions": [{"global": {}}]})", "\"partition\" is missing"},
           {R"({"partitions": [{"partition": ""}]})", "go at the top level"},
           {R"({"partitions": [{"partition": "a"}, {"partition": " a"}]})", "is repeated"},
           {R"({"partitions": [{"partition": "a", "global": {"queues": [{"name": "b", "max": 4}]}}]})",
            "expected a percentage"},
           {R"({"partitions": [{"partition": "a", "global": {"queues": [{"name": "b", "needs": null}]}}]})",
            "write []"},
       }) {
    EXPECT_THAT(refusal_of(text), HasSubstr(message)) << text;
  }
}

TEST(Config, RefusesASecretWithoutRepeatingIt) {
  for (const std::string text : {R"({"connection": {"Password": "hunter2"}})",
                                 R"({"connection": {"proxy": "http://ann:hunter2@proxy"}})",
                                 R"({"subClusters": ["http://ann:hunter2@rm"]})",
                                 R"({"subClusters": [{"id": "a", "url": "ann:hunter2@rm"}]})",
                                 R"({"subClusters": [{"id": "a", "urls": ["http://rm/?token=hunter2"]}]})"}) {
    EXPECT_THAT(refusal_of(text), AllOf(HasSubstr("config:1: $."), Not(HasSubstr("hunter2")))) << text;
  }
}

TEST(Config, AddsItsGlobalSectionToWhateverIsThere) {
  const Config config = parse_config(R"json({
    "subClusters": [{"id": "east", "urls": "http://a", "frozen": true},
                    {"id": "down", "urls": "http://b", "draining": true}],
    "global": {"queues": [
      {"name": "gone", "max": "10%", "children": [{"name": "(self)"}]},
      {"name": "ml", "guaranteed": {"memory": "1Gi"}, "weight": 2, "allowed": ["east", "down"]}]}})json");
  const std::string east =
      R"({"subClusters": [{"id": "east", "capacity": {"memory-mb": 4096}, "queues": [{"name": "ml"}])";
  FederationBuilder builder(parse_scenario(east + "}]}"));
  config.finish(builder);
  const Federation finished = builder.build();
  EXPECT_EQ(text_of(finished), text_of(parse_scenario(east + R"(, "frozen": true}], "global": {"queues": [
    {"name": "ml", "guaranteed": {"memory-mb": 1024}, "weight": 2, "allowed": ["east"]}]}})")));
  EXPECT_THAT(finished.warnings(), ::testing::Contains(HasSubstr("root.gone exists in no sub-cluster")));
}

TEST(Config, GivesALabelItsOwnGlobalSectionAndOnlyTheRulesOfTheTopLevels) {
  const Config config = parse_config(R"({
    "subClusters": [{"id": "east", "urls": "http://a", "frozen": true, "autoCreate": "root.ml"},
                    {"id": "west", "urls": "http://b", "draining": true, "autoCreate": "root.ml"}],
    "global": {"queues": [
      {"name": "ml", "guaranteed": "50%", "max": "60%", "weight": 2, "pooled": true, "priority": 1,
       "allowed": ["east"], "needs": ["vcores"]},
      {"name": "etl", "allowed": ["west"], "needs": ["vcores"]},
      {"name": "western", "allowed": ["west"]}]},
    "partitions": [{"partition": "gpu", "global": {"queues": [{"name": "etl", "max": "10%", "allowed": ["east"]}]}}]})");
  const auto scenario = [](std::string_view east, std::string_view ml, std::string_view west,
                           std::string_view global) {
    return parse_scenario(fmt::format(
        R"({{"subClusters": [{{"id": "east", {} "capacity": {{"vcores": 8}}, "queues": [{{{} "name": "ml"}}, {{"name": "etl"}}]}},
            {{"id": "west", {} "capacity": {{"vcores": 0}}}}], "global": {{"queues": [{}]}}}})",
        east, ml, west, global));
  };
  for (const auto& [label, etl] :
       {std::pair{"gpu", R"("max": "10%", "allowed": ["east"])"}, {"ssd", R"("allowed": ["west"])"}}) {
    FederationBuilder builder(scenario("", "", "", ""));
    config.finish_partition(builder, label);
    const Federation finished = builder.build();
    FederationBuilder expected(scenario(
        R"("frozen": true,)", R"("autoCreate": true,)", R"("draining": true,)",
        fmt::format(
            R"({{"name": "ml", "allowed": ["east"], "needs": ["vcores"]}}, {{"name": "etl", "needs": ["vcores"], {}}})",
            etl)));
    expected.absent_queue({"root.western", {"west"}});
    EXPECT_EQ(text_of(finished), text_of(expected.build()));
    EXPECT_THAT(finished.absent_queues(), ::testing::SizeIs(1));
    EXPECT_THAT(finished.warnings(), ::testing::IsEmpty());
  }
}

TEST(Config, SendsANewUsersQueueWhereItsParentCreatesIt) {
  const Config config = parse_config(R"({"subClusters": [
    {"id": "east", "urls": "http://a"},
    {"id": "west", "urls": "http://b", "autoCreate": ["root.users", "root.user"]},
    {"id": "down", "urls": "http://c", "autoCreate": "root"}]})");
  FederationBuilder builder(parse_scenario(R"({"subClusters": [
    {"id": "east", "capacity": {"vcores": 10}, "queues": [
      {"name": "users", "children": [{"name": "ann", "used": {"vcores": 10}, "pending": {"vcores": 10}}]}]},
    {"id": "west", "capacity": {"vcores": 10}, "queues": [{"name": "users", "children": [{"name": "bob"}]}]}]})"));
  const auto in_west = [](const Federation& federation) {
    return router_weights(federation).of(federation.queue("root.users.ann"))[1];
  };
  EXPECT_EQ(in_west(builder.build()), 0);
  config.finish(builder);
  const Federation finished = builder.build();
  EXPECT_GT(in_west(finished), 0.5);
  EXPECT_THAT(finished.warnings(),
              ElementsAre(R"(west: autoCreate lists "root.user", which is no queue there now)"));
}

}  // namespace
}  // namespace fedq
