// A federation keeps its statements, and every change goes on from them.
#include <map>
#include <random>

#include <gmock/gmock.h>

#include "fedq/model/delta.h"
#include "fedq/model/matrices.h"
#include "fedq/model/scheduler_rules.h"

#include "federation/parts.h"

namespace fedq {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr SubClusterId kOnly{0};

Delta change_of(CellChange cell) { return {.sub_clusters = {{.id = "s", .cells = {std::move(cell)}}}}; }

Federation two_leaves() {
  return make_federation({.sub_clusters = {{.id = "s",
                                            .capacity = AmountMap{{"cpu", 9}, {"gpu", 9}},
                                            .cells = {{"root.p.a"}, {"root.p.b"}}}}});
}

std::size_t length_of(const model::StatementLog& log) {
  std::size_t length = 0;
  log.for_each([&](const model::Statement&) { ++length; });
  return length;
}

TEST(StatementLog, SaysTheSameWhereverItIsSealed) {
  using State = std::map<std::pair<int, int>, Quota>;
  const auto replay = [](State& state, const model::Statement& statement) {
    for (int resource = 0; resource < 3; ++resource) {
      if (statement.resource == resource || statement.resource == model::Statement::kEveryResource)
        state[{statement.node, resource}] = statement.value;
    }
  };
  std::mt19937 random(1);
  model::StatementLog log;
  State expected;
  for (int step = 0; step < 2000; ++step) {
    const model::Statement statement{Quota::of(step), static_cast<int>(random() % 20),
                                     static_cast<std::int16_t>(static_cast<int>(random() % 4) - 1)};
    log.add(statement);
    replay(expected, statement);
    if (random() % 5 > 0) continue;
    log.seal();
    State found;
    log.for_each([&](const model::Statement& kept) { replay(found, kept); });
    ASSERT_EQ(found, expected) << step;
    // 20 nodes can make 80 statements that all count, and each run is under half of the one before.
    ASSERT_LE(length_of(log), 160U);
  }
}

TEST(Statements, DoNotGrowWhileQueuesComeAndGo) {
  Federation federation = two_leaves();
  for (int step = 0; step < 200; ++step) {
    federation =
        apply_delta(federation, {.sub_clusters = {{.id = "s",
                                                   .removed_queues = {"root.user" + std::to_string(step - 1)},
                                                   .cells = {{.queue = "root.user" + std::to_string(step),
                                                              .used = AmountMap{{"cpu", 1}}}}}}});
    federation = apply_delta(federation, change_of({.queue = "root.p.a", .used = AmountMap{{"cpu", step}}}));
  }
  EXPECT_EQ(federation.used(kRoot, kOnly, federation.resource("cpu")), 200);
  const model::Statements& statements = federation.parts().statements;
  EXPECT_EQ(statements.structure().paths().size(), 5);
  EXPECT_LE(length_of(statements.log(0, model::Number::kUsed)), 8U);
}

// This is what the coordinator does with each poll that changes more than load.
TEST(Statements, DoNotGrowInABuilderThatIsSortedAgainAndAgain) {
  FederationBuilder builder(two_leaves());
  for (int step = 0; step < 200; ++step) {
    apply_change(builder, {.id = "s", .cells = {{.queue = "root.p.a", .used = AmountMap{{"cpu", step}}}}});
    builder.sort({});
    builder.compact();
  }
  const Federation federation = builder.build();
  EXPECT_EQ(federation.used(kRoot, kOnly, federation.resource("cpu")), 199);
  EXPECT_LE(length_of(federation.parts().statements.log(0, model::Number::kUsed)), 8U);
}

TEST(Statements, DoNotGrowUnderDeltasThatRemoveAQueueAndRestateAnother) {
  Federation federation = two_leaves();
  for (int step = 0; step < 200; ++step) {
    federation = apply_delta(
        federation, {.sub_clusters = {{.id = "s",
                                       .removed_queues = {"root.p.b"},
                                       .cells = {{.queue = "root.p.a", .used = AmountMap{{"cpu", step}}},
                                                 {"root.p.b"}}}}});
  }
  EXPECT_LE(length_of(federation.parts().statements.log(0, model::Number::kUsed)), 8U);
}

TEST(Statements, KeepAChangeOfLoadThroughTheNextAssembly) {
  const Federation before = two_leaves();
  const Federation loaded = apply_delta(
      before,
      change_of({.queue = "root.p.a", .pending = AmountMap{{"gpu", 4}}, .containers = Containers{0, 2}}));
  const Federation grown = apply_delta(loaded, change_of({"root.q"}));
  const ResourceId gpu = before.resource("gpu");
  ASSERT_EQ(&loaded.quotas(gpu), &before.quotas(gpu));
  ASSERT_NE(&grown.quotas(gpu), &before.quotas(gpu));
  EXPECT_EQ(grown.pending(grown.queue("root.p"), kOnly, gpu), 4);
  EXPECT_EQ(grown.containers(grown.queue("root.p.a"), kOnly), (Containers{0, 2}));
  EXPECT_EQ(FederationBuilder(before).name("again").build().pending(kRoot, kOnly, gpu), 0);
}

TEST(Statements, KeepAppliedGuaranteesThroughTheNextAssembly) {
  const Federation before = two_leaves();
  const std::vector<AmountMatrix> applied{AmountMatrix::Constant(4, 1, 3), AmountMatrix::Constant(4, 1, 5)};
  const Federation again = FederationBuilder(with_applied(before, applied)).name("again").build();
  EXPECT_EQ(again.quotas(again.resource("gpu")).applied(index(again.queue("root.p.b")), 0), 5);
}

TEST(Statements, GiveANewResourceThePercentageThatWasStatedForAll) {
  FederationBuilder builder;
  const ResourceKey cpu = builder.resource("cpu");
  builder.add_sub_cluster("s")
      .capacity(cpu, 10)
      .add_queue("a")
      .max(Percentage{40})
      .max(cpu, Quota::of(Percentage{70}));
  const Federation grown = apply_delta(
      builder.build(), {.sub_clusters = {{.id = "s", .capacity = AmountMap{{"cpu", 10}, {"gpu", 10}}}}});
  EXPECT_EQ(grown.quotas(grown.resource("gpu")).max(1, 0), Quota::of(Percentage{40}).word());
}

TEST(Statements, CompareAParentsLoadWithItsChildrensOnlyOnce) {
  const Federation agreeing = apply_delta(
      two_leaves(), {.sub_clusters = {{.id = "s",
                                       .cells = {{.queue = "root.p", .used = AmountMap{{"cpu", 2}}},
                                                 {.queue = "root.p.a", .used = AmountMap{{"cpu", 2}}}}}}});
  EXPECT_THAT(
      apply_delta(agreeing, change_of({.queue = "root.p.c", .used = AmountMap{{"cpu", 1}}})).warnings(),
      IsEmpty());
}

TEST(Statements, WarnOfLoadInAnUnknownResourceUntilItIsReplaced) {
  const Federation odd =
      apply_delta(two_leaves(), change_of({.queue = "root.p.a", .used = AmountMap{{"fpga", 1}}}));
  EXPECT_THAT(odd.warnings(), ElementsAre(HasSubstr("fpga")));
  EXPECT_THAT(apply_delta(odd, change_of({.queue = "root.p.a", .used = AmountMap{{"cpu", 1}}})).warnings(),
              IsEmpty());
}

TEST(Statements, KeepAParentsLoadInAnUnknownResource) {
  const Federation odd =
      apply_delta(two_leaves(), change_of({.queue = "root.p", .used = AmountMap{{"cpu", 0}, {"fpga", 1}}}));
  EXPECT_THAT(apply_delta(odd, change_of({"root.q"})).warnings(), ElementsAre(HasSubstr("fpga")));
  const Federation mended = apply_delta(odd, change_of({.queue = "root.p", .used = AmountMap{{"cpu", 0}}}));
  EXPECT_THAT(apply_delta(mended, change_of({"root.q"})).warnings(), IsEmpty());
}

TEST(Statements, WarnOfALostGlobalQueueOnlyIfItHadASetting) {
  FederationBuilder builder(two_leaves());
  builder.global_queue("p").queue("a").weight(2).max(Percentage{5}).weight(std::nullopt).clear_max();
  builder.global_queue("p").queue("b").max(Percentage{5});
  const Delta removal{.sub_clusters = {{.id = "s", .removed_queues = {"root.p"}}}};
  EXPECT_THAT(apply_delta(builder.build(), removal).warnings(), ElementsAre(HasSubstr("root.p.b")));
}

TEST(Statements, StaySharedWhenAnotherSubClusterIsRemoved) {
  const Federation before = apply_delta(
      two_leaves(), {.sub_clusters = {{.id = "s", .cells = {{.queue = "root.p.a", .used = AmountMap{}}}},
                                      {.id = "other"}}});
  const auto address_of_use = [](const Federation& federation) {
    const model::Statement* address = nullptr;
    federation.parts()
        .statements.log(0, model::Number::kUsed)
        .for_each([&](const model::Statement& statement) { address = &statement; });
    return address;
  };
  ASSERT_NE(address_of_use(before), nullptr);
  EXPECT_EQ(address_of_use(apply_delta(before, {.removed_sub_clusters = {"other"}})), address_of_use(before));
}

TEST(Statements, KeepAChangeOfSettingsThroughTheNextAssembly) {
  const Federation before = two_leaves();
  const Federation limited =
      apply_delta(before, change_of({.queue = "root.p.b", .at_am_limit = true, .user_limit = 2.0}));
  EXPECT_EQ(limited.parts().skeleton, before.parts().skeleton);
  EXPECT_TRUE(stated_rules(limited).user_limit);
  EXPECT_FALSE(stated_rules(before).user_limit);
  // Without its sibling, the leaf has another node.
  const Federation moved =
      apply_delta(limited, {.sub_clusters = {{.id = "s", .removed_queues = {"root.p.a"}}}});
  EXPECT_EQ(moved.settings(moved.queue("root.p.b"), kOnly),
            (CellSettings{.at_am_limit = true, .user_limit = 2}));
  const Federation anew = apply_delta(
      limited, {.sub_clusters = {{.id = "s", .removed_queues = {"root.p"}, .cells = {{"root.p.b"}}}}});
  EXPECT_EQ(anew.settings(anew.queue("root.p.b"), kOnly), CellSettings());
  EXPECT_FALSE(stated_rules(anew).user_limit);
}

TEST(Statements, GiveASelfLeafTheSettingsOfItsCellWithoutItsRank) {
  const Federation before = apply_delta(
      two_leaves(),
      {.sub_clusters = {{.id = "t", .cells = {{.queue = "root.p", .priority = 1, .weight = 2.0}}}}});
  const Federation after =
      apply_delta(before, {.sub_clusters = {{.id = "s", .cells = {{.queue = "root.p", .closed = true}}},
                                            {.id = "t", .cells = {{.queue = "root.p", .user_limit = 3.0}}}}});
  const QueueId self = after.queue("root.p.(self)");
  EXPECT_EQ(after.parts().skeleton, before.parts().skeleton);
  EXPECT_EQ(after.settings(self, after.sub_cluster("t")), CellSettings{.user_limit = 3});
  EXPECT_EQ(after.settings(self, after.sub_cluster("s")), CellSettings());
  EXPECT_THAT(after.warnings(), IsEmpty());
}

TEST(Statements, WarnOfOddRulesUntilTheyAreMended) {
  const Federation on_parent = apply_delta(two_leaves(), change_of({.queue = "root.p", .user_limit = 1.0}));
  EXPECT_THAT(on_parent.warnings(),
              ElementsAre(HasSubstr("root.p in s is a parent, so its user limit is ignored")));
  const Delta take_back =
      change_of({.queue = "root.p", .user_limit = std::make_optional(std::optional<double>())});
  EXPECT_THAT(apply_delta(on_parent, take_back).warnings(), IsEmpty());

  const Federation partial = apply_delta(two_leaves(), change_of({.queue = "root.p.a", .weight = 2.0}));
  EXPECT_THAT(partial.warnings(), ElementsAre(HasSubstr("root.p.b in s states no weight")));
  EXPECT_THAT(apply_delta(partial, change_of({.queue = "root.p.b", .weight = 1.0})).warnings(), IsEmpty());
}

TEST(Statements, ShareEverythingAcrossAChangeOfFairness) {
  const Federation before = two_leaves();
  const Federation after = with_fairness(before, Fairness::kDominant);
  EXPECT_EQ(after.fairness(), Fairness::kDominant);
  EXPECT_EQ(before.fairness(), Fairness::kEach);
  EXPECT_EQ(&after.quotas(ResourceId{0}), &before.quotas(ResourceId{0}));
}

}  // namespace
}  // namespace fedq
