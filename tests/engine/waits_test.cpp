// What holds a queue back today. Each test shows its arithmetic.
#include <map>
#include <numeric>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fedq/engine/explain.h"
#include "fedq/engine/shortfalls.h"
#include "fedq/model/unpreemptable.h"

#include "support/random_federation.h"
#include "support/small_scenario.h"

namespace fedq {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;
using testing::small_scenario;
using Kind = Wait::Kind;

constexpr std::array kModes{Fairness::kEach, Fairness::kMemory, Fairness::kDominant};

/// A wait's place, queue and figures, as "s0 root.a limit 20".
struct Cause {
  Kind kind;
  std::string figures;

  bool operator==(const Cause&) const = default;
};

std::ostream& operator<<(std::ostream& out, const Cause& cause) {
  return out << static_cast<int>(cause.kind) << ": " << cause.figures;
}

std::vector<Cause> causes(const Federation& federation, const std::string& path, Fairness fairness) {
  std::vector<Cause> found;
  for (const Wait& wait : explain(federation, federation.queue(path), {.fairness = fairness}).waits) {
    std::string text = federation.name(wait.sub_cluster);
    if (federation.resources().size() > 1) text += ' ' + federation.name(wait.resource);
    if (wait.queue) text += ' ' + federation.path(*wait.queue);
    if (wait.limit) text += fmt::format(" limit {}", *wait.limit);
    if (wait.baseline) text += fmt::format(" baseline {}", *wait.baseline);
    if (wait.free) text += fmt::format(" free {}", *wait.free);
    for (const auto& [holder, amount] : wait.holders)
      text += fmt::format(" {} {}", federation.path(holder), static_cast<Amount>(amount));
    found.push_back({wait.kind, text});
  }
  return found;
}

void expect_in_every_mode(const Federation& federation, const std::string& path,
                          const std::vector<Cause>& expected) {
  for (const Fairness fairness : kModes)
    EXPECT_EQ(causes(federation, path, fairness), expected) << to_string(fairness);
}

TEST(Waits, NothingHoldsAQueueThatAsksForNoMore) {
  expect_in_every_mode(small_scenario({{100, "{name: a, guaranteed: 50, used: 70}"}}), "root.a", {});
}

TEST(Waits, WorkForWhichThereIsRoomHasNotSettledYet) {
  expect_in_every_mode(small_scenario({{100, "{name: a, guaranteed: 50, used: 10, pending: 30}"}}), "root.a",
                       {{Kind::kNotSettled, "s0 root free 90"}});
}

TEST(Waits, AUserLimitIsAMultipleOfTheLocalGuarantee) {
  // 0.29 × 100 is just below 29 in floating point.
  expect_in_every_mode(
      small_scenario({{200, "{name: a, guaranteed: 100, userLimit: 0.29, used: 29, pending: 50}"},
                      {200, "{name: a, guaranteed: 100}"}}),
      "root.a", {{Kind::kUserLimit, "s0 root.a limit 29"}});
}

TEST(Waits, AUserLimitThatIsNotReachedIsNotBlamed) {
  expect_in_every_mode(small_scenario({{100,
                                        "{name: a, guaranteed: 40, userLimit: 2, used: 40, pending: 60},"
                                        "{name: b, guaranteed: 60, used: 60}"}}),
                       "root.a", {{Kind::kFullSubCluster, "s0 root limit 100"}});
}

TEST(Waits, ALimitOnApplicationsExplainsWhyFreeRoomIsNotTaken) {
  expect_in_every_mode(small_scenario({{100, "{name: a, guaranteed: 50, atAmLimit: true, pending: 9}"},
                                       {100, "{name: a, guaranteed: 50, atApplicationLimit: true}"}}),
                       "root.a", {{Kind::kApplicationLimit, "s1 root.a"}, {Kind::kAmLimit, "s0 root.a"}});
}

TEST(Waits, AClosedParentClosesItsLeavesButTheirWorkStillRuns) {
  expect_in_every_mode(small_scenario({{100, "{name: p, closed: true, children: [{name: a, pending: 9}]}"}}),
                       "root.p.a", {{Kind::kClosed, "s0 root.p"}, {Kind::kNotSettled, "s0 root free 100"}});
}

TEST(Waits, TheHighestClosedQueueIsNamed) {
  expect_in_every_mode(
      small_scenario({{100, "{name: p, closed: true, children: [{name: a, closed: true}]}"}}), "root.p.a",
      {{Kind::kClosed, "s0 root.p"}});
}

TEST(Waits, AQueueIsNotCalledClosedWhereALimitExplainsThat) {
  // In s2 a master runs, so something else than the AM limit has closed the queue.
  expect_in_every_mode(small_scenario({{100, "{name: a, closed: true, atApplicationLimit: true, used: 5}"},
                                       {100, "{name: a, closed: true, atAmLimit: true}"},
                                       {100, "{name: a, closed: true, atAmLimit: true, used: 5}"}}),
                       "root.a",
                       {{Kind::kApplicationLimit, "s0 root.a"},
                        {Kind::kAmLimit, "s1 root.a"},
                        {Kind::kAmLimit, "s2 root.a"},
                        {Kind::kClosed, "s2 root.a"}});
}

TEST(Waits, ThoseWhoHoldItsRoomAreToldApartByPreemption) {
  // a wants its 60. b and c are 40 and 10 above their 20, and 10 is free.
  expect_in_every_mode(
      small_scenario({{100,
                       "{name: a, guaranteed: 60, pending: 60}, {name: c, guaranteed: 20, used: 30},"
                       "{name: p, guaranteed: 20, preemptable: false, children: [{name: b, used: 60}]}"}}),
      "root.a",
      {{Kind::kPreemptionOff, "s0 root free 10 root.p.b 40"},
       {Kind::kHeldByOthers, "s0 root free 10 root.c 10"}});
}

TEST(Waits, OnlyRelativesHoldItsRoomWithinAParentsMax) {
  expect_in_every_mode(
      small_scenario({{100,
                       "{name: p, guaranteed: 40, max: 40, children: ["
                       "{name: a, guaranteed: 20, pending: 30}, {name: b, guaranteed: 20, used: 40}]}"}}),
      "root.p.a",
      {{Kind::kMax, "s0 root.p limit 40"}, {Kind::kHeldByOthers, "s0 root.p free 0 root.p.b 20"}});
}

TEST(Waits, AMovedGuaranteeIsBlamedOnlyIfItCostsTheQueueSomething) {
  const std::string moved = "{name: a, guaranteed: 50, applied: 20, used: 20, pending: 60},";
  expect_in_every_mode(small_scenario({{100, moved + "{name: b, guaranteed: 50, applied: 80, used: 80}"}}),
                       "root.a", {{Kind::kMovedGuarantee, "s0 root.a limit 20 baseline 50"}});
  // b wants only 30, so a gets 70 either way.
  expect_in_every_mode(
      small_scenario({{100, moved + "{name: b, guaranteed: 50, applied: 80, used: 30}"}}), "root.a",
      {{Kind::kNotSettled, "s0 root free 50"}, {Kind::kFullSubCluster, "s0 root limit 100"}});
}

TEST(Waits, AMovedGuaranteeTakesTheUserLimitWithIt) {
  expect_in_every_mode(
      small_scenario({{100, "{name: a, guaranteed: 50, applied: 20, userLimit: 1, used: 20, pending: 60}"}}),
      "root.a",
      {{Kind::kUserLimit, "s0 root.a limit 20"}, {Kind::kMovedGuarantee, "s0 root.a limit 20 baseline 50"}});
}

TEST(Waits, AUserLimitThatWasRaisedCountsAsItIsInForce) {
  expect_in_every_mode(small_scenario({{100,
                                        "{name: a, guaranteed: 50, applied: 20, userLimit: 1, "
                                        "appliedUserLimit: 2.5, used: 50, pending: 60}"}}),
                       "root.a", {{Kind::kUserLimit, "s0 root.a limit 50"}});
}

TEST(Waits, ALocalGuaranteeHoldsAQueueBelowItsGlobalOne) {
  expect_in_every_mode(
      small_scenario(
          {{100, "{name: a, guaranteed: 50, used: 50, pending: 50}, {name: b, guaranteed: 50, used: 50}"},
           {100, "{name: a, guaranteed: 50}, {name: b, guaranteed: 50, used: 100}"}}),
      "root.a", {{Kind::kLocalGuarantee, "s0 root.a limit 50"}});
}

TEST(Waits, LessThanAContainerBelowItsMaxIsAtIt) {
  expect_in_every_mode(
      small_scenario({{100, "{name: a, max: 25, used: 20, pending: 40, containers: {pending: 4.0}}"}}),
      "root.a", {{Kind::kMax, "s0 root.a limit 25"}});
}

TEST(Waits, TheResourceThatHoldsTheWorkBackIsNamed) {
  const Federation federation =
      parse_scenario(R"({"subClusters": [{"id": "s", "capacity": {"memory": 100, "gpu": 8},
    "queues": [{"name": "a", "max": {"gpu": 4}, "used": {"memory": 4, "gpu": 4}, "pending": {"memory": 8, "gpu": 8}}]}]})");
  for (const Fairness fairness : {Fairness::kEach, Fairness::kDominant})
    EXPECT_THAT(causes(federation, "root.a", fairness),
                ElementsAre(Cause{Kind::kMax, "s gpu root.a limit 4"}));
  EXPECT_THAT(causes(federation, "root.a", Fairness::kMemory),
              ElementsAre(Cause{Kind::kNotSettled, "s memory-mb root free 96"}));
}

TEST(Waits, OnlyMemoryHoldsWorkBackWhereOnlyMemoryIsScheduled) {
  // 20 containers fit its max of memory in the old sub-cluster, whatever their vcores. In the new one it has
  // its user limit, which counts the guarantee of 5 vcores there alone.
  const Federation federation = parse_scenario(R"({"subClusters": [
    {"id": "old", "schedulesBy": "memory", "capacity": {"memory": 100, "vcores": 10}, "queues": [
      {"name": "a", "guaranteed": "20%", "max": "20%", "used": {"memory": 20, "vcores": 40}, "pending": {"memory": 5, "vcores": 10}}]},
    {"id": "new", "capacity": {"memory": 100, "vcores": 10}, "queues": [
      {"name": "a", "guaranteed": "50%", "userLimit": 1, "used": {"memory": 5, "vcores": 5}, "pending": {"memory": 5, "vcores": 5}}]}]})");
  for (const Fairness fairness : {Fairness::kEach, Fairness::kDominant}) {
    EXPECT_THAT(causes(federation, "root.a", fairness),
                ElementsAre(Cause{Kind::kUserLimit, "new vcores root.a limit 5"},
                            Cause{Kind::kMax, "old memory-mb root.a limit 20"}));
  }
  const Derivation vcores = explain(federation, federation.queue("root.a")).derivations.at(1);
  EXPECT_EQ(std::tuple(vcores.total, vcores.follows_memory, vcores.ideal), std::tuple(5.0, 40, 45));
  ASSERT_EQ(vcores.stops.size(), 1);
  EXPECT_EQ(std::pair(vcores.stops[0].kind, vcores.stops[0].limit),
            std::pair(Stop::Kind::kUserLimit, Amount{5}));
}

TEST(Waits, AParentAddsUpTheLeavesThatWaitForOneCause) {
  const Federation federation =
      small_scenario({{100,
                       "{name: p, children: [{name: a, max: 10, used: 10, pending: 5}, {name: b, max: 20, "
                       "used: 20, pending: 7}, {name: c, used: 3}]}"}});
  const std::vector<Wait> waits = explain(federation, federation.queue("root.p")).waits;
  ASSERT_EQ(waits.size(), 1);
  const Wait& wait = waits[0];
  EXPECT_EQ(std::tuple(wait.kind, wait.used, wait.pending, wait.alone, wait.ideal, wait.leaf_count),
            std::tuple(Kind::kMax, 30, 12, 30, 30, 2));
  EXPECT_FALSE(wait.queue || wait.limit);
  EXPECT_THAT(wait.leaves, ElementsAre(FieldsAre(federation.queue("root.p.b"), 7),
                                       FieldsAre(federation.queue("root.p.a"), 5)));
}

TEST(Waits, PendingWorkAlwaysHasACauseAndNothingElseHas) {
  std::map<Kind, int> counts;
  std::vector<unsigned> seeds(45);
  std::iota(seeds.begin(), seeds.end(), 0);
  // There the limit is in a resource of which the queue's part was rounded up to all that it wants.
  seeds.push_back(410);
  for (const unsigned seed : seeds) {
    SCOPED_TRACE(seed);
    const Federation federation = testing::random_federation(seed);
    Explainer explainer(federation, {.fairness = kModes.at(seed % 3), .threads = 1});
    for (const QueueId queue : federation.queues()) {
      std::vector<bool> has_cause(federation.sub_clusters().size());
      const Explanation explanation = explainer.explain(queue);
      for (const Derivation& derivation : explanation.derivations)
        EXPECT_FALSE(derivation.stops.empty()) << federation.path(queue);
      for (const Wait& wait : explanation.waits) {
        has_cause[index(wait.sub_cluster)] = true;
        ++counts[wait.kind];
        EXPECT_GT(wait.pending, 0);
        if (wait.kind == Kind::kNotSettled && wait.free && wait.leaf_count == 1) {
          EXPECT_GE(*wait.free, wait.alone - wait.used);
        }
      }
      for (const SubClusterId sub_cluster : federation.sub_clusters()) {
        Amount pending = 0;
        for (const ResourceId resource : federation.resources())
          pending += federation.pending(queue, sub_cluster, resource);
        EXPECT_EQ(has_cause[index(sub_cluster)], pending > 0) << federation.path(queue);
      }
    }
  }
  for (const Kind kind :
       {Kind::kMax, Kind::kLocalGuarantee, Kind::kHeldByOthers, Kind::kNotSettled, Kind::kFullSubCluster})
    EXPECT_GT(counts[kind], 0) << static_cast<int>(kind);
}

TEST(Unpreemptable, IsWhatPreemptableLeavesCannotGiveBack) {
  // p is 60 above its 40: a by 50 and b by 10. In s1 preemption is on for a, which is 30 above.
  const Federation federation = small_scenario(
      {{100,
        "{name: q, guaranteed: 60, pending: 60}, {name: p, guaranteed: 40, children: ["
        "{name: a, guaranteed: 20, used: 70, preemptable: false}, {name: b, guaranteed: 20, used: 30}]}"},
       {100,
        "{name: q, guaranteed: 60, pending: 60}, {name: p, guaranteed: 40, children: [{name: a, guaranteed: "
        "40, used: 70}]}"}});
  const Solution solution = solve(federation, {.isolated = true});
  const auto figures = [&](const char* path) {
    const QueueId queue = federation.queue(path);
    return std::pair(solution.preempt(queue, ResourceId{0}), unpreemptable(solution, queue, ResourceId{0}));
  };
  EXPECT_THAT(figures("root.p.a"), FieldsAre(80, 50));
  EXPECT_THAT(figures("root.p.b"), FieldsAre(10, 0));
  EXPECT_THAT(figures("root.p"), FieldsAre(90, 50));
  EXPECT_THAT(explain(federation, federation.queue("root.q")).preemptions, IsEmpty());
}

TEST(Shortfalls, AHoldersGuaranteeCountsForItsLeavesAndAParentHasTheirSum) {
  // p lacks 40 of its 50, and its leaves have no guarantee. Its ideal is 70, so they could take more.
  const Federation federation = small_scenario(
      {{100,
        "{name: p, guaranteed: 50, children: [{name: a, used: 10, pending: 60}, {name: b, pending: 60}]},"
        "{name: c, guaranteed: 30, used: 90}, {name: free, pending: 5}"}},
      "{name: p, weight: 1}, {name: c, weight: 0}, {name: free, weight: 0}");
  const auto amounts = shortfalls(solve(federation));
  const auto of = [&](const char* path) { return amounts[index(federation.queue(path))][0]; };
  EXPECT_EQ(of("root.p.a"), 35 - 10);
  EXPECT_EQ(of("root.p.b"), 40 - 25);
  EXPECT_EQ(of("root.p"), 40);
  EXPECT_EQ(of("root.c"), 0);
  EXPECT_EQ(of("root.free"), std::nullopt);
  EXPECT_EQ(of("root"), 40);
}

}  // namespace
}  // namespace fedq
