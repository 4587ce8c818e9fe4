// Where a leaf's applications can run: closed cells, maxima of 0, and needs that nobody stated.
#include <gmock/gmock.h>

#include "fedq/engine/weights.h"
#include "fedq/engine/what_if.h"
#include "fedq/model/delta.h"

#include "support/small_scenario.h"

namespace fedq {
namespace {

using testing::small_scenario;

/// For each sub-cluster: '+' if the queue has a weight there, and '0' if not.
std::string open_to(const Federation& federation, std::string_view path) {
  const Weights weights = router_weights(federation);
  std::string marks;
  for (const double weight : weights.of(federation.queue(path))) marks += weight > 0 ? '+' : '0';
  return marks;
}

/// The fields are those of the queue `a`, beside which `b` has `b_fields`.
struct Fleet {
  std::string in_gpu_sub_cluster;
  std::string in_cpu_sub_cluster;
  std::string global;
  std::string b_fields = R"("guaranteed": "5%")";
  std::string fairness = "each";

  Federation build() const {
    return parse_scenario(fmt::format(R"({{"fairness": "{}", "subClusters": [
      {{"id": "gpu", "capacity": {{"memory": 1000, "vcores": 100, "gpu": 20}}, "queues": [{{"name": "a", {}}}, {{"name": "b", {}}}]}},
      {{"id": "cpu", "capacity": {{"memory": 4000, "vcores": 400}}, "queues": [{{"name": "a", {}}}, {{"name": "b"}}]}}],
      "global": {{"queues": [{{"name": "a", {}}}]}}}})",
                                      fairness, in_gpu_sub_cluster, b_fields, in_cpu_sub_cluster, global));
  }
};

TEST(Admission, AClosedQueueAncestorOrRootGetsNothing) {
  const std::string open = "{name: p, autoCreate: true, children: [{name: a}]}";
  const Federation federation =
      apply_delta(small_scenario({{100, open},
                                  {100, "{name: p, autoCreate: true, children: [{name: a, closed: true}]}"},
                                  {100, "{name: p, autoCreate: true, closed: true, children: [{name: a}]}"},
                                  {100, "{name: p, autoCreate: true, closed: true, children: [{name: b}]}"},
                                  {100, open}}),
                  {.sub_clusters = {{.id = "s4", .closed = true}}});
  EXPECT_EQ(open_to(federation, "root.p.a"), "+0000");
  EXPECT_EQ(open_to(federation, "root"), "++++0");
  EXPECT_EQ(weights_of_new_children(router_weights(federation)).of(federation.queue("root.p"))[2], 0);
  const Federation reopened = apply_delta(
      federation, {.sub_clusters = {{.id = "s1", .cells = {{.queue = "root.p.a", .closed = false}}}}});
  EXPECT_EQ(open_to(reopened, "root.p.a"), "++000");
}

TEST(Admission, AMaxOfZeroCountsInWhatEveryContainerOrThisQueueNeeds) {
  const std::vector<std::tuple<std::string, Fleet, std::string>> cases{
      {"in all resources", {R"("max": "0%")"}, "0+"},
      {"in memory", {R"("max": {"memory": 0})"}, "0+"},
      {"in vcores", {R"("max": {"vcores": 0})"}, "0+"},
      {"in vcores that nobody checks",
       {.in_gpu_sub_cluster = R"("max": {"vcores": 0})", .fairness = "memory"},
       "++"},
      {"in a resource that it does not need", {R"("max": {"gpu": 0})"}, "++"},
      {"in one that it needs", {R"("max": {"gpu": 0})", "", R"("needs": ["gpu"])"}, "00"},
  };
  for (const auto& [rule, fleet, expected] : cases)
    EXPECT_EQ(open_to(fleet.build(), "root.a"), expected) << rule;
  const Federation capped = small_scenario({{100, "{name: p, children: [{name: a}]}"},
                                            {100, "{name: p, max: 0, children: [{name: a}]}"},
                                            {100, "{name: p, max: 0, autoCreate: true}"}});
  EXPECT_EQ(open_to(capped, "root.p.a"), "+00");
}

TEST(Needs, AreInferredFromUseMemoryAndAPlainGuarantee) {
  const auto holding = [](int gpus, int containers) {
    return fmt::format(R"("used": {{"memory": 100, "vcores": 100, "gpu": {}}}, "containers": {{"used": {}}})",
                       gpus, containers);
  };
  const std::string no_gpus = R"("guaranteed": {"memory": 800, "vcores": 80})";
  const std::string for_gpus = R"("guaranteed": {"memory": 200, "vcores": 20, "gpu": 5})";
  const std::vector<std::tuple<std::string, Fleet, std::string>> cases{
      {"a tenth of its containers", {holding(10, 100)}, "+0"},
      {"fewer are incidental", {holding(9, 100)}, "++"},
      {"those in other sub-clusters count",
       {holding(10, 100), R"("pending": {"memory": 100, "vcores": 100}, "containers": {"pending": 100})"},
       "++"},
      {"any use, if containers are not counted", {R"("used": {"memory": 900, "gpu": 1})"}, "+0"},
      {"what it has needed", {"", "", R"("hasNeeded": ["gpu"])"}, "+0"},
      {"even if that is gone just now", {"", "", R"("hasNeeded": ["fpga"])"}, "00"},
      {"a statement overrides that", {"", "", R"("hasNeeded": ["gpu"], "needs": [])"}, "++"},
      {"a quarter of the GPUs and 4% of the memory", {for_gpus, "", "", no_gpus}, "+0"},
      {"while only its master runs",
       {for_gpus + R"(, "used": {"memory": 8, "vcores": 1})", "", "", no_gpus},
       "+0"},
      {"but not once it is busy without them",
       {for_gpus, R"("pending": {"memory": 100, "vcores": 10})", "", no_gpus},
       "++"},
      {"half of the GPUs and 30% of the memory",
       {R"("guaranteed": {"memory": 300, "vcores": 30, "gpu": 10})", R"("guaranteed": "30%")"},
       "+0"},
      {"but not a few beside much memory",
       {R"("guaranteed": {"memory": 600, "vcores": 60, "gpu": 4})", R"("guaranteed": "60%")"},
       "++"},
      {"a global guarantee of them", {R"("guaranteed": "5%")", "", R"("guaranteed": {"gpu": 4})"}, "+0"},
      {"the same percentage everywhere", {R"("guaranteed": "50%")", R"("guaranteed": "50%")"}, "++"},
      {"GPUs that merely come with a percentage", {R"("guaranteed": "30%")", R"("guaranteed": "5%")"}, "++"},
      {"unless it is most of them", {R"("guaranteed": "80%")", R"("guaranteed": "5%")"}, "+0"},
  };
  for (const auto& [rule, fleet, expected] : cases)
    EXPECT_EQ(open_to(fleet.build(), "root.a"), expected) << rule;
}

TEST(Needs, IncidentalUseDoesNotDecideTheScore) {
  const Fleet busy_gpus{R"("used": {"memory": 500, "vcores": 50, "gpu": 1}, "containers": {"used": 50})", "",
                        "", R"("used": {"gpu": 19})"};
  const Federation federation = busy_gpus.build();
  // It holds all the memory that is there: 500 + 100 against 4,000 + 400.
  EXPECT_NEAR(router_weights(federation).of(federation.queue("root.a"))[0], 0.99 * 600 / 5000 + 0.005, 1e-9);
}

TEST(Needs, CountsFollowDeltasAndALostSubCluster) {
  const Federation pinned =
      Fleet{R"("used": {"memory": 100, "vcores": 50, "gpu": 2}, "containers": {"used": 10})"}.build();
  EXPECT_EQ(open_to(pinned, "root.a"), "+0");
  const Federation diluted = apply_delta(
      pinned,
      {.sub_clusters = {{.id = "gpu", .cells = {{.queue = "root.a", .containers = Containers{50, 0}}}}}});
  EXPECT_EQ(open_to(diluted, "root.a"), "++");
  EXPECT_EQ(diluted.tree().parents().data(), pinned.tree().parents().data())
      << "a count is load, and rebuilds nothing";
  const Federation left = without(diluted, diluted.sub_cluster("gpu"));
  EXPECT_EQ(left.containers(left.queue("root.a"), SubClusterId{0}), (Containers{0, 48})) << "two have a GPU";
}

TEST(Needs, AnAbsentOneHoldsInAnyOrderOfQueues) {
  const testing::SubClusterEntry fewer{100, "{name: a, children: [{name: a1}]}, {name: b}"};
  const testing::SubClusterEntry more{100, "{name: a, children: [{name: a1}, {name: a2}]}, {name: b}"};
  for (const auto& sub_clusters : {std::vector{fewer, more}, std::vector{more, fewer}}) {
    const Federation federation = small_scenario(
        sub_clusters, R"({name: a, children: [{name: a2, needs: ["gpu"]}]}, {name: b, needs: ["gpu"]})");
    EXPECT_EQ(
        open_to(federation, "root.a.a1") + open_to(federation, "root.a.a2") + open_to(federation, "root.b"),
        "++0000");
  }
}

TEST(Admission, TheChildrenOfALostQueueKeepItsAllowedList) {
  const Federation both =
      small_scenario({{100, "{name: a}"}, {100, "{name: pay, children: [{name: cards}]}"}},
                     R"({name: pay, allowed: ["s1"]})");
  const Federation gone = without(both, both.sub_cluster("s1"));
  ASSERT_EQ(gone.absent_queues().size(), 2);
  EXPECT_EQ(gone.absent_queues().back().path, "root.pay.cards");
  EXPECT_THAT(gone.absent_queues().back().allowed, ::testing::ElementsAre("s1"));
}

TEST(Admission, AnAllowedSubClusterIsAllowedAgainWhenItReturns) {
  const Federation both =
      small_scenario({{100, "{name: a}"}, {100, "{name: a}"}}, R"({name: a, allowed: ["s1"]})");
  const Federation gone = apply_delta(both, {.removed_sub_clusters = {"s1"}});
  EXPECT_THAT(gone.absent_allowed(gone.queue("root.a")), ::testing::ElementsAre("s1"));
  const Federation back = apply_delta(
      gone, {.sub_clusters = {{.id = "s1", .capacity = AmountMap{{"memory", 100}}, .cells = {{"root.a"}}}}});
  EXPECT_EQ(open_to(back, "root.a"), "0+");
}

}  // namespace
}  // namespace fedq
