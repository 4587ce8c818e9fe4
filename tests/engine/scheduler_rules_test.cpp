// User limits, priorities and local weights. Each case shows its arithmetic.
#include <gmock/gmock.h>

#include "fedq/engine/solve.h"
#include "fedq/engine/solver.h"
#include "fedq/engine/what_if.h"
#include "fedq/model/baseline.h"

#include "support/small_scenario.h"

namespace fedq {
namespace {

using ::testing::ElementsAre;
using testing::small_scenario;

constexpr ResourceId kMemory{0};

/// Of the leaves, in the order of their ids.
std::vector<Amount> totals(const Solution& solution) {
  std::vector<Amount> found;
  for (const QueueId queue : solution.federation().queues()) {
    if (solution.federation().tree().is_leaf(queue)) found.push_back(solution.ideal(queue, kMemory));
  }
  return found;
}

std::vector<Amount> ideal(const Federation& federation) { return totals(solve(federation, {.threads = 1})); }
std::vector<Amount> alone(const Federation& federation) {
  return totals(solve(federation, {.isolated = true, .threads = 1}));
}

/// In a federation of one sub-cluster, where the ideal and the isolated allocation must agree.
std::vector<Amount> settled(const std::string& queues, Amount capacity = 100) {
  const Federation federation = small_scenario({{capacity, queues}});
  EXPECT_EQ(alone(federation), ideal(federation)) << queues;
  EXPECT_EQ(ideal(with_fairness(federation, Fairness::kMemory)), ideal(federation)) << queues;
  return ideal(federation);
}

TEST(UserLimit, StopsALeafAtAMultipleOfItsGuaranteeOrAtWhatItUses) {
  const std::string other = ", {name: b, guaranteed: 20, pending: 100}";
  EXPECT_THAT(settled("{name: a, guaranteed: 20, pending: 100}" + other), ElementsAre(50, 50));
  EXPECT_THAT(settled("{name: a, guaranteed: 20, userLimit: 1, pending: 100}" + other), ElementsAre(20, 80));
  EXPECT_THAT(settled("{name: a, guaranteed: 20, userLimit: 1, used: 21, pending: 79}" + other),
              ElementsAre(21, 79));
  EXPECT_THAT(settled("{name: a, guaranteed: 20, userLimit: 0.5, pending: 100}" + other),
              ElementsAre(10, 90));
  // It is a limit, and protects nothing.
  EXPECT_THAT(settled("{name: a, guaranteed: 20, userLimit: 1, used: 90}" + other), ElementsAre(50, 50));
}

TEST(UserLimit, HoldsWhereNothingElseIsScarce) {
  EXPECT_THAT(settled("{name: p, children: [{name: a, guaranteed: 20, userLimit: 2, pending: 60}]}"),
              ElementsAre(40));
}

TEST(UserLimit, IsNoneWithoutAGuaranteeOrOnAParent) {
  EXPECT_THAT(settled("{name: a, userLimit: 1, pending: 70}"), ElementsAre(70));
  EXPECT_THAT(settled("{name: p, userLimit: 1, children: [{name: a, guaranteed: 20, pending: 70}]}"),
              ElementsAre(70));
}

TEST(UserLimit, IsTheFloorOfAnExactProduct) {
  const auto limit = [](std::string_view guaranteed, std::string_view factor, Amount capacity) {
    return settled(
        fmt::format("{{name: a, guaranteed: {}, userLimit: {}, pending: {}}}", guaranteed, factor, capacity),
        capacity)[0];
  };
  EXPECT_EQ(limit("100", "1.1", 1000), 110);
  // In doubles these three are 28.999…, 114.999… and 28.999….
  EXPECT_EQ(limit("100", "0.29", 1000), 29);
  EXPECT_EQ(limit("100", "1.15", 1000), 115);
  EXPECT_EQ(limit("14.5%", "2", 100), 29);
  EXPECT_EQ(limit("50%", "1.99", 3), 2);
  EXPECT_EQ(limit("50%", "0.7", 4'000'000'000'000'000'000), 1'400'000'000'000'000'000);
  EXPECT_EQ(limit("1", "1e300", 4'000'000'000'000'000'000), 4'000'000'000'000'000'000);
  EXPECT_EQ(limit("50", "0", 100), 0);
  // Scaled down to 33⅓ each.
  EXPECT_THAT(settled("{name: a, guaranteed: 70, userLimit: 0.3, pending: 99}, {name: b, guaranteed: 70}, "
                      "{name: c, guaranteed: 70}"),
              ElementsAre(10, 0, 0));
}

TEST(UserLimit, IsExactOnAGuaranteeThatStatedOnesLeaveOver) {
  for (int stated = 9'901; stated < 10'000; ++stated) {
    const Federation federation =
        small_scenario({{1'000'000, "{name: a, guaranteed: 50%, userLimit: 1, pending: 1000000}, {name: b}"}},
                       fmt::format("{{name: b, guaranteed: {}.{:02}%}}", stated / 100, stated % 100));
    EXPECT_EQ(ideal(federation)[0], (10'000 - stated) * 100);
  }
}

TEST(UserLimit, OfATotalIsTheLargestAmongTheCellsThatWant) {
  const auto beside = [](const std::string& second) {
    return small_scenario({{100, "{name: a, guaranteed: 10, userLimit: 1, pending: 100}"},
                           {100, "{name: a, guaranteed: 10" + second + "}"}});
  };
  EXPECT_THAT(ideal(beside(", userLimit: 3, pending: 100")), ElementsAre(3 * 20));
  EXPECT_THAT(alone(beside(", userLimit: 3, pending: 100")), ElementsAre(10 + 30));
  EXPECT_THAT(ideal(beside(", userLimit: 3")), ElementsAre(1 * 20));
  EXPECT_THAT(ideal(beside(", pending: 5")), ElementsAre(105));
  EXPECT_EQ(solve(beside("")).max(QueueId{1}, kMemory), 200);
}

TEST(UserLimit, FollowsTheGuaranteeInForceOnlyWhenAlone) {
  const Federation federation =
      small_scenario({{100, "{name: a, guaranteed: 10, applied: 30, userLimit: 2, pending: 100}"}});
  EXPECT_THAT(alone(federation), ElementsAre(60));
  EXPECT_THAT(ideal(federation), ElementsAre(20));
}

TEST(UserLimit, AnAppliedOneCountsOnlyWhenAlone) {
  const std::string raised =
      "{name: a, guaranteed: 40, applied: 10, userLimit: 1, appliedUserLimit: 3, pending: 100}";
  for (const Fairness fairness : {Fairness::kEach, Fairness::kMemory, Fairness::kDominant}) {
    const Federation federation = small_scenario({{100, raised}});
    const auto gets = [&](const Federation& fleet, bool isolated) {
      return solve(fleet, {.fairness = fairness, .isolated = isolated}).ideal(QueueId{1}, kMemory);
    };
    EXPECT_EQ(gets(federation, true), 3 * 10);
    EXPECT_EQ(gets(federation, false), 1 * 40);
    EXPECT_EQ(gets(without_applied(federation), true), 1 * 40);
  }
  EXPECT_THAT(alone(small_scenario({{100, "{name: a, guaranteed: 10, appliedUserLimit: 2, pending: 100}"}})),
              ElementsAre(20));
  // As a leaf here and a parent there.
  const Federation mixed = small_scenario({{100, raised}, {100, "{name: a, children: [{name: b}]}"}});
  EXPECT_THAT(alone(mixed), ElementsAre(0, 3 * 10));
  EXPECT_THAT(alone(without_applied(mixed)), ElementsAre(0, 1 * 40));
}

TEST(Priority, BorrowsFirstOnceGuaranteesAreMet) {
  const std::string other = ", {name: b, guaranteed: 20, pending: 100}";
  EXPECT_THAT(settled("{name: a, guaranteed: 20, priority: 1, pending: 100}" + other), ElementsAre(80, 20));
  EXPECT_THAT(settled("{name: a, guaranteed: 20, priority: -1, pending: 100}" + other), ElementsAre(20, 80));
  EXPECT_THAT(settled("{name: a, guaranteed: 20, priority: 1, pending: 65}" + other), ElementsAre(65, 35));
  // Equals share the 40 by their guarantees.
  EXPECT_THAT(settled("{name: a, guaranteed: 30, priority: 2, pending: 100}" + other +
                      ", {name: c, guaranteed: 10, priority: 2, pending: 100}"),
              ElementsAre(60, 20, 20));
  // Weight 0 still comes last.
  EXPECT_THAT(settled("{name: a, priority: 9, pending: 100}" + other), ElementsAre(0, 100));
}

TEST(Priority, WaitsForSiblingsThatAreShortInsideAPool) {
  // The pool has work only in the first sub-cluster, and its guarantees of 20 and 60 come from the second.
  const auto with_room = [](Amount capacity) {
    return ideal(small_scenario(
        {{capacity,
          "{name: p, children: [{name: a, priority: 1, pending: 100}, {name: b, pending: 100}]}, "
          "{name: x, guaranteed: 100%, pending: 100}"},
         {100,
          "{name: p, guaranteed: 100, children: [{name: a, guaranteed: 20}, {name: b, guaranteed: 60}]}"}},
        "{name: p, pooled: true}, {name: x, guaranteed: 0}"));
  };
  EXPECT_THAT(with_room(40), ElementsAre(10, 30, 0));
  EXPECT_THAT(with_room(100), ElementsAre(40, 60, 0));
}

TEST(Priority, IsTheGlobalOneOrElseTheHighestOfTheCells) {
  const std::vector<testing::SubClusterEntry> sub_clusters{
      {100,
       "{name: a, guaranteed: 10, priority: -2, pending: 100}, {name: b, guaranteed: 20, priority: -1, "
       "pending: 100}"},
      {100, "{name: a, guaranteed: 10}"}};
  EXPECT_THAT(alone(small_scenario(sub_clusters)), ElementsAre(10, 90));
  EXPECT_THAT(ideal(small_scenario(sub_clusters)), ElementsAre(80, 20));
  EXPECT_THAT(ideal(small_scenario(sub_clusters, "{name: b, priority: 1}")), ElementsAre(20, 80));
}

TEST(LocalWeight, MakesTheGuaranteeAFloorAndNoHeadStart) {
  const auto with = [](const std::string& first) {
    return settled("{name: a, pending: 100, " + first + "}, {name: b, pending: 100}");
  };
  EXPECT_THAT(with("weight: 1, guaranteed: 60"), ElementsAre(60, 40));
  EXPECT_THAT(with("weight: 1, guaranteed: 30"), ElementsAre(50, 50));
  EXPECT_THAT(with("weight: 3"), ElementsAre(75, 25));
  EXPECT_THAT(with("weight: 0, guaranteed: 10"), ElementsAre(10, 90));
  // A sibling that wants nothing still makes its parent weigh.
  EXPECT_THAT(
      settled("{name: a, guaranteed: 30, pending: 100}, {name: b, pending: 100}, {name: c, weight: 5}"),
      ElementsAre(50, 50, 0));
}

TEST(LocalWeight, CountsInTheIdealByCapacityIfEverySubClusterStatesOne) {
  const testing::SubClusterEntry first{
      100, "{name: a, weight: 1, pending: 400}, {name: b, weight: 1, pending: 400}"};
  const auto second = [](const std::string& weight) {
    return testing::SubClusterEntry{300,
                                    "{name: a, guaranteed: 10" + weight + "}, {name: b, guaranteed: 10}"};
  };
  // The weights are 50 + 300 × 5/6 and 50 + 300 × 1/6, and 100 is to be had.
  EXPECT_THAT(ideal(small_scenario({first, second(", weight: 5")})), ElementsAre(75, 25));
  EXPECT_THAT(ideal(small_scenario({first, second("")})), ElementsAre(50, 50));
  // Global weights split the 80 beyond the guarantees.
  EXPECT_THAT(ideal(small_scenario({first, second(", weight: 5")}, "{name: b, weight: 3}")),
              ElementsAre(30, 70));
}

TEST(SelfLeaf, TakesTheUserLimitButNotThePriority) {
  const auto leaf_in_first = [](const std::string& rule) {
    return ideal(small_scenario(
        {{100, "{name: p, guaranteed: 20, pending: 100, " + rule + "}"},
         {100, "{name: p, guaranteed: 20, children: [{name: a, guaranteed: 20, pending: 100}]}"}},
        "{name: p, max: 100}"));
  };
  // Of root.p.a and root.p.(self).
  EXPECT_THAT(leaf_in_first("userLimit: 1.5"), ElementsAre(70, 30));
  EXPECT_THAT(leaf_in_first("priority: 5"), ElementsAre(50, 50));
}

TEST(Without, LeavesTheWorkUnderTheRulesOfWhereItGoes) {
  const Federation federation = small_scenario({{100, "{name: a, guaranteed: 20, userLimit: 4, used: 70}"},
                                                {100, "{name: a, guaranteed: 20, userLimit: 1.5}"}});
  // The guarantee, the larger user limit and the protection of what ran are gone.
  EXPECT_THAT(ideal(without(federation, SubClusterId{0})), ElementsAre(30));
}

TEST(WarmSolver, FollowsEveryChangeOfARuleWithoutRebuilding) {
  Solver solver(small_scenario({{100,
                                 "{name: a, guaranteed: 20, weight: 1, pending: 100}, {name: b, guaranteed: "
                                 "20, weight: 1, pending: 100}"}}),
                {.threads = 1});
  const Federation first = solver.solve().federation();
  const auto after = [&](CellChange change) {
    change.queue = "root.a";
    solver.apply({.sub_clusters = {{.id = "s0", .cells = {change}}}});
    EXPECT_EQ(&solver.federation().quotas(kMemory), &first.quotas(kMemory));
    return totals(solver.solve());
  };
  EXPECT_THAT(after({.weight = 3.0}), ElementsAre(75, 25));
  EXPECT_THAT(after({.priority = 1}), ElementsAre(80, 20));
  EXPECT_THAT(after({.user_limit = 1.5}), ElementsAre(30, 70));
  EXPECT_THAT(after({.used = AmountMap{{"memory", 33}}}), ElementsAre(33, 67));
  EXPECT_THAT(after({.at_am_limit = true}), ElementsAre(33, 67));
  EXPECT_THAT(after({.user_limit = std::make_optional(std::optional<double>())}), ElementsAre(80, 20));
  EXPECT_THAT(ideal(first), ElementsAre(50, 50));
}

TEST(AmountsFirst, PercentagesAreOfWhatTheAmountsLeave) {
  const auto guarantees = [](const std::string& fixed, const std::string& overlay = "") {
    const Federation federation = small_scenario(
        {{100, "{name: a, guaranteed: 25%}, {name: b, guaranteed: 75%}, {name: c, " + fixed + "}"}});
    const Solution solution = solve(
        parse_overlay(federation, R"({"subClusters": [{"id": "s0", "amountsFirst": true)" + overlay + "}]}"));
    std::vector<Amount> found;
    for (const QueueId child : federation.tree().children(kRoot))
      found.push_back(solution.guaranteed(child, kMemory));
    return found;
  };
  EXPECT_THAT(guarantees("guaranteed: 20"), ElementsAre(20, 60, 20));
  EXPECT_THAT(guarantees("guaranteed: 20", R"(, "capacity": {"memory": 220})"), ElementsAre(50, 150, 20));
  EXPECT_THAT(guarantees("guaranteed: 90, max: 60"), ElementsAre(10, 30, 60));
  EXPECT_THAT(guarantees("children: [{name: d, guaranteed: 20}]"), ElementsAre(20, 60, 20));
  EXPECT_THAT(guarantees("guaranteed: 500"), ElementsAre(0, 0, 100));
}

}  // namespace
}  // namespace fedq
