// The maxima in force, and how rebalancing divides a global max into them.
#include "fedq/engine/maxima.h"

#include <gmock/gmock.h>

#include "fedq/engine/capacity.h"
#include "fedq/engine/explain.h"
#include "fedq/engine/weights.h"
#include "fedq/model/baseline.h"
#include "fedq/model/maxima_in_force.h"

#include "support/random_federation.h"
#include "support/small_scenario.h"

namespace fedq {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::small_scenario;

constexpr ResourceId kFirstResource{0};

std::vector<Amount> maxima_of(const Federation& federation, const std::string& path,
                              ResourceId resource = kFirstResource) {
  const AmountMatrix maxima = maxima_in_force(federation, resource);
  const auto row = maxima.row(index(federation.queue(path)));
  return {row.begin(), row.end()};
}

Federation rebalanced(const Federation& federation, std::optional<double> step = {}) {
  return rebalance(federation, {.max_step = step, .solve = {.threads = 1}}).federation;
}

TEST(MaxInForce, HoldsAloneInEveryModeAndNeverInTheIdeal) {
  const Federation federation = small_scenario(
      {{100, "{name: p, guaranteed: 20, appliedMax: 40, children: [{name: a, max: 50%, pending: 99}]}"}});
  const QueueId leaf = federation.queue("root.p.a");
  for (const Fairness fairness : {Fairness::kEach, Fairness::kMemory, Fairness::kDominant}) {
    const Solution alone = solve(federation, {.fairness = fairness, .isolated = true});
    EXPECT_EQ(alone.ideal(leaf, kFirstResource), 40 / 2);
    EXPECT_EQ(alone.max(leaf, kFirstResource), 100 / 2);
    EXPECT_EQ(solve(federation, {.fairness = fairness}).ideal(leaf, kFirstResource), 100 / 2);
  }
  EXPECT_THAT(maxima_of(without_applied(federation), "root.p.a"), ElementsAre(50));
  const Wait wait = explain(federation, leaf).waits.front();
  EXPECT_EQ(std::tuple(wait.kind, wait.limit, wait.baseline), std::tuple(Wait::Kind::kMax, 20, 50));
}

TEST(MaxInForce, GoesWithAnOverlaysMaxAndIsWarnedOfAboveTheMax) {
  const Federation federation = small_scenario({{100, "{name: a, appliedMax: 40}"}});
  const auto with = [&](const std::string& keys) {
    return parse_overlay(federation, R"({"subClusters": [{"id": "s0", "queues": [)" +
                                         testing::expand("{name: a, " + keys + "}") + "]}]}");
  };
  EXPECT_THAT(maxima_of(with("max: 10%"), "root.a"), ElementsAre(10));
  EXPECT_THAT(maxima_of(with("used: 1"), "root.a"), ElementsAre(40));
  EXPECT_THAT(with("max: 40%, appliedMax: 40").warnings(), IsEmpty());
  EXPECT_THAT(with("max: 10%, appliedMax: 40").warnings(),
              ElementsAre(::testing::HasSubstr("appliedMax of 40 memory-mb, above its max of 10;")));
}

TEST(MaxInForce, SteersWeightsButNeverLeavesAQueueNowhereToGo) {
  const auto first_weight = [](const std::string& first, const std::string& second) {
    const Federation federation =
        small_scenario({{100, "{name: a, " + first + "}"}, {100, "{name: a, " + second + "}"}});
    return router_weights(federation).of(federation.queue("root.a"), SubClusterId{0});
  };
  EXPECT_NEAR(first_weight("appliedMax: 30", "appliedMax: 10"), 0.99 * 0.75 + 0.01 / 2, 1e-9);
  EXPECT_EQ(first_weight("appliedMax: 0", "appliedMax: 10"), 0);
  EXPECT_EQ(first_weight("appliedMax: 0", "appliedMax: 10, closed: true"), 1);
  EXPECT_EQ(first_weight("appliedMax: 0", "max: 0"), 1);
}

TEST(GlobalMax, IsDividedByTheRules) {
  struct Row {
    std::string rule;
    std::string first;
    std::string second;
    Amount global;
    std::vector<Amount> maxima;
    std::optional<double> step;
  };
  const std::vector<Row> rows = {
      {"idle room is spread by the local maxima", "max: 60", "max: 30", 30, {20, 10}},
      {"the ideal, the floor of 2, and even room", "pending: 22", "", 40, {22 + 8, 2 + 8}},
      {"the ideal comes before the floor", "pending: 99", "", 40, {40, 0}},
      {"a guarantee comes before the ideal", "guaranteed: 5, pending: 99", "guaranteed: 5", 40, {35, 5}},
      {"an idle guarantee moves, but for its floor",
       "guaranteed: 20, pending: 99",
       "guaranteed: 20",
       40,
       {38, 2}},
      {"one that cannot move is still honoured",
       "guaranteed: 5, pending: 99",
       "guaranteed: 30, frozen: true, appliedMax: 30",
       40,
       {5 + 30, 30}},
      {"what serves stays", "appliedMax: 10, pending: 9", "appliedMax: 30, pending: 3", 40, {10, 30}},
      {"a max falls only to pay for another", "appliedMax: 10, pending: 14", "appliedMax: 30", 40, {14, 26}},
      {"a frozen cell keeps its max", "appliedMax: 25, frozen: true", "pending: 99", 40, {25, 15}},
      {"out of reach, it starves nobody", "frozen: true, used: 10", "pending: 99", 40, {100, 30}},
      {"the way down takes steps", "", "", 40, {90, 90}, 0.1},
      {"nothing rises while the sum is too high", "appliedMax: 5, pending: 30", "", 40, {5, 90}, 0.1},
      {"a step keeps the sum", "appliedMax: 5, pending: 99", "appliedMax: 35", 40, {15, 25}, 0.1},
      {"lifted, it goes home by steps", "appliedMax: 20", "appliedMax: 95", 200, {30, 100}, 0.1}};
  for (const Row& row : rows) {
    const Federation federation = small_scenario(
        {{100, "{name: a, " + row.first + "}, {name: b}"}, {100, "{name: a, " + row.second + "}, {name: b}"}},
        fmt::format("{{name: a, max: {}}}", row.global));
    const Rebalancing result = rebalance(federation, {.max_step = row.step});
    EXPECT_EQ(maxima_of(result.federation, "root.a"), row.maxima) << row.rule;
    EXPECT_THAT(maxima_of(result.federation, "root.b"), ElementsAre(100, 100)) << row.rule;
    EXPECT_EQ(result.max_misfits.size(), row.global < 200 && row.maxima[0] + row.maxima[1] != row.global)
        << row.rule;
  }
}

TEST(GlobalMax, APercentageBelowFollowsUnlessThatCutsWhatItIsDue) {
  const auto parent = [](const std::string& child) {
    return "{name: p, guaranteed: 10, children: [{name: a, max: 50%, " + child + "}]}";
  };
  const Federation result = rebalanced(small_scenario(
      {{100, parent("guaranteed: 2")}, {100, parent("guaranteed: 10")}, {100, parent("pending: 9")}},
      "{name: p, max: 48}"));
  EXPECT_THAT(maxima_of(result, "root.p"), ElementsAre(16, 16, 16));
  EXPECT_THAT(maxima_of(result, "root.p.a"), ElementsAre(8, 16, 16));
  EXPECT_FALSE(applied_max_of(result.quotas(kFirstResource), index(result.queue("root.p.a")), 0).is_stated());
}

TEST(GlobalMax, AParentLeavesRoomForAChildsMax) {
  const Federation result = rebalanced(small_scenario(
      {{100, "{name: p, children: [{name: a}]}"}, {100, "{name: p, children: [{name: b, pending: 99}]}"}},
      "{name: p, max: 50, children: [{name: a, max: 30}]}"));
  EXPECT_THAT(maxima_of(result, "root.p"), ElementsAre(30, 20));
  EXPECT_THAT(maxima_of(result, "root.p.a"), ElementsAre(30, 0));
}

TEST(GlobalMax, ATiedCellTakesOneFractionOfEveryResource) {
  const auto fleet = [](const std::string& max) {
    return parse_scenario(R"({"subClusters": [
      {"id": "east", "tied": true, "capacity": {"memory": 1000, "vcores": 100, "gpu": 10},
       "queues": [{"name": "a", "pending": {"memory": 300}}]},
      {"id": "west", "tied": true, "capacity": {"memory": 1000, "vcores": 100}, "queues": [{"name": "a"}]}],
      "global": {"queues": [{"name": "a", "max": )" +
                          max + "}]}}");
  };
  const auto all_of = [](const Federation& result) {
    std::vector<std::vector<Amount>> all;
    for (const char* name : {"memory-mb", "vcores", "gpu"})
      all.push_back(maxima_of(result, "root.a", result.resource(name)));
    return all;
  };
  using Rows = std::vector<std::vector<Amount>>;
  // 300 and the floor of 20, and 40 more for each.
  EXPECT_EQ(all_of(rebalanced(fleet(R"({"memory": 400})"))), (Rows{{340, 60}, {34, 6}, {3, 0}}));
  // The largest fraction that is still three GPUs. west has none, and is left alone.
  EXPECT_EQ(all_of(rebalanced(fleet(R"({"gpu": 3})"))), (Rows{{399, 1000}, {39, 100}, {3, 0}}));
  // The ideal of 300 comes with three GPUs, so a lower max on those is not met, even by a single one.
  for (const std::string max : {R"({"gpu": 2})", R"("20%")"}) {
    const Federation result = rebalanced(fleet(max));
    EXPECT_GE(maxima_of(result, "root.a").front(), 300) << max;
    const std::vector<Rebalancing::MaxMisfit> misfits = max_misfits(result);
    ASSERT_EQ(misfits.size(), 1) << max;
    EXPECT_EQ(std::tuple(result.name(misfits[0].resource), misfits[0].global, misfits[0].sum),
              std::tuple("gpu", 2, 3));
  }
}

std::vector<Amount> applied_of(const Federation& federation, const std::string& path) {
  const auto row = federation.quotas(kFirstResource).applied.row(index(federation.queue(path)));
  return {row.begin(), row.end()};
}

TEST(GlobalMax, GivesWayToAGuaranteeThatUnlikeShapesKeepFromMoving) {
  const Rebalancing result = rebalance(parse_scenario(R"({"subClusters": [
    {"id": "east", "tied": true, "capacity": {"memory": 2000, "gpu": 20}, "queues": [
      {"name": "a", "guaranteed": "5%", "pending": {"memory": 2000}}, {"name": "b", "guaranteed": "95%"}]},
    {"id": "west", "tied": true, "capacity": {"memory": 3000, "gpu": 20}, "queues": [
      {"name": "a", "guaranteed": "45%"}, {"name": "b", "guaranteed": "55%"}]}],
    "global": {"queues": [{"name": "a", "max": "40%"}]}})"));
  EXPECT_EQ(result.summaries[0].after.delivered, 100 + 1350);
  EXPECT_THAT(maxima_of(result.federation, "root.a"), ElementsAre(100 + 1350, 1350));
  EXPECT_EQ(result.max_misfits.at(0).sum, 1450 + 1350);
}

TEST(GlobalMax, LowersNoTiedGuaranteeBelowWhatHonoursIt) {
  const Rebalancing result = rebalance(parse_scenario(R"({"subClusters": [
    {"id": "east", "tied": true, "capacity": {"memory": 1000, "gpu": 100}, "queues": [
      {"name": "a", "guaranteed": "50%", "pending": {"memory": 1000}},
      {"name": "b", "guaranteed": "50%", "pending": {"memory": 1000}}]},
    {"id": "west", "tied": true, "capacity": {"memory": 1000}, "queues": [
      {"name": "a", "guaranteed": "50%"}, {"name": "b", "guaranteed": "50%"}]}],
    "global": {"queues": [{"name": "a", "max": "20%"}]}})"));
  // The max on GPUs would leave it 200 in east, of a global guarantee of 400.
  EXPECT_EQ(applied_of(result.federation, "root.a").front(), 400);
  EXPECT_EQ(result.summaries[0].after.delivered, 400 + 600);
}

TEST(GlobalMax, BelowTiedGuaranteesHandsTheirShareToTheSiblingsUntilItIsLifted) {
  const std::string rest = R"("tied": true, "capacity": {"memory": 1000, "vcores": 100}, "queues": [
    {"name": "a", "guaranteed": "50%", "used": {"memory": 500, "vcores": 50}},
    {"name": "b", "guaranteed": "40%", "children": [{"name": "x", "guaranteed": "100%"}]},
    {"name": "c", "guaranteed": "10%"}]})";
  const Federation fleet =
      parse_scenario(R"({"subClusters": [{"id": "east", )" + rest + R"(, {"id": "west", )" + rest + "]}");
  const auto settled = [](const Federation& from, const std::string& max, std::optional<double> step) {
    Federation result = parse_overlay(from, R"({"global": {"queues": [{"name": "a", "max": )" + max + "}]}}");
    for (int run = 0; run < (step ? 9 : 1); ++run) result = rebalanced(result, step);
    const Rebalancing again = rebalance(result, {.max_step = step});
    EXPECT_EQ(again.moves.size() + again.max_moves.size() + again.misfits.size() + again.max_misfits.size(),
              0);
    return result;
  };
  for (const std::optional<double> step : {std::optional<double>(), std::optional(0.1)}) {
    const Federation capped = settled(fleet, R"("20%")", step);
    EXPECT_THAT(maxima_of(capped, "root.a"), ElementsAre(200, 200));
    EXPECT_THAT(applied_of(capped, "root.a"), ElementsAre(200, 200));
    // The 300 that are freed go 4 to 1.
    EXPECT_THAT(applied_of(capped, "root.b.x"), ElementsAre(400 + 240, 400 + 240));
    EXPECT_THAT(applied_of(capped, "root.c"), ElementsAre(100 + 60, 100 + 60));
    const Federation home = settled(capped, "null", step);
    EXPECT_FALSE(has_applied_maxima(home));
    EXPECT_THAT(applied_of(home, "root.a"), ElementsAre(500, 500));
    EXPECT_THAT(applied_of(home, "root.c"), ElementsAre(100, 100));
  }
}

constexpr unsigned kFirstTightSeed = 60;

/// Four in ten queues state a global max, and every third seed has a tied sub-cluster. Tight maxima are
/// mostly below the guarantees.
Federation capped_federation(unsigned seed) {
  const Federation plain = testing::random_federation(seed);
  FederationBuilder builder(plain);
  std::mt19937 random(seed);
  builder.sub_cluster("sc0").tied(seed % 3 == 2);
  std::vector<GlobalEditor> editors{builder.global_root()};
  for (int row = 1; row < plain.queues().size(); ++row) {
    const GlobalEditor parent = editors[plain.tree().parents()[row]];
    const std::string_view name = plain.tree().name(QueueId{row});
    editors.push_back(name == QueueTree::kSelf ? parent : parent.queue(name));
    if (random() % 10 >= 4) continue;
    const auto percent = static_cast<std::int64_t>(20 + random() % 70);
    editors.back().max(Percentage{seed < kFirstTightSeed ? percent : percent / 5});
  }
  return builder.build();
}

void expect_limits_hold(const Federation& before, const Federation& after, std::optional<double> step) {
  for (const ResourceId resource : before.resources()) {
    const AmountMatrix from = maxima_in_force(before, resource);
    const AmountMatrix to = maxima_in_force(after, resource);
    const AmountMatrix guarantees = after.quotas(resource).applied.max(0);
    EXPECT_TRUE((to <= local_capacity(before, resource).max && to >= guarantees).all());
    for (int column = 0; step && column < to.cols(); ++column) {
      const auto most = static_cast<Amount>(*step * static_cast<double>(to(0, column))) + 1;
      EXPECT_LE((to - from).col(column).abs().maxCoeff(), most);
    }
  }
}

Solution alone_in(const Federation& federation) {
  return solve(federation, {.isolated = true, .threads = 1});
}

/// The maxima take from no leaf what is honoured of the nine tenths of its guarantee beyond the floors.
/// Without them, all together get no less than before, unless the global guarantees make the local ones move.
void expect_guarantees_stay_honoured(const Federation& before, const Federation& after) {
  const Solution limited = alone_in(after);
  const Solution unlimited = alone_in(with_applied_maxima(after, {}));
  const Solution baseline = alone_in(before);
  const Federation home = rebalance(before, {.solve = {.threads = 1}, .min_gain = 1}).federation;
  const Solution at_home = alone_in(with_applied_maxima(home, {}));
  for (const ResourceId resource : after.resources()) {
    for (const QueueId queue : after.queues()) {
      if (!after.tree().is_leaf(queue)) continue;
      EXPECT_GE(honoured(limited, resource, queue).delivered,
                std::min(honoured(unlimited, resource, queue).delivered,
                         limited.guaranteed(queue, resource) * 9 / 10))
          << after.path(queue);
    }
    EXPECT_GE(honoured(unlimited, resource).delivered,
              std::min(honoured(baseline, resource).delivered, honoured(at_home, resource).delivered));
  }
}

/// Without ties no sum is too high. It may stay too low only below another global max, whose guarantees can
/// lie where the queue is not.
void expect_sums_hold(const Federation& federation) {
  for (const auto& [queue, resource, global, sum] : max_misfits(federation)) {
    EXPECT_LT(sum, global) << federation.path(queue);
    QueueId above = federation.tree().parent(queue);
    while (above != kRoot && !federation.quotas(resource).global_max[index(above)].is_stated())
      above = federation.tree().parent(above);
    EXPECT_NE(above, kRoot) << federation.path(queue);
  }
}

TEST(GlobalMax, HoldsOnSeededFederations) {
  int divided = 0;
  std::ptrdiff_t too_low = 0;
  for (unsigned seed = 0; seed < kFirstTightSeed + 20 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Federation federation = capped_federation(seed);
    const Rebalancing result = rebalance(federation, {.solve = {.threads = 1}});
    expect_limits_hold(federation, result.federation, std::nullopt);
    EXPECT_THAT(max_moves(result.federation, with_divided_maxima(result.federation)), IsEmpty());
    divided += has_applied_maxima(result.federation) ? 1 : 0;
    expect_guarantees_stay_honoured(federation, result.federation);
    if (federation.details(SubClusterId{0}).tied) continue;

    EXPECT_THAT(rebalance(result.federation, {.solve = {.threads = 1}}).max_moves, IsEmpty());
    expect_sums_hold(result.federation);
    too_low += std::ssize(result.max_misfits);
    const Solution alone = alone_in(result.federation);
    for (const ResourceId resource : federation.resources()) {
      for (const QueueId queue : federation.queues())
        EXPECT_LE(alone.ideal(queue, resource), alone.max(queue, resource));
    }
  }
  EXPECT_GE(divided, 40);
  EXPECT_LE(too_low, divided / 10);
}

TEST(GlobalMax, StepsLeadToItAndHomeAgain) {
  constexpr double kStep = 0.25;
  const auto walk = [&](Federation federation) {
    for (int run = 0; run < 10; ++run) {
      const Federation next = with_divided_maxima(federation, {.max_step = kStep, .solve = {.threads = 1}});
      expect_limits_hold(federation, next, kStep);
      federation = next;
    }
    return federation;
  };
  for (unsigned seed = 0; seed < 15 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Federation at_once = rebalanced(capped_federation(seed));
    const Federation there = walk(with_applied_maxima(at_once, {}));
    if (!there.details(SubClusterId{0}).tied) expect_sums_hold(there);

    FederationBuilder lifted(there);
    const auto lift = [&](const auto& self, QueueId queue, GlobalEditor editor) -> void {
      for (const QueueId child : there.tree().children(queue)) {
        if (const auto found = editor.find_queue(there.tree().name(child)))
          self(self, child, found->clear_max());
      }
    };
    lift(lift, kRoot, lifted.global_root());
    EXPECT_FALSE(has_applied_maxima(walk(lifted.build())));
  }
}

}  // namespace
}  // namespace fedq
