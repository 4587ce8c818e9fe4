// A field that is added to the model, and forgotten on one of the ways that data takes, fails here.
#include <set>
#include <sstream>

#include <gmock/gmock.h>

#include "fedq/engine/snapshot.h"
#include "fedq/engine/what_if.h"
#include "fedq/io/scenario.h"
#include "fedq/json/document.h"
#include "fedq/model/baseline.h"

namespace fedq {
namespace {

// A value that is not the default, for each type of setting.
void set_unusual(bool& setting) { setting = !setting; }
void set_unusual(std::optional<double>& setting) { setting = 2.5; }
void set_unusual(std::int32_t& setting) { setting = -3; }
void set_unusual(std::optional<std::int32_t>& setting) { setting = 0; }
void set_unusual(std::optional<std::string>& setting) { setting = "ssd"; }
void set_unusual(SchedulesBy& setting) { setting = SchedulesBy::kMemory; }
void set_unusual(std::optional<SchedulesBy>& setting) { setting = SchedulesBy::kMemory; }

/// Also sets the member of the same name in each of `changes`.
template <typename Settings>
Settings unusual(auto&... changes) {
  Settings settings;
  const auto set = [](std::string_view /*key*/, auto& setting, auto&... changed) {
    set_unusual(setting);
    ((changed = setting), ...);
  };
  for_each_setting(settings, set, changes...);
  return settings;
}

SubClusterChange every_local_field() {
  CellChange cell{.queue = "root.a.b",
                  .guaranteed = QuotaMap{{"cpu", Quota::of(Percentage{125, 1})}},
                  .max = QuotaMap{{"cpu", Quota::of(7)}},
                  .min = AmountMap{{"cpu", 1}},
                  .applied = AmountMap{{"cpu", 2}},
                  .used = AmountMap{{"cpu", 3}},
                  .pending = AmountMap{{"cpu", 4}},
                  .containers = Containers{1, 2}};
  unusual<CellSettings>(cell);
  SubClusterChange change{
      .id = "east",
      .whole = true,
      .capacity = AmountMap{{"cpu", 10}},
      .auto_create = true,
      .closed = true,
      .cells = {
          cell,
          {.queue = "root.a", .max = QuotaMap{{"cpu", Quota::of(8)}}, .applied_max = AmountMap{{"cpu", 6}}}}};
  unusual<SubClusterSettings>(change);
  return change;
}

void state_every_global_field(FederationBuilder& builder) {
  const std::vector<ResourceKey> resources{builder.resource("absent"), builder.resource("cpu")};
  builder.global_queue("a")
      .queue("b")
      .guaranteed(Percentage{10})
      .max(Percentage{20})
      .settings(unusual<GlobalSettings>())
      .allowed(std::vector<std::string>{"east"})
      .needs(resources)
      .has_needed(resources);
}

Federation every_field() {
  FederationBuilder builder;
  apply_change(builder, every_local_field());
  state_every_global_field(builder);
  return builder.build();
}

std::string text_of(const Federation& federation) {
  std::ostringstream out;
  write_scenario(federation, out);
  return out.str();
}

std::set<std::string_view> keys_of(std::initializer_list<json::Value> objects) {
  std::set<std::string_view> keys;
  for (const json::Value object : objects) {
    for (const json::Value member : object.members()) keys.insert(member.key());
  }
  return keys;
}

json::Value first_of(json::Value object, std::string_view list) {
  return *object.find(list).elements().begin();
}

class OnePoll final : public Feed {
 public:
  std::string sub_cluster() const override { return "east"; }
  Poll poll(const std::stop_token& /*stop*/) override { return {every_local_field()}; }
  void reset() override {}
};

TEST(EveryField, IsStatedByADelta) {
  const Federation federation = every_field();
  const QueueId leaf = federation.queue("root.a.b");
  const SubClusterId east = federation.sub_cluster("east");
  EXPECT_EQ(federation.settings(leaf, east), unusual<CellSettings>());
  EXPECT_EQ(federation.details(east), (SubCluster{unusual<SubClusterSettings>(), "east"}));
  EXPECT_EQ(static_cast<const GlobalSettings&>(federation.policy(leaf)), unusual<GlobalSettings>());
  EXPECT_EQ(federation.containers(leaf, east), (Containers{1, 2}));
}

TEST(EveryField, IsWrittenUnderTheKeysOfTheSchema) {
  json::Document schema(json::Text::read(FEDQ_SOURCE_DIR "/docs/scenario.schema.json"));
  const json::Value definitions = schema.parse().find("$defs");
  const auto documented = [&](std::string_view kind) {
    return keys_of({definitions.find(kind).find("properties")});
  };
  json::Document scenario(json::Text::copy(text_of(every_field()), "scenario"));
  const json::Value root = scenario.parse();
  const json::Value east = first_of(root, "subClusters");
  const json::Value local = first_of(east, "queues");
  const json::Value global = first_of(root.find("global"), "queues");
  EXPECT_EQ(keys_of({east}), documented("subCluster"));
  EXPECT_EQ(keys_of({local, first_of(local, "children")}), documented("queue"));
  EXPECT_EQ(keys_of({global, first_of(global, "children")}), documented("globalQueue"));
}

TEST(EveryField, SurvivesEveryWayThatDataTakes) {
  const Federation federation = every_field();
  const std::string text = text_of(federation);
  EXPECT_EQ(text_of(parse_scenario(text)), text);
  EXPECT_EQ(text_of(parse_overlay(federation, "{}")), text);
  EXPECT_EQ(text_of(parse_overlay(without_applied(federation), text)), text);

  const Federation grown =
      apply_delta(federation, {.sub_clusters = {{.id = "west", .capacity = AmountMap{{"cpu", 1}}}}});
  EXPECT_EQ(text_of(without(grown, grown.sub_cluster("west"))), text);

  const std::vector<std::shared_ptr<Feed>> feeds{std::make_shared<OnePoll>()};
  EXPECT_EQ(text_of(take_snapshot(feeds, {.finish = state_every_global_field}).federation.value()), text);
}

TEST(EveryField, IsTakenBackByAWholeChange) {
  const SubClusterChange bare{.id = "east", .whole = true, .cells = {{"root.a.b"}}};
  FederationBuilder expected;
  apply_change(expected, bare);
  expected.sub_cluster("east").capacity(expected.resource("cpu"), 10).settings(unusual<SubClusterSettings>());
  state_every_global_field(expected);
  EXPECT_EQ(text_of(apply_delta(every_field(), {.sub_clusters = {bare}})), text_of(expected.build()));
}

}  // namespace
}  // namespace fedq
