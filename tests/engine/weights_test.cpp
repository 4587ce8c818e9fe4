// Router weights: the formula, who gets none, damping and health.
#include "fedq/engine/weights.h"

#include <cmath>
#include <sstream>

#include <gmock/gmock.h>

#include "fedq/model/delta.h"
#include "fedq/model/error.h"

#include "coordinator/health_penalty.h"
#include "support/small_scenario.h"

namespace fedq {
namespace {

using namespace std::chrono_literals;
using Row = std::vector<double>;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;
using testing::small_scenario;

Row row(const Weights& weights, std::string_view path) {
  const std::span<const double> found = weights.of(weights.federation().queue(path));
  return {found.begin(), found.end()};
}

Row row(const Federation& federation, std::string_view path) { return row(router_weights(federation), path); }

auto is_near(const Row& expected) { return Pointwise(DoubleNear(1e-9), expected); }

/// 99% by the scores and 1% evenly. A score below 0 stands for a sub-cluster that is closed.
auto follows(Row scores) {
  double sum = 0;
  double open = 0;
  for (const double score : scores) sum += std::max(score, 0.0), open += score >= 0 ? 1 : 0;
  for (double& score : scores) score = score < 0 ? 0 : 0.99 * score / sum + 0.01 / open;
  return is_near(scores);
}

/// The queues of a sub-cluster of 100, and the prospect there of the leaf that is named `a`.
struct ProspectCase {
  std::string rule;
  std::string queues;
  double prospect;
};

/// Beside an idle sub-cluster of 100, in which the prospect is 110.
void expect_prospects(const std::vector<ProspectCase>& cases) {
  for (const ProspectCase& each : cases) {
    const bool is_nested = each.queues.starts_with("{name: p");
    const Federation federation = small_scenario(
        {{100, each.queues}, {100, is_nested ? "{name: p, children: [{name: a}]}" : "{name: a}"}});
    EXPECT_THAT(row(federation, is_nested ? "root.p.a" : "root.a"), follows({each.prospect, 110}))
        << each.rule;
  }
}

TEST(RouterWeights, FollowRoomAndTurnoverAgainstBacklog) {
  expect_prospects({
      {"free room", "{name: a, used: 20}, {name: b, used: 40}", 40 + 60 / 10.0},
      {"others' waiting work takes room first", "{name: a}, {name: b, used: 40, pending: 40}",
       20 + 20 / 10.0},
      {"unless their max stops it", "{name: a}, {name: b, max: 40, pending: 500}", 60 + 60 / 10.0},
      {"its own max bounds room", "{name: a, max: 40, used: 30}", 10 + 40 / 10.0},
      {"guarantee is reclaimed", "{name: a, guaranteed: 40, used: 10}, {name: b, used: 90}", 30 + 40 / 10.0},
      {"the guarantee in force counts", "{name: a, guaranteed: 40, applied: 8}, {name: b, used: 100}",
       8 + 0.8},
      {"backlog", "{name: a, used: 40, pending: 30}, {name: b, used: 60}",
       4.0 * 4 / (4 + 30) / (1 + 20 * 0.3)},
      {"a crowd slows reclaiming", "{name: a, guaranteed: 40}, {name: b, used: 100}, {name: c, pending: 5}",
       44 / 2.0},
      {"no prospect keeps a small weight", "{name: a}, {name: b, used: 100}", 0},
  });
}

TEST(RouterWeights, RoomThatItsUsersMayNotTakeIsNoRoom) {
  expect_prospects({
      {"a multiple of the guarantee", "{name: a, guaranteed: 20, userLimit: 2, used: 10}", 30 + 4},
      {"of the one in force", "{name: a, guaranteed: 20, applied: 5, userLimit: 2}", 10 + 1},
      {"the limit in force too", "{name: a, guaranteed: 20, applied: 5, userLimit: 2, appliedUserLimit: 8}",
       40 + 4},
      {"it can be below the guarantee", "{name: a, guaranteed: 40, userLimit: 0.5}", 20 + 2},
      {"what waits at the limit is backlog", "{name: a, guaranteed: 20, userLimit: 1, used: 30, pending: 6}",
       3.0 * 3 / (3 + 6)},
      {"no guarantee, no limit", "{name: a, userLimit: 1}", 110},
      {"others' limits leave room, and make no crowd",
       "{name: a}, {name: b, guaranteed: 30, userLimit: 1, used: 30, pending: 500}", 70 + 7},
  });
}

TEST(RouterWeights, RoomThatNeedsPreemptionThatIsOffOnlyTurnsOver) {
  expect_prospects({
      {"only what is free", "{name: a, guaranteed: 40}, {name: b, used: 90, preemptable: false}", 10 + 4},
      {"its own setting does not matter",
       "{name: a, guaranteed: 40, preemptable: false}, {name: b, used: 100}", 40 + 4},
      {"it covers the queues below",
       "{name: a, guaranteed: 40}, {name: b, preemptable: false, children: [{name: c, used: 100}]}", 4},
      {"another gives only what it borrows",
       "{name: a, guaranteed: 40}, {name: b, used: 60, preemptable: false}, {name: c, guaranteed: 25, used: "
       "40}",
       15 + 4},
      {"or what its parent borrows",
       "{name: a, guaranteed: 40}, {name: b, used: 60, preemptable: false}, "
       "{name: c, guaranteed: 35, children: [{name: d, used: 40}]}",
       5 + 4},
      {"a sibling gives what the parent holds",
       "{name: p, guaranteed: 50, children: [{name: a, guaranteed: 40}, {name: c, guaranteed: 10, used: "
       "30}]}, "
       "{name: b, used: 70, preemptable: false}",
       20 + 4},
      {"what waits for it is backlog",
       "{name: a, guaranteed: 40, used: 10, pending: 5}, {name: b, used: 90, preemptable: false}",
       4.0 * 4 / (4 + 5) / 2},
      {"use above a max stays", "{name: a}, {name: b, max: 40, used: 70, preemptable: false}", 30 + 6},
  });
}

TEST(RouterWeights, PriorityAndFairWeightsGoAheadOfOthersBorrowing) {
  expect_prospects({
      {"a lower priority keeps its guarantee",
       "{name: a, guaranteed: 10, priority: 1}, {name: b, guaranteed: 30, used: 100}", 70 + 7},
      {"a higher one keeps all",
       "{name: a, guaranteed: 10}, {name: b, guaranteed: 30, priority: 1, used: 100}", 10 + 1},
      {"and so does an equal one",
       "{name: a, guaranteed: 10, priority: 1}, {name: b, guaranteed: 10, priority: 1, used: 40}, "
       "{name: c, guaranteed: 10, used: 60}",
       50 + 5},
      {"without a guarantee it is last", "{name: a, priority: 1}, {name: b, guaranteed: 30, used: 100}", 0},
      {"a parent's priority is handed down",
       "{name: p, guaranteed: 10, priority: 1, children: [{name: a}, {name: c, used: 20}]}, "
       "{name: b, guaranteed: 30, used: 80}",
       50 + 5},
      {"a fair share among the active", "{name: a, weight: 3}, {name: b, used: 100}, {name: c, weight: 9}",
       75 + 7.5},
      {"but not of another's minimum", "{name: a, weight: 3}, {name: b, guaranteed: 60, used: 100}", 40 + 4},
      {"weight 0 is last", "{name: a, weight: 0}, {name: b, used: 80}", 20 + 2},
      {"it is no room without preemption", "{name: a, weight: 3}, {name: b, used: 100, preemptable: false}",
       7.5},
  });
}

TEST(RouterWeights, AQueueWhoseApplicationsAreHeldBackHasNoRoom) {
  expect_prospects({
      {"as much waits as runs", "{name: a, used: 50, atAmLimit: true}", 5.0 * 5 / (5 + 50)},
      {"or more", "{name: a, used: 20, pending: 30, atApplicationLimit: true}", 2.0 * 2 / (2 + 30)},
      {"a parent's limit", "{name: p, atApplicationLimit: true, children: [{name: a}]}", 0},
      {"not another's", "{name: a}, {name: b, used: 50, atAmLimit: true}", 50 + 5},
  });
}

TEST(RouterWeights, VcoresLimitNothingWhereMemoryAloneIsScheduled) {
  const auto weights = [](std::string_view schedules_by, std::string_view of_a) {
    return row(parse_scenario(fmt::format(R"({{"version": 1, "subClusters": [
      {{"id": "old", "schedulesBy": "{}", "capacity": {{"memory": 100, "vcores": 10}},
        "queues": [{{"name": "a", {}}}, {{"name": "b", "used": {{"memory": 40, "vcores": 40}}}}]}},
      {{"id": "new", "capacity": {{"memory": 100, "vcores": 10}}, "queues": [{{"name": "a"}}]}}]}})",
                                          schedules_by, of_a)),
               "root.a");
  };
  EXPECT_THAT(weights("all", ""), follows({0, 110}));
  EXPECT_THAT(weights("memory", ""), follows({66, 110}));
  EXPECT_THAT(weights("all", R"("max": {"vcores": 0})"), follows({-1, 110}));
  EXPECT_THAT(weights("memory", R"("max": {"vcores": 0})"), follows({66, 110}));
  EXPECT_THAT(weights("memory", R"("max": {"memory": 0})"), follows({-1, 110}));
  // A request of 10 memory and 5 vcores fits 56 / 10 times in old, and 11 / 5 times in new.
  EXPECT_THAT(weights("memory", R"("used": {"memory": 10, "vcores": 5})"), follows({5.6, 2.2}));
  // Without memory of its own, 5 of the 20 vcores count as 50 of the 200 memory.
  EXPECT_THAT(weights("memory", R"("used": {"vcores": 5})"), follows({66.0 / 50, 2.2}));
}

TEST(RouterWeights, AParentsMaxBoundsRoomAndAQueueMayBeCreated) {
  const Federation federation = small_scenario({
      {100, "{name: p, max: 50, children: [{name: a}, {name: b, used: 30}]}"},
      {100, "{name: p, max: 40, autoCreate: true}"},
      {100, "{name: p, children: [{name: b}]}"},
  });
  const Weights weights = router_weights(federation);
  EXPECT_THAT(row(weights, "root.p.a"), follows({22, 44, -1}));
  EXPECT_THAT(row(weights, "root.p"), ElementsAre(0, 0, 0));
  EXPECT_THAT(row(weights, "root"), follows({70 + 10, 110, 110}));
  EXPECT_FALSE(weights.routes(federation.queue("root.p.(self)")));
  EXPECT_TRUE(weights.unroutable().empty());
  EXPECT_EQ(weights.pick(federation.queue("root.p.a"), 0.3), SubClusterId{0});
  EXPECT_EQ(weights.pick(federation.queue("root.p.a"), 1 - 1e-16), SubClusterId{1});
  EXPECT_EQ(weights.pick(federation.queue("root.p"), 0), std::nullopt);
}

TEST(RouterWeights, ANewChildGoesWhereItsParentCreatesItAndIsAllowed) {
  const std::vector<testing::SubClusterEntry> sub_clusters{{100, "{name: p, autoCreate: true}, {name: q}"},
                                                           {300, "{name: p, autoCreate: true}"},
                                                           {400, "{name: p, children: [{name: a}]}"}};
  const auto children = [&](const std::string& global, std::string_view parent) {
    return row(weights_of_new_children(router_weights(small_scenario(sub_clusters, global))), parent);
  };
  const double small = 0.99 / 8 + 0.01 / 3;
  const double large = 0.99 * 3 / 8 + 0.01 / 3;
  EXPECT_THAT(children("", "root.p"), is_near({small / (small + large), large / (small + large), 0}));
  EXPECT_THAT(children(R"({name: p, allowed: ["s1", "s2"]})", "root.p"), ElementsAre(0, 1, 0));
  EXPECT_THAT(children(R"({name: p, needs: ["gpu"]})", "root.p"), ElementsAre(0, 0, 0));
  EXPECT_THAT(children("", "root.q"), ElementsAre(0, 0, 0));
}

TEST(RouterWeights, AutoCreationSurvivesOverlaysDeltasAndWriting) {
  const Federation plain = small_scenario({{100, "{name: a}"}, {100, "{name: p, autoCreate: true}"}});
  EXPECT_THAT(row(plain, "root.a"), follows({1, -1}));
  const Federation marked = parse_overlay(plain, R"({"subClusters": [{"id": "s1", "autoCreate": true}]})");
  std::ostringstream text;
  write_scenario(apply_delta(marked, {.sub_clusters = {{.id = "s0", .frozen = true}}}), text);
  EXPECT_THAT(row(parse_scenario(text.str()), "root.a"), follows({1, 1}));
  EXPECT_THAT(text.str(), ::testing::HasSubstr(R"("p", "autoCreate": true)"));
  EXPECT_THAT(row(apply_delta(marked, {.sub_clusters = {{.id = "s1", .auto_create = false}}}), "root.a"),
              follows({1, -1}));
}

Federation with_gpus(std::string_view global, std::string_view fairness = "each") {
  return parse_scenario(fmt::format(R"({{"version": 1, "fairness": "{}", "subClusters": [
    {{"id": "few", "capacity": {{"memory": 1000, "gpu": 4}},
      "queues": [{{"name": "ml", "used": {{"memory": 10, "gpu": 1}}}}, {{"name": "etl"}}]}},
    {{"id": "many", "capacity": {{"memory": 1000, "gpu": 40}}, "queues": [{{"name": "ml"}}, {{"name": "etl"}}]}},
    {{"id": "none", "capacity": {{"memory": 1000}}, "queues": [{{"name": "ml"}}, {{"name": "etl"}}]}},
    {{"id": "going", "draining": true, "capacity": {{"memory": 1000, "gpu": 4}}, "queues": [{{"name": "ml"}}]}},
    {{"id": "empty", "capacity": {{"memory": 0}}, "queues": [{{"name": "etl"}}]}}],
    "global": {{"queues": [{}]}}}})",
                                    fairness, global));
}

TEST(RouterWeights, TheScarcestResourceDecidesAndAnAbsentOneCloses) {
  EXPECT_THAT(row(with_gpus(""), "root.ml"), follows({3 + 0.4, 44, -1, -1, -1}));
  EXPECT_THAT(row(with_gpus("", "memory"), "root.ml"), follows({990 + 100, 1100, -1, -1, -1}));
  EXPECT_THAT(row(with_gpus(""), "root.etl"), follows({990, 1000, 1000, -1, -1}));
  EXPECT_THAT(row(with_gpus(R"({"name": "ml", "needs": []})"), "root.ml"), follows({3.4, 44, 0, -1, -1}));
  // Idle, it asks in the fleet's proportions: 4,000 memory to 48 GPUs.
  EXPECT_THAT(row(with_gpus(R"({"name": "etl", "needs": ["gpu"]})"), "root.etl"),
              follows({3.3 / 48, 1100.0 / 4000, -1, -1, -1}));
}

TEST(RouterWeights, AQueueWithNowhereToGoIsReported) {
  const Federation federation =
      with_gpus(R"({"name": "ml", "allowed": ["none", "going"]}, {"name": "etl", "needs": ["fpga"]})");
  const QueueId ml = federation.queue("root.ml");
  EXPECT_THAT(router_weights(federation).unroutable(), ElementsAre(ml, federation.queue("root.etl")));
  EXPECT_EQ(why_unroutable(federation, ml),
            "root.ml has nowhere to go: draining (going); no capacity (empty); no gpu (none); not allowed "
            "(few, many)");
}

Weights fixed(double first, double second) {
  static const Federation kFederation = small_scenario({{100, "{name: a}"}, {100, "{name: a}"}});
  return {kFederation, {first, second, first, second}};
}

TEST(WeightDamper, ClosesAPartOfTheGapByTheTimeThatHasPassed) {
  WeightDamper damper(30s);
  EXPECT_THAT(row(damper.step(fixed(0.9, 0.1), 0s), "root.a"), is_near({0.9, 0.1}));
  damper.step(fixed(0.1, 0.9), 4s);
  const double first = 0.1 + 0.8 * std::exp(-10.0 / 30);
  EXPECT_THAT(row(damper.step(fixed(0.1, 0.9), 6s), "root.a"), is_near({first, 1 - first}));
  EXPECT_NEAR(row(damper.step(fixed(0.1, 0.9), 1h), "root.a")[0], (first + 0.1) / 2, 1e-9);
}

TEST(WeightDamper, FollowsAtOnceWithATimeConstantOfZero) {
  WeightDamper damper(0s);
  damper.step(fixed(0.9, 0.1), 0s);
  EXPECT_THAT(row(damper.step(fixed(0.1, 0.9), 0s), "root.a"), is_near({0.1, 0.9}));
  EXPECT_THROW(WeightDamper{-1s}, InputError);
}

TEST(WeightDamper, ClosesAtOnceAndReopensSlowly) {
  WeightDamper damper;
  damper.step(fixed(0.5, 0.5), 0s);
  EXPECT_THAT(row(damper.step(fixed(1, 0), 0s), "root.a"), ElementsAre(1, 0));
  EXPECT_NEAR(row(damper.step(fixed(0.5, 0.5), 0s), "root.a")[1], 0.005, 1e-4);
}

TEST(WeightDamper, MatchesByNameAndWeighsHealth) {
  WeightDamper damper;
  damper.step(fixed(0.9, 0.1), 0s);
  const Federation other = make_federation(
      {.sub_clusters = {
           {.id = "s1", .capacity = AmountMap{{"memory", 1}}, .cells = {{"root.new"}, {"root.a"}}},
           {.id = "s0", .capacity = AmountMap{{"memory", 1}}, .cells = {{"root.new"}, {"root.a"}}}}});
  const Weights weights = damper.step(router_weights(other), 0s, Row{1, 0.25});
  EXPECT_THAT(row(weights, "root.a"), is_near({0.1, 0.9}));
  EXPECT_THAT(row(weights, "root.new"), is_near({0.8, 0.2}));
}

TEST(HealthPenalty, RisingDelaysBacklogAndStaleDataEachLowerTheFactor) {
  const SubClusterStatus::Clock::time_point start(1h);
  detail::HealthPenalty penalty;
  const Health usual{.am_launch_delay_ms = 500, .am_register_delay_ms = 9000};
  penalty.observe({.am_launch_delay_ms = 0}, start);
  penalty.observe(usual, start);
  const auto factor = [&](const Health& health,
                          SubClusterStatus::State state = SubClusterStatus::State::kFresh) {
    return penalty.factor({.state = state, .read_at = start, .health = health}, 30s, start + 90s);
  };
  EXPECT_EQ(factor(usual), 1);
  EXPECT_EQ(factor({}), 1);
  EXPECT_DOUBLE_EQ(factor({.am_launch_delay_ms = 2000}), 1500.0 / 3000);
  EXPECT_DOUBLE_EQ(factor({.am_register_delay_ms = 39000}), 10000.0 / 40000);
  EXPECT_DOUBLE_EQ(factor({.event_backlog = 5000}), 0.5);
  EXPECT_DOUBLE_EQ(factor(usual, SubClusterStatus::State::kStale), 30.0 / (30 + 90));
  penalty.observe({.am_launch_delay_ms = 2000}, start + 10h);
  EXPECT_NEAR(factor({.am_launch_delay_ms = 2000}), 1, 1e-6);
}

}  // namespace
}  // namespace fedq
