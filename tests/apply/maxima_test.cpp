#include "settings/maxima.h"

#include <gmock/gmock.h>

#include "apply/sub_clusters.h"

namespace fedq::yarn {
namespace {

using Wishes = std::map<std::string, Amounts>;

ApplyPlan::SubCluster planned_maxima(const SubClusterState& state, const Wishes& wishes) {
  std::vector<std::optional<Amounts>> wanted(state.in_force.size());
  for (const auto& [path, amounts] : wishes) wanted[state.scheduler.positions.at(path)] = amounts;
  Encoding encoding = encode_in_force(state);
  encode_maxima(state, wanted, encoding);
  ApplyPlan::SubCluster part{.properties = state.properties};
  plan_changes(state, encoding, part);
  return part;
}

TEST(Maxima, AreWrittenInAFormThatTheSchedulerTakesAndGoBackToTheirText) {
  struct Row {
    std::string rule;
    Properties properties;
    Amounts wanted;
    Stated written;
  };
  const std::string max = "root.a maximum-capacity";
  const std::string below = "root.a.x maximum-capacity";
  const std::string tenth = "[memory=10000,vcores=10,gpu=4]";
  const std::string fifth = "[memory=20000,vcores=20,gpu=8]";
  const std::vector<Row> rows = {
      {"a percentage", two_queues("10", "90", {{max, "-1"}}), percent(25), {{max, "25"}}},
      {"beside a weight", two_queues("1w", "9w"), percent(25), {{max, "25"}}},
      {"never below the guarantee", two_queues("25", "75"), percent(10), {{max, "25"}}},
      {"never above the baseline", two_queues("10", "90", {{max, "50"}}), percent(75), {}},
      {"never 0, which is no max", two_queues("0", "100"), percent(0), {{max, "1.024"}}},
      {"a child that fits follows",
       two_queues("10", "90", {{"root.a.x capacity", "100"}, {below, "50"}}),
       percent(25),
       {{max, "25"}}},
      {"a child that does not keeps its amount",
       two_queues("10", "90", {{"root.a.x capacity", "100"}, {below, "12.5"}}),
       percent(25),
       {{max, "25"}, {below, "50"}}},
      {"a child's amounts stay within the parent's",
       two_queues(tenth, tenth, {{"root.a.x capacity", tenth}, {below, "[memory=50000,vcores=15,gpu=20]"}}),
       percent(20),
       {{max, fifth}, {below, "[memory=20000,vcores=15,gpu=8]"}}},
      {"a template's amounts still fit",
       two_queues(tenth, tenth,
                  {{"root.a auto-create-child-queue.enabled", "true"},
                   {"root.a leaf-queue-template.maximum-capacity", fifth}}),
       percent(15),
       {{max, fifth}}},
      {"a percentage that rounds to no GPU would allow all",
       two_queues("1", "99", {{max, "50"}, {"legacy-queue-mode.enabled", "false"}}),
       percent(2),
       {{max, "[memory=2000,vcores=2,gpu=1]"}}}};
  for (const Row& row : rows) {
    SCOPED_TRACE(row.rule);
    const ApplyPlan::SubCluster part = planned_maxima(state_with(row.properties), {{"root.a", row.wanted}});
    EXPECT_EQ(values_of(part), row.written);
    const SubClusterState after = state_with(changed(row.properties, part.changes));
    EXPECT_EQ(after.max_baseline, state_with(row.properties).max_baseline);
    EXPECT_THAT(planned_maxima(after, {{"root.a", row.wanted}}).changes, testing::IsEmpty());
    EXPECT_EQ(changed(after.properties, planned_maxima(after, {}).changes), row.properties);
  }
}

TEST(Maxima, OfAnotherPartitionStayAndRiseWithAGuaranteeThatNeedsIt) {
  const std::string key = "accessible-node-labels.fast.maximum-capacity";
  Properties properties = two_queues("10", "90",
                                     {{"root.a accessible-node-labels.fast.capacity", "10"},
                                      {"root.b accessible-node-labels.fast.capacity", "90"}});
  for (const std::string label : {"fast", ""})
    put(properties, with_promises(planned_maxima(state_with(properties, kWholeSubCluster, label),
                                                 {{"root.a", percent(25)}})
                                      .changes));
  EXPECT_EQ(parse_promise("root.a", setting(properties, "root.a", kPromiseKey)).size(), 2);

  const SubClusterState state = state_with(properties);
  std::vector<Amounts> guarantees = {kWholeSubCluster, percent(50), percent(50)};
  Encoding encoding = encode(state, guarantees);
  keep_maxima(state, encoding);
  put(properties, changes_for(state, {{"", encoding}}, properties).changes);
  EXPECT_EQ(setting(properties, "root.a", "maximum-capacity"), "50");
  EXPECT_EQ(setting(properties, "root.a", key), "25");
}

TEST(Maxima, WorkAboveALoweredOneIsPreemptableWhereTheSchedulerPreempts) {
  for (const bool preempts : {true, false}) {
    SubClusterState state = state_with(two_queues("10", "90"));
    state.scheduler.queues[1].used = {40'000, 0, 0};
    state.scheduler.queues[1].sharing.preemptable = preempts;
    const std::vector<ApplyPlan::Preemptable> work =
        planned_maxima(state, {{"root.a", percent(25)}}).preemptable;
    EXPECT_EQ(work.empty() ? 0 : work.front().amount, preempts ? 40'000 - 25'000 : 0);
  }
}

}  // namespace
}  // namespace fedq::yarn
