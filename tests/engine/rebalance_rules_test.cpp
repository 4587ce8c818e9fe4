// What rebalancing promises across resources: no move without a gain, no loss, usable and tied guarantees.
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fedq/engine/capacity.h"
#include "fedq/engine/rebalance.h"
#include "fedq/io/scenario.h"
#include "fedq/model/delta.h"
#include "fedq/model/federation_builder.h"

#include "support/small_scenario.h"

namespace fedq {
namespace {

using ::testing::ElementsAre;
using testing::small_scenario;

Rebalancing run(const Federation& federation, RebalanceOptions options = {}) {
  options.solve.threads = 1;
  return rebalance(federation, options);
}

/// By sub-cluster.
std::vector<Amount> applied(const Rebalancing& result, std::string_view path,
                            std::string_view resource = "memory") {
  const Federation& federation = result.federation;
  const auto row =
      federation.quotas(federation.resource(resource)).applied.row(index(federation.queue(path)));
  return {row.begin(), row.end()};
}

TEST(RebalanceRules, VcoresThatOnlyFollowMemoryNeitherHonourNorRepayAGuarantee) {
  const Rebalancing result = run(parse_scenario(R"({"version": 1, "subClusters": [
      {"id": "old", "schedulesBy": "memory", "capacity": {"memory": 1000, "vcores": 100}, "queues": [
        {"name": "a", "guaranteed": "50%", "pending": {"memory": 100, "vcores": 300}},
        {"name": "b", "guaranteed": "50%"}]},
      {"id": "east", "capacity": {"memory": 1000, "vcores": 100}, "queues": [
        {"name": "a", "guaranteed": "50%", "pending": {"memory": 100, "vcores": 100}},
        {"name": "b", "guaranteed": "50%", "pending": {"memory": 100, "vcores": 100}}]},
      {"id": "west", "capacity": {"memory": 1000, "vcores": 100}, "queues": [
        {"name": "a", "guaranteed": "50%"},
        {"name": "b", "guaranteed": "50%", "pending": {"memory": 100, "vcores": 100}}]}]})"));
  // Each keeps a floor of a tenth of its even spread.
  EXPECT_THAT(applied(result, "root.a", "vcores"), ElementsAre(50, 95, 5));
  EXPECT_THAT(applied(result, "root.b", "vcores"), ElementsAre(50, 5, 95));
}

TEST(RebalanceRules, TheEnforcedGuaranteeIsPlacedWhateverIsInForceWhereNoneIsEnforced) {
  const Rebalancing result = run(parse_scenario(R"({"version": 1, "subClusters": [
      {"id": "old", "schedulesBy": "memory", "capacity": {"memory": 1000, "vcores": 100}, "queues": [
        {"name": "a", "guaranteed": "50%", "applied": {"vcores": 90}},
        {"name": "b", "guaranteed": "50%", "applied": {"vcores": 10}}]},
      {"id": "new", "capacity": {"memory": 1000, "vcores": 100}, "queues": [
        {"name": "a", "guaranteed": "50%", "pending": {"memory": 100, "vcores": 100}},
        {"name": "b", "guaranteed": "50%", "pending": {"memory": 100, "vcores": 100}}]}],
      "global": {"queues": [{"name": "a", "guaranteed": "70%"}]}})"));
  EXPECT_THAT(applied(result, "root.a", "vcores"), ElementsAre(90, 70));
  EXPECT_THAT(applied(result, "root.b", "vcores"), ElementsAre(10, 30));
  EXPECT_TRUE(result.misfits.empty());
}

TEST(RebalanceRules, AShortLeafIsCoveredBeforeOneThatHasMoreThanItsGuarantee) {
  // a's ideal is 40 in s0, where b's is 60. Only 70 can lie there, since c keeps its 30.
  const Federation federation =
      small_scenario({{100,
                       "{name: a, guaranteed: 20, pending: 40}, {name: b, guaranteed: 50, pending: 100}, "
                       "{name: c, guaranteed: 30, frozen: true}"},
                      {100, "{name: a, guaranteed: 100}, {name: b}"}});
  EXPECT_THAT(applied(run(federation), "root.a"), ElementsAre(40, 80));
}

TEST(RebalanceRules, ATiedSubClusterExpectsNoRepaymentWhereNoneIsEnforced) {
  const Rebalancing result = run(parse_scenario(R"({"version": 1, "fairness": "dominant", "subClusters": [
      {"id": "old", "schedulesBy": "memory", "capacity": {"memory": 1000, "vcores": 100}, "queues": [
        {"name": "a", "pending": {"memory": 500, "vcores": 10}}, {"name": "b", "guaranteed": "50%"},
        {"name": "c", "guaranteed": "50%", "pending": {"memory": 2000, "vcores": 50}}]},
      {"id": "new", "tied": true, "capacity": {"memory": 1000, "vcores": 100}, "queues": [
        {"name": "a", "guaranteed": "50%"},
        {"name": "b", "guaranteed": "30%", "pending": {"memory": 100, "vcores": 50}},
        {"name": "c", "guaranteed": "20%", "pending": {"memory": 100, "vcores": 200}}]}]})"));
  EXPECT_THAT(applied(result, "root.a", "vcores"), ElementsAre(0, 50));
  EXPECT_TRUE(result.misfits.empty());
}

TEST(RebalanceRules, NothingMovesWhereBorrowingHonoursTheGuarantee) {
  const Federation federation =
      small_scenario({{100, "{name: a, guaranteed: 50%, pending: 100}, {name: b, guaranteed: 50%}"},
                      {100, "{name: a, guaranteed: 50%}, {name: b, guaranteed: 50%, used: 100}"}});
  EXPECT_TRUE(run(federation).moves.empty());
}

TEST(RebalanceRules, AGainBelowTheLeastIsLeft) {
  // a is 4 short of its 1,004, and b has its 2,000: 0.13% of all.
  const Federation federation = small_scenario(
      {{2000, "{name: a, guaranteed: 50%, pending: 1004}, {name: b, guaranteed: 50%, pending: 2000}"},
       {2000, "{name: a, guaranteed: 50%}, {name: b, guaranteed: 50%, pending: 2000}"}});
  EXPECT_TRUE(run(federation).moves.empty());
  EXPECT_THAT(applied(run(federation, {.min_gain = 0.001}), "root.a"), ElementsAre(1004, 996));
}

TEST(RebalanceRules, OnlyWhatALeafLacksMoves) {
  // c works in s2 alone as well, but nobody contends with it there.
  const Federation federation = small_scenario(
      {{100,
        "{name: a, guaranteed: 40, pending: 60}, {name: b, guaranteed: 40, pending: 100}, {name: c, "
        "guaranteed: 20, frozen: true}"},
       {100, "{name: a, guaranteed: 40}, {name: b, guaranteed: 40, pending: 100}, {name: c, guaranteed: 20}"},
       {100, "{name: c, guaranteed: 20, pending: 60}"}});
  const Rebalancing result = run(federation);
  EXPECT_THAT(applied(result, "root.a"), ElementsAre(60, 20, Quota().word()));
  EXPECT_THAT(applied(result, "root.c"), ElementsAre(20, 20, 20));
}

TEST(RebalanceRules, AGuaranteeTakesItsUserLimitAlong) {
  const auto limited_to = [](const std::string& factor) {
    return run(small_scenario({{100, "{name: a, guaranteed: 40, pending: 100, userLimit: " + factor + "}"},
                               {100, "{name: a, guaranteed: 40}"}}));
  };
  // Nobody contends, yet a gets 40 of its 80. All but the floor of 4 moves.
  EXPECT_THAT(applied(limited_to("1"), "root.a"), ElementsAre(76, 4));
  // The ideal is half of 80, and alone it gets half of 40, then half of 76.
  const Rebalancing::Summary halved = limited_to("0.5").summaries.at(0);
  EXPECT_EQ(halved.before.delivered, 20);
  EXPECT_EQ(halved.after.delivered, 38);
  EXPECT_TRUE(limited_to("2").moves.empty());
}

TEST(RebalanceRules, ARaisedUserLimitFallsAsItsGuaranteeComesBack) {
  const auto step_of = [](double step, const std::string& raised) {
    return run(small_scenario(
                   {{100, "{name: a, guaranteed: 40, applied: 10, userLimit: 1, pending: 40" + raised + "}"},
                    {100, "{name: a, guaranteed: 40, applied: 70}"}}),
               {.max_step = step});
  };
  const auto limit = [](const Rebalancing& result) {
    return result.federation.settings(QueueId{1}, SubClusterId{0}).applied_user_limit;
  };
  const std::string raised = ", appliedUserLimit: 4";
  EXPECT_EQ(limit(step_of(0, raised)), 4);
  EXPECT_EQ(limit(step_of(1, raised)), std::nullopt);
  const Rebalancing from_nothing =
      run(small_scenario({{100, "{name: a, guaranteed: 40, applied: 0, userLimit: 1" + raised + "}"},
                          {100, "{name: a, guaranteed: 40, applied: 80}"}}));
  EXPECT_EQ(limit(from_nothing), std::nullopt);
  // 4 × 10 is 2 × 20. The move is that of a fleet without the raise, where a gets 10 and then 20.
  const Rebalancing halfway = step_of(0.1, raised);
  EXPECT_EQ(limit(halfway), 2);
  EXPECT_THAT(applied(halfway, "root.a"), ElementsAre(20, 60));
  EXPECT_THAT(applied(step_of(0.1, ""), "root.a"), ElementsAre(20, 60));
  EXPECT_EQ(halfway.summaries.at(0).before.delivered, 40);
  EXPECT_EQ(halfway.summaries.at(0).after.delivered, 40);
}

TEST(RebalanceRules, ARaisedUserLimitFollowsTheResourceThatIsNearestToItsBaseline) {
  const auto limit_after = [](std::string_view other, int capacity, int baseline, int applied, double step) {
    const auto sub_cluster = [&](std::string_view id, int memory, int amount, std::string_view limits) {
      return fmt::format(
          R"({{"id": "{0}", "capacity": {{"memory": 1000, "{1}": {2}}}, "queues": [{{"name": "a",
        "guaranteed": {{"memory": 400, "{1}": {3}}}, "applied": {{"memory": {4}, "{1}": {5}}}{6}}}]}})",
          id, other, capacity, baseline, memory, amount, limits);
    };
    const Federation fleet = parse_scenario(
        fmt::format(R"({{"subClusters": [{}, {}]}})",
                    sub_cluster("low", 200, applied, R"(, "userLimit": 1, "appliedUserLimit": 2)"),
                    sub_cluster("high", 600, 2 * baseline - applied, "")));
    return run(fleet, {.max_step = step})
        .federation.settings(QueueId{1}, SubClusterId{0})
        .applied_user_limit.value_or(0);
  };
  // Memory goes from 200 to 250 of 400. The vcores double, from 5 to 10 of 40, and the GPU comes back.
  EXPECT_DOUBLE_EQ(limit_after("vcores", 100, 40, 5, 0.05), 1.6);
  EXPECT_DOUBLE_EQ(limit_after("gpu", 4, 1, 0, 0.05), 1.6);
}

TEST(RebalanceRules, AGuaranteeStaysWhereAUserLimitNeedsIt) {
  const testing::SubClusterEntry content{100, "{name: a, guaranteed: 30, userLimit: 1, pending: 30}"};
  const testing::SubClusterEntry lacking{100, "{name: a, guaranteed: 30, userLimit: 1, pending: 50}"};
  const testing::SubClusterEntry idle{100, "{name: a, guaranteed: 30}"};
  EXPECT_THAT(applied(run(small_scenario({content, lacking, idle})), "root.a"), ElementsAre(30, 50, 10));
  EXPECT_THAT(applied(run(small_scenario({idle, lacking, content})), "root.a"), ElementsAre(10, 50, 30));
}

TEST(RebalanceRules, NothingMovesWhereAPriorityHonoursTheGuarantee) {
  const auto with_priority = [](const std::string& priority) {
    return run(small_scenario({{100, "{name: a, guaranteed: 30, pending: 100, priority: " + priority +
                                         "}, {name: b, guaranteed: 40, pending: 100}"},
                               {100, "{name: a, guaranteed: 30}, {name: b, guaranteed: 40, pending: 100}"}}));
  };
  // With it, a borrows all the spare 30 of the first sub-cluster, and so has its 60.
  EXPECT_TRUE(with_priority("1").moves.empty());
  EXPECT_FALSE(with_priority("0").moves.empty());
}

TEST(RebalanceRules, GuaranteesGoHomeStepByStep) {
  const Federation federation = small_scenario(
      {{100, "{name: a, guaranteed: 50%, applied: 90}, {name: b, guaranteed: 50%, applied: 10}"},
       {100, "{name: a, guaranteed: 50%, applied: 10}, {name: b, guaranteed: 50%, applied: 90}"}});
  EXPECT_THAT(applied(run(federation), "root.a"), ElementsAre(50, 50));
  EXPECT_THAT(applied(run(federation, {.max_step = 0.15}), "root.a"), ElementsAre(75, 25));
}

TEST(RebalanceRules, TheFloorIsNoMoreThanTheBaseline) {
  const Federation federation = small_scenario(
      {{100, "{name: a, guaranteed: 100%}, {name: b}"}, {100, "{name: a}, {name: b, guaranteed: 100%}"}});
  EXPECT_TRUE(run(federation, {.floor = 0.5}).moves.empty());
}

TEST(RebalanceRules, ALeafGainsNothingWhereItIsClosed) {
  const auto idle_b = [](const std::string& closed) {
    return small_scenario(
        {{100,
          "{name: a, guaranteed: 40, pending: 80}, {name: b, guaranteed: 40}, {name: c, guaranteed: 20, "
          "frozen: true, pending: 100}"},
         {100, "{name: a, guaranteed: 40}, {name: b, guaranteed: 40, closed: " + closed + "}"}});
  };
  EXPECT_THAT(applied(run(idle_b("false")), "root.b"), ElementsAre(4, 76));
  EXPECT_THAT(applied(run(idle_b("true")), "root.b"), ElementsAre(40, 40));
}

/// `etl` and `web` fight for the first sub-cluster, in which `train` is idle.
Federation fight_beside_gpus(int gpus_in_second, bool tied, std::string_view global = "") {
  return parse_scenario(fmt::format(R"({{"subClusters": [
    {{"id": "first", "tied": {0}, "capacity": {{"memory": 1000, "vcores": 100, "gpu": 40}}, "queues": [
      {{"name": "train", "guaranteed": "50%"}},
      {{"name": "etl", "guaranteed": "25%", "pending": {{"memory": 1000, "vcores": 100}}}},
      {{"name": "web", "guaranteed": "25%", "pending": {{"memory": 1000, "vcores": 100}}}}]}},
    {{"id": "second", "tied": {0}, "capacity": {{"memory": 1000, "vcores": 100, "gpu": {1}}}, "queues": [
      {{"name": "train", "guaranteed": "25%"}}, {{"name": "etl", "guaranteed": "50%"}},
      {{"name": "web", "guaranteed": "25%", "pending": {{"memory": 1000, "vcores": 100}}}}]}}],
    "global": {{"queues": [{2}]}}}})",
                                    tied, gpus_in_second, global));
}

TEST(RebalanceRules, MemoryStaysBesideTheGpusThatALeafNeeds) {
  const std::string_view needs = R"({"name": "train", "needs": ["gpu"]})";
  const Rebalancing stuck = run(fight_beside_gpus(0, false, needs));
  EXPECT_THAT(applied(stuck, "root.train"), ElementsAre(500, 250));
  EXPECT_THAT(applied(stuck, "root.etl"), ElementsAre(475, 275));

  // Only train can give what etl lacks. With GPUs in both sub-clusters, those make way.
  const Delta freeze_web{.sub_clusters = {{.id = "first", .cells = {{.queue = "root.web", .frozen = true}}}}};
  EXPECT_TRUE(run(apply_delta(fight_beside_gpus(0, false, needs), freeze_web)).moves.empty());
  const Rebalancing moved = run(apply_delta(fight_beside_gpus(40, false, needs), freeze_web));
  // It keeps its floor, a tenth of 375.
  EXPECT_THAT(applied(moved, "root.train"), ElementsAre(37, 713));
  EXPECT_THAT(applied(moved, "root.train", "gpu"), ElementsAre(1, 29));
}

TEST(RebalanceRules, ATiedMoveThatCannotBeMadeUpIsNotMade) {
  EXPECT_TRUE(run(fight_beside_gpus(0, true)).moves.empty());
  EXPECT_NEAR(applied(run(fight_beside_gpus(40, true)), "root.etl")[0], 713, 13);
}

TEST(RebalanceRules, OnlyACustomResourceThatStatedNeedsLeaveOutIsExempt) {
  const Rebalancing result =
      run(fight_beside_gpus(0, true, R"({"name": "etl", "needs": []}, {"name": "web", "needs": []})"));
  EXPECT_THAT(applied(result, "root.train", "gpu"), ElementsAre(20, 0));
  EXPECT_NEAR(applied(result, "root.etl")[0], 475, 5);
  EXPECT_EQ(applied(result, "root.etl")[0] + applied(result, "root.etl")[1], 750);
}

TEST(RebalanceRules, GuaranteesLeaveADrainingSubClusterTiedOrNot) {
  const std::string queues = "{name: a, guaranteed: 20%}, {name: b, guaranteed: 10%}";
  for (const bool tied : {false, true}) {
    const Federation federation = apply_delta(
        small_scenario({{100, queues}, {100, queues}}),
        {.sub_clusters = {{.id = "s0", .draining = true, .tied = tied}, {.id = "s1", .tied = tied}}});
    EXPECT_THAT(applied(run(federation), "root.a"), ElementsAre(0, 40)) << tied;
    EXPECT_THAT(applied(run(federation, {.max_step = 0.05}), "root.b"), ElementsAre(5, 15)) << tied;
  }
}

/// Both sub-clusters have 16 GPUs. `a` works only in the first, and `b` in both.
Federation swap_with_gpus(bool first_is_tied, std::string_view asked) {
  return parse_scenario(fmt::format(R"({{"subClusters": [
    {{"id": "first", "tied": {0}, "capacity": {{"memory": 1000, "gpu": 16}}, "queues": [
      {{"name": "a", "guaranteed": "50%", "pending": {1}}}, {{"name": "b", "guaranteed": "50%", "pending": {1}}}]}},
    {{"id": "second", "capacity": {{"memory": 1000, "gpu": 16}}, "queues": [
      {{"name": "a", "guaranteed": "50%"}}, {{"name": "b", "guaranteed": "50%", "pending": {1}}}]}}]}})",
                                    first_is_tied, asked));
}

TEST(RebalanceRules, SmallStepsMoveAResourceOfFewUnitsTiedOrNot) {
  for (const bool tied : {false, true}) {
    for (const std::string_view asked : {R"({"memory": 1000})", R"({"memory": 1000, "gpu": 16})"}) {
      Rebalancing result = run(swap_with_gpus(tied, asked), {.max_step = 0.05});
      for (int step = 1; step < 12; ++step) result = run(result.federation, {.max_step = 0.05});
      EXPECT_GE(applied(result, "root.a")[0], 937) << tied << asked;
    }
  }
}

TEST(RebalanceRules, AnIdleQueueKeepsMemoryBesideGpusThatEverySubClusterHas) {
  const auto sub_cluster = [](std::string_view id, int etl_wants) {
    return fmt::format(R"({{"id": "{}", "capacity": {{"memory": 1000, "gpu": 16}}, "queues": [
      {{"name": "ml", "guaranteed": {{"memory": 400, "gpu": 16}}}},
      {{"name": "etl", "guaranteed": {{"memory": 500}}, "pending": {{"memory": {}}}}},
      {{"name": "web", "guaranteed": {{"memory": 100}}, "pending": {{"memory": 1000}}}}]}})",
                       id, etl_wants);
  };
  const Rebalancing result = run(parse_scenario(
      fmt::format(R"({{"subClusters": [{}, {}]}})", sub_cluster("a", 1000), sub_cluster("b", 0))));
  EXPECT_GT(applied(result, "root.etl")[0], 500);
  EXPECT_THAT(applied(result, "root.ml"), ElementsAre(400, 400));
}

/// Two levels of percentages that add up to 100, on sub-clusters of a few shapes. Some leaves state needs.
class RandomFleet {
 public:
  explicit RandomFleet(unsigned seed) : dice_(seed) {
    const int tying = between(0, 2);
    for (int sub_cluster = between(2, 5); sub_cluster > 0; --sub_cluster) {
      const Amount nodes = between(2, 9);
      capacity_ = {nodes * 65'536, nodes * (between(0, 3) == 0 ? 24 : 16), nodes * 4 * between(0, 1),
                   nodes * 10 * between(0, 2)};
      const SubClusterEditor editor = builder_.add_sub_cluster(fmt::format("s{}", sub_cluster));
      for (std::size_t resource = 0; resource < keys_.size(); ++resource)
        editor.capacity(keys_[resource], capacity_[resource]);
      editor.tied(tying == 2 || (tying == 1 && between(0, 1) == 0)).frozen(between(0, 9) == 0);
      add_children(editor.root(), 2);
    }
    builder_.fairness(std::array{Fairness::kEach, Fairness::kMemory, Fairness::kDominant}[between(0, 2)]);
    builder_.global_queue("q0").queue("q0").needs(std::span(keys_).subspan(2, between(1, 2)));
    builder_.global_queue("q1").queue("q1").needs(std::span(keys_).subspan(between(0, 3), 1));
  }

  Federation build() const { return builder_.build(); }

 private:
  int between(int low, int high) { return low + static_cast<int>(dice_() % (high - low + 1)); }

  void add_children(CellEditor parent, int levels) {
    const int first = between(10, 45);
    const int second = between(10, 45);
    const std::array percentages{first, second, 100 - first - second};
    for (int child = 0; child < 3; ++child) {
      const CellEditor cell =
          parent.add_queue(fmt::format("q{}", child)).guaranteed(Percentage{percentages[child]});
      if (levels > 1) add_children(cell, levels - 1);
      if (levels > 1 || between(0, 2) > 0) continue;
      const int percent = between(5, 120);
      for (int resource = between(2, 4) - 1; resource >= 0; --resource)
        cell.pending(keys_[resource], capacity_[resource] * percent / 100);
    }
  }

  std::mt19937 dice_;
  FederationBuilder builder_;
  std::array<ResourceKey, 4> keys_{builder_.resource("memory"), builder_.resource("vcores"),
                                   builder_.resource("gpu"), builder_.resource("disk")};
  std::array<Amount, 4> capacity_{};
};

class RuleCheck {
 public:
  explicit RuleCheck(const Federation& given) : given_(given), promised_(solve(given, {.threads = 1})) {
    for (const ResourceId resource : given.resources())
      baseline_.push_back(local_capacity(given, resource).guaranteed);
  }

  void expect_all(const Federation& result) const {
    for (const QueueId queue : given_.queues()) {
      if (queue == kRoot) continue;
      SCOPED_TRACE(given_.path(queue));
      for (const ResourceId resource : given_.resources()) {
        SCOPED_TRACE(given_.name(resource));
        expect_sum(result, queue, resource);
        for (const SubClusterId sub_cluster : given_.sub_clusters()) {
          SCOPED_TRACE(given_.name(sub_cluster));
          given_.details(sub_cluster).tied ? expect_tied(result, queue, sub_cluster, resource)
                                           : expect_usable(result, queue, sub_cluster, resource);
        }
      }
    }
  }

  void expect_home(const Federation& result) const {
    for (const ResourceId resource : given_.resources()) {
      const CellMatrix<double> away =
          result.quotas(resource).applied.cast<double>() - baseline_[index(resource)];
      EXPECT_LT(away.bottomRows(away.rows() - 1).abs().maxCoeff(), 2) << given_.name(resource);
    }
  }

 private:
  static double amount(const Federation& result, QueueId queue, SubClusterId sub_cluster,
                       ResourceId resource) {
    return static_cast<double>(result.quotas(resource).applied(index(queue), index(sub_cluster)));
  }
  double baseline(QueueId queue, SubClusterId sub_cluster, ResourceId resource) const {
    return baseline_[index(resource)](index(queue), index(sub_cluster));
  }

  void expect_sum(const Federation& result, QueueId queue, ResourceId resource) const {
    int rounding = 0;
    bool is_any_tied = false;
    for (const SubClusterId sub_cluster : given_.sub_clusters()) {
      is_any_tied |= given_.details(sub_cluster).tied;
      rounding += given_.details(sub_cluster).tied || given_.details(sub_cluster).frozen ? 1 : 0;
    }
    const auto& needs = given_.needs(queue);
    if (is_any_tied && index(resource) >= 2 && needs && std::ranges::count(*needs, resource) == 0) return;
    EXPECT_LE(std::abs(result.quotas(resource).applied.row(index(queue)).sum() -
                       promised_.guaranteed(queue, resource)),
              rounding);
  }

  void expect_tied(const Federation& result, QueueId queue, SubClusterId sub_cluster,
                   ResourceId resource) const {
    const double fraction = amount(result, queue, sub_cluster, ResourceId{0}) /
                            static_cast<double>(given_.capacity(sub_cluster, ResourceId{0}));
    EXPECT_NEAR(amount(result, queue, sub_cluster, resource),
                fraction * static_cast<double>(given_.capacity(sub_cluster, resource)), 1.01);
  }

  void expect_usable(const Federation& result, QueueId queue, SubClusterId sub_cluster,
                     ResourceId resource) const {
    if (!given_.tree().is_leaf(queue) || !given_.needs(queue)) return;
    for (const ResourceId need : *given_.needs(queue)) {
      if (baseline(queue, sub_cluster, need) == 0) continue;
      const double kept =
          std::min(1.0, (amount(result, queue, sub_cluster, need) - 1) / baseline(queue, sub_cluster, need));
      EXPECT_GE(amount(result, queue, sub_cluster, resource) + 1,
                kept * baseline(queue, sub_cluster, resource))
          << "beside " << given_.name(need);
    }
  }

  Federation given_;
  Solution promised_;
  std::vector<CellMatrix<double>> baseline_;
};

TEST(RebalanceRules, NoGainIsWorthAGuaranteeThatCannotBeUsed) {
  // In these fleets the best of an objective takes a fall of a needed resource that whole units do not allow.
  for (const unsigned seed : {319U, 523U, 673U}) {
    SCOPED_TRACE(seed);
    const Federation given = RandomFleet(seed).build();
    for (const auto objective :
         {RebalanceOptions::Objective::kCoverage, RebalanceOptions::Objective::kAffinity})
      RuleCheck(given).expect_all(run(given, {.objective = objective}).federation);
  }
}

TEST(RebalanceRules, TiedCellsGoPartOfTheWayIfAllOfItWouldLeaveAGuaranteeUnusable) {
  const Federation given = parse_scenario(R"({"fairness": "dominant", "subClusters": [
    {"id": "s0", "tied": true, "capacity": {"memory": 65536, "vcores": 16, "gpu": 2}, "queues": [
      {"name": "a", "guaranteed": "7%"}, {"name": "b", "guaranteed": "35%"}, {"name": "c", "guaranteed": "21%"},
      {"name": "d", "guaranteed": "35%", "pending": {"memory": 87494, "vcores": 21}}]},
    {"id": "s1", "capacity": {"memory": 65536, "vcores": 100, "gpu": 4}, "queues": [
      {"name": "a", "guaranteed": "10%", "pending": {"memory": 41699, "vcores": 63, "gpu": 2}},
      {"name": "b", "guaranteed": "50%", "pending": {"memory": 2961, "vcores": 4}},
      {"name": "c", "guaranteed": "30%", "pending": {"memory": 49121, "vcores": 74}},
      {"name": "d", "guaranteed": "10%", "pending": {"memory": 44471, "vcores": 67}}]},
    {"id": "s2", "capacity": {"memory": 131072, "vcores": 100, "gpu": 16}, "queues": [
      {"name": "a", "guaranteed": "29%"},
      {"name": "b", "guaranteed": "29%", "pending": {"memory": 161441, "vcores": 123, "gpu": 19}},
      {"name": "c", "guaranteed": "11%", "pending": {"memory": 194492, "vcores": 148}},
      {"name": "d", "guaranteed": "29%", "pending": {"memory": 98079, "vcores": 74}}]}],
    "global": {"queues": [{"name": "a", "needs": []}, {"name": "b", "needs": ["gpu", "memory"]},
                          {"name": "c", "needs": []}, {"name": "d", "needs": ["vcores", "memory"]}]}})");
  const Rebalancing result = run(given);
  RuleCheck(given).expect_all(result.federation);
  for (const Rebalancing::Summary& summary : result.summaries)
    EXPECT_GT(summary.after.delivered, summary.before.delivered);
}

TEST(RebalanceRules, AStepIsNotUndoneByTheNext) {
  Federation fleet = parse_scenario(R"({"fairness": "dominant", "subClusters": [
    {"id": "s0", "tied": true, "capacity": {"memory": 65536, "vcores": 40}, "queues": [
      {"name": "a", "guaranteed": "50%", "pending": {"memory": 37317, "vcores": 22}},
      {"name": "b", "guaranteed": "50%", "pending": {"memory": 47958, "vcores": 29}}]},
    {"id": "s1", "capacity": {"memory": 131072, "vcores": 40, "gpu": 16}, "queues": [
      {"name": "a", "guaranteed": "20%", "pending": {"memory": 157645, "vcores": 48, "gpu": 19}},
      {"name": "b", "guaranteed": "80%", "pending": {"memory": 20098, "vcores": 6, "gpu": 2}}]},
    {"id": "s2", "capacity": {"memory": 131072, "vcores": 16}, "queues": [
      {"name": "a", "guaranteed": "16%", "pending": {"memory": 173257, "vcores": 21}},
      {"name": "b", "guaranteed": "83%"}]},
    {"id": "s3", "capacity": {"memory": 409600, "vcores": 16, "gpu": 16}, "queues": [
      {"name": "a", "guaranteed": "33%"},
      {"name": "b", "guaranteed": "66%", "pending": {"memory": 212398, "vcores": 8, "gpu": 8}}]}]})");
  EXPECT_FALSE(run(fleet, {.max_step = 0.1}).moves.empty());
  for (int step = 0; step < 10; ++step) fleet = run(fleet, {.max_step = 0.1}).federation;
  EXPECT_TRUE(run(fleet, {.max_step = 0.1}).moves.empty());
}

TEST(RebalanceRules, TheWayHomeMayBeginWithAStepAside) {
  const Federation away = parse_scenario(R"({"subClusters": [
    {"id": "s0", "tied": true, "capacity": {"memory": 131072, "vcores": 40, "gpu": 16}, "queues": [
      {"name": "a", "guaranteed": "37%", "applied": {"memory": 45915, "vcores": 14, "gpu": 5}},
      {"name": "b", "guaranteed": "62%", "applied": {"memory": 85157, "vcores": 26, "gpu": 11}}]},
    {"id": "s1", "capacity": {"memory": 65536, "vcores": 16, "gpu": 2}, "queues": [
      {"name": "a", "guaranteed": "44%", "applied": {"memory": 3758, "vcores": 2, "gpu": 1}},
      {"name": "b", "guaranteed": "55%", "applied": {"memory": 55715, "vcores": 13, "gpu": 0}}]},
    {"id": "s2", "tied": true, "capacity": {"memory": 409600, "vcores": 100, "gpu": 16}, "queues": [
      {"name": "a", "guaranteed": "66%", "applied": {"memory": 297995, "vcores": 72, "gpu": 11}},
      {"name": "b", "guaranteed": "33%", "applied": {"memory": 111605, "vcores": 28, "gpu": 5}}]}]})");
  Federation fleet = away;
  for (int step = 0; step < 10; ++step) fleet = run(fleet, {.max_step = 0.05}).federation;
  RuleCheck(away).expect_home(fleet);
}

TEST(RebalanceRules, RoundingAloneMovesNothingFurtherFromHome) {
  const Federation settled = parse_scenario(R"({"fairness": "dominant", "subClusters": [
    {"id": "s0", "tied": true, "capacity": {"memory": 2621440, "vcores": 2000, "gpu": 0}, "queues": [
      {"name": "a", "guaranteed": "9%", "applied": {"memory": 759499, "vcores": 580, "gpu": 0},
       "pending": {"memory": 130751, "vcores": 99}},
      {"name": "b", "guaranteed": "27%", "applied": {"memory": 560757, "vcores": 427, "gpu": 0},
       "pending": {"memory": 64495, "vcores": 49}},
      {"name": "c", "guaranteed": "36%", "applied": {"memory": 736919, "vcores": 563, "gpu": 0}},
      {"name": "d", "guaranteed": "27%", "applied": {"memory": 564265, "vcores": 430, "gpu": 0}}]},
    {"id": "s1", "capacity": {"memory": 131072, "vcores": 40, "gpu": 16}, "queues": [
      {"name": "a", "guaranteed": "33%", "applied": {"memory": 56058, "vcores": 20, "gpu": 5},
       "pending": {"memory": 27688, "vcores": 8, "gpu": 3}},
      {"name": "b", "guaranteed": "16%", "applied": {"memory": 20971, "vcores": 4, "gpu": 3},
       "pending": {"memory": 2296}},
      {"name": "c", "guaranteed": "41%", "applied": {"memory": 51260, "vcores": 16, "gpu": 7},
       "pending": {"memory": 105457, "vcores": 32}},
      {"name": "d", "guaranteed": "8%", "applied": {"memory": 2783, "vcores": 0, "gpu": 1}}]},
    {"id": "s2", "capacity": {"memory": 409600, "vcores": 100, "gpu": 0}, "queues": [
      {"name": "a", "guaranteed": "20%", "applied": {"memory": 133076, "vcores": 42, "gpu": 0},
       "pending": {"memory": 78742, "vcores": 19}},
      {"name": "b", "guaranteed": "40%", "applied": {"memory": 130981, "vcores": 30, "gpu": 0},
       "pending": {"memory": 72030, "vcores": 17}},
      {"name": "c", "guaranteed": "10%", "applied": {"memory": 40960, "vcores": 8, "gpu": 0},
       "pending": {"memory": 415406, "vcores": 101}},
      {"name": "d", "guaranteed": "30%", "applied": {"memory": 104583, "vcores": 20, "gpu": 0},
       "pending": {"memory": 559165, "vcores": 136}}]}],
    "global": {"queues": [
      {"name": "a", "guaranteed": "30%", "needs": ["memory", "gpu"]}, {"name": "b", "needs": ["vcores", "gpu"]},
      {"name": "c", "needs": ["gpu"]}, {"name": "d", "needs": []}]}})");
  EXPECT_TRUE(run(settled, {.max_step = 0.05}).moves.empty());
}

TEST(RebalanceRules, HoldOnRandomFleets) {
  int moved = 0;
  for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Federation given = RandomFleet(seed).build();
    const RuleCheck check(given);
    const Rebalancing result = run(given);
    check.expect_all(result.federation);
    // Rounding a baseline of half a GPU can cost the work that went with it, but no move may.
    if (std::ranges::any_of(result.summaries,
                            [](const auto& each) { return each.after.delivered < each.before.delivered; }))
      check.expect_home(result.federation);
    moved += result.summaries[0].after.delivered > result.summaries[0].before.delivered ? 1 : 0;
    EXPECT_TRUE(run(result.federation).moves.empty());
    check.expect_all(run(given, {.objective = RebalanceOptions::Objective::kAffinity}).federation);

    Federation stepped = run(given, {.min_gain = 1}).federation;
    for (int step = 0;; ++step) {
      const Rebalancing next = run(stepped, {.max_step = 0.2});
      check.expect_all(stepped = next.federation);
      for (const Rebalancing::Move& move : next.moves)
        EXPECT_LT(std::abs(move.after - move.before),
                  0.2 * given.capacity(move.sub_cluster, move.resource) + 1);
      ASSERT_LT(step, 10) << "the steps do not end";
      if (!next.moves.empty()) continue;
      const auto whole_way = static_cast<double>(result.summaries[0].after.delivered);
      EXPECT_GE(static_cast<double>(next.summaries[0].after.delivered), 0.995 * whole_way);
      break;
    }

    Delta idle;
    for (const SubClusterId sub_cluster : given.sub_clusters()) {
      SubClusterChange& change =
          idle.sub_clusters.emplace_back(SubClusterChange{.id = given.name(sub_cluster)});
      for (const QueueId queue : given.queues()) {
        if (given.tree().is_leaf(queue))
          change.cells.push_back({.queue = given.path(queue), .pending = AmountMap()});
      }
    }
    check.expect_home(run(apply_delta(result.federation, idle)).federation);
  }
  EXPECT_GT(moved, 20);
}

}  // namespace
}  // namespace fedq
