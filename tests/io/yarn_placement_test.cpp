// What the feed learns of placement rules. tests/cluster/test_router_partitions.py has a real
// ResourceManager.
#include <array>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fedq/io/yarn/saved.h"
#include "fedq/io/yarn/store.h"

#include "support/scratch_folder.h"
#include "support/yarn_sources.h"

namespace fedq::yarn {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::Optional;
using testing::Pair;

const std::string kMappingsKey = "yarn.scheduler.capacity.queue-mappings";
const std::string kFormatKey = "yarn.scheduler.capacity.mapping-rule-format";
const std::string kJsonKey = "yarn.scheduler.capacity.mapping-rule-json";
const std::string kEnginesKey = "yarn.scheduler.queue-placement-rules";

/// In a value, ' stands for ".
std::string settings_list(std::string_view list, std::string_view name, Properties settings) {
  settings.emplace("a.secret", "hunter2");
  std::vector<std::string> entries;
  entries.reserve(settings.size());
  for (const auto& [key, value] : settings) {
    std::string text;
    for (const char letter : value) text += letter == '\'' ? std::string("\\\"") : std::string(1, letter);
    entries.push_back(fmt::format(R"({{"{}":"{}","value":"{}"}})", name, key, text));
  }
  return fmt::format(R"({{"{}":[{}]}})", list, fmt::join(entries, ","));
}

class YarnPlacement : public testing::Test {
 protected:
  void set_store(const Properties& store) {
    rm->bodies[Topic::kConfiguration] = settings_list("property", "name", store);
    rm->bodies[Topic::kConfigurationVersion] = fmt::format(R"({{"versionID":{}}})", ++version_);
  }
  void set_site(const Properties& site) {
    rm->bodies[Topic::kAllSettings] = settings_list("properties", "key", site);
  }
  static std::shared_ptr<Feed> feed_of(const std::shared_ptr<Source>& source) {
    return make_feeds(std::array{SubClusterSource{"west", source}}).front();
  }
  bool may_move(const Properties& store, const Properties& site = {{kEnginesKey, "user-group"}}) {
    set_store(store);
    set_site(site);
    return feed_of(rm)->poll({}).change.placement_rules.value_or(false);
  }

  std::shared_ptr<CannedSource> rm = recording("west");

 private:
  int version_ = 0;
};

TEST_F(YarnPlacement, RulesThatCannotBeReadMayMoveASubmission) {
  set_site({});
  const Poll poll = feed_of(rm)->poll({});
  EXPECT_EQ(poll.change.placement_rules, true);
  EXPECT_FALSE(poll.health.placement_settings);
  EXPECT_EQ(feed_of(recording("south"))->poll({}).change.placement_rules, true);

  set_store({});
  rm->bodies[Topic::kAllSettings] = "<html>";
  EXPECT_EQ(feed_of(rm)->poll({}).change.placement_rules, true);
}

TEST_F(YarnPlacement, TellsWhetherARuleMayMoveASubmissionThatNamesNoQueue) {
  EXPECT_FALSE(may_move({}));
  EXPECT_FALSE(may_move({{kMappingsKey, " "}}));
  EXPECT_TRUE(may_move({{kMappingsKey, "u:ada:etl"}}));
  EXPECT_TRUE(may_move({}, {{kMappingsKey, "u:ada:etl"}}));
  EXPECT_TRUE(may_move({}, {{kEnginesKey + ".app-name", "nightly:etl"}}));
  EXPECT_FALSE(may_move({}, {{kEnginesKey, "app-name, user-group"}}));
  EXPECT_TRUE(may_move({}, {{kEnginesKey, "user-group,com.example.Rule"}}));
  EXPECT_FALSE(may_move({{kJsonKey, "{'rules':[{'policy':'user'}]}"}}));
  EXPECT_TRUE(may_move({{kFormatKey, "json"}, {kJsonKey, "{'rules':[{'policy':'user'}]}"}}));
  EXPECT_FALSE(may_move({{kFormatKey, "json"}, {kJsonKey, "{'rules':[{'policy':'specified'}]}"}}));
  EXPECT_TRUE(may_move(
      {{kFormatKey, "json"}, {kJsonKey, "{'rules':[{'policy':'specified','fallbackResult':'reject'}]}"}}));
  EXPECT_TRUE(may_move({{kFormatKey, "json"}, {kJsonKey, "{'rules':"}}));
  EXPECT_TRUE(may_move({{kFormatKey, "json"}, {kJsonKey + "-file", "/rules.json"}}));
}

TEST_F(YarnPlacement, FollowsTheStoreAndReadsTheSiteOnce) {
  rm->edit(Topic::kClusterInfo, "", "hadoopVersion", "resourceManagerVersion");
  set_store({});
  set_site({});
  const std::shared_ptr<Feed> feed = feed_of(rm);
  EXPECT_EQ(feed->poll({}).change.placement_rules, false);
  set_store({{kMappingsKey, "u:ada:etl"}});
  EXPECT_EQ(feed->poll({}).change.placement_rules, true);

  const Poll same = feed->poll({});
  EXPECT_TRUE(same.change.empty());
  EXPECT_THAT(
      same.health.placement_settings,
      Optional(testing::ElementsAre(Pair("hadoop.version", "3.4.2"), Pair(kMappingsKey, "u:ada:etl"))));
  EXPECT_EQ(rm->reads[Topic::kAllSettings], 1);
  feed->reset();
  EXPECT_EQ(feed->poll({}).change.placement_rules, true);
}

TEST_F(YarnPlacement, ARecordingKeepsTheVerdictAndNoUser) {
  for (const bool has_rule : {false, true}) {
    set_store({{kMappingsKey, has_rule ? "u:ada-lovelace:etl" : ""}});
    set_site({});
    const test::ScratchFolder folder;
    const Recorder recorder(folder / "replies", {.sources = {{"west", rm}}});
    feed_of(recorder.sources().front().source)->poll({});
    recorder.save();
    for (const auto& file : std::filesystem::directory_iterator(folder / "replies/west")) {
      const std::string text = (std::ostringstream() << std::ifstream(file.path()).rdbuf()).str();
      EXPECT_THAT(text, Not(testing::AnyOf(HasSubstr("lovelace"), HasSubstr("hunter2")))) << file;
    }
    const Poll replayed = feed_of(read_recording(folder / "replies").sources.front().source)->poll({});
    EXPECT_EQ(replayed.change.placement_rules, has_rule);
    EXPECT_FALSE(replayed.health.placement_settings);
  }
}

}  // namespace
}  // namespace fedq::yarn
