#include <gmock/gmock.h>

#include "apply/sub_clusters.h"

namespace fedq::yarn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Optional;

const Stated kNotLegacy = {{"legacy-queue-mode.enabled", "false"}};

Stated capacities(const SubClusterState& state, const std::map<std::string, Amounts>& guarantees) {
  return values_of(planned(state, guarantees), "capacity");
}

Stated both(const std::string& first, const std::string& second) {
  return {{"root.a capacity", first}, {"root.b capacity", second}};
}

TEST(Partition, RoundsAsTheSchedulerDoes) {
  // As a float, 35% is a little less, so it is 13 of 40 GPUs.
  EXPECT_EQ(state_with(two_queues("35", "65")).in_force[1], (Amounts{34'999, 34, 13}));
  // Outside legacy mode 40% of 9 GPUs is 3, and 90% of those is 2. Multiplied through, it is 3.24.
  const Stated nested = {{"root.a.x capacity", "90"}, {"root.a.y capacity", "10"}};
  Stated stepwise = nested;
  stepwise.insert(kNotLegacy.begin(), kNotLegacy.end());
  EXPECT_EQ(state_with(two_queues("40", "60", nested), {100'000, 100, 9}).in_force[2][2], 3);
  EXPECT_EQ(state_with(two_queues("40", "60", stepwise), {100'000, 100, 9}).in_force[2][2], 2);
}

TEST(Partition, TheReplyTellsTheQueueModeIfTheSettingsDoNot) {
  const Properties stated = two_queues("1w", "2w", kNotLegacy);
  EXPECT_FALSE(SubClusterState(reading_of(stated), two_queues("1w", "2w")).is_legacy);
  EXPECT_TRUE(SubClusterState(reading_of(two_queues("1w", "2w")), stated).is_legacy);
}

TEST(Encoding, EachQueueKeepsItsMode) {
  struct Row {
    Properties before;
    Stated after;
  };
  for (const Row& row : std::vector<Row>{
           {two_queues("40", "60"), both("25", "75")},
           {two_queues("2w", "3w"), both("1.25w", "3.75w")},  // They still add up to 5.
           {two_queues("0.0002w", "0.0003w"), both("0.000125w", "0.000375w")},
           {two_queues("40", "1w", kNotLegacy), {{"root.a capacity", "25"}}},  // The weight has what is left.
           {two_queues("[memory=40000,vcores=40,gpu=16]", "[memory=60000, vcores=60, gpu=24]"),
            both("[memory=25000,vcores=30,gpu=4]", "[memory=75000,vcores=70,gpu=36]")}}) {
    const SubClusterState state = state_with(row.before);
    EXPECT_EQ(capacities(state, {{"root.a", {state.baseline[1][kMemory] - 15'000, 30, 4}},
                                 {"root.b", {state.baseline[2][kMemory] + 15'000, 70, 36}}}),
              row.after);
  }
}

TEST(Encoding, PercentagesThatLeaveSomethingOverStillDo) {
  const SubClusterState state = state_with(two_queues("30", "30", kNotLegacy));
  EXPECT_EQ(capacities(state, {{"root.a", percent(35)}, {"root.b", percent(25)}}), both("35", "25"));
}

TEST(Encoding, ASiblingThatStaysIsNeitherWrittenNorRecorded) {
  for (const std::string suffix : {"", "w"}) {
    Properties properties =
        two_queues("33.33" + suffix, "33.33" + suffix, {{"root.c capacity", "33.33" + suffix}});
    const SubClusterState state = state_with(properties);
    const Amount third = state.baseline[1][kMemory];
    put(properties, planned(state, {{"root.a", {third + 5'000}}, {"root.b", {third - 5'000}}}).changes);
    EXPECT_THAT(read_records(properties), ElementsAre(Key("root.a"), Key("root.b")));
    EXPECT_EQ(setting(properties, "root.c", "capacity"), "33.33" + suffix);
    EXPECT_EQ(state_with(properties).baseline, state.baseline);
    EXPECT_EQ(state_with(properties).in_force[3], state.baseline[3]);
  }
}

TEST(Encoding, AQueueThatStaysBelowAParentThatMovesKeepsEveryGpu) {
  const Properties original =
      two_queues("50", "50", {{"root.a.gpu capacity", "50"}, {"root.a.x capacity", "50"}});
  for (Amount move = 1'000; move < 20'000; move += 137) {
    Properties properties = original;
    put(properties,
        planned(state_with(original),
                {{"root.a", {50'000 + move}}, {"root.a.x", {25'000 + move}}, {"root.b", {50'000 - move}}})
            .changes);
    ASSERT_EQ(state_with(properties).in_force[2], percent(25)) << move;
  }
}

TEST(Encoding, AQueueThatIsHomeHasItsOriginalTextAndNoRecord) {
  for (const Properties& original :
       {two_queues(" 40.0\n", "60"), two_queues("2.0w", "3w"),
        two_queues("[vcores=40, memory=40000, fpga=3]", "[memory=60000,vcores=60]")}) {
    const SubClusterState state = state_with(original);
    Properties properties = original;
    put(properties, planned(state, {{"root.a", {10'000, 10, 0}}, {"root.b", {90'000, 90, 0}}}).changes);
    const SubClusterState away = state_with(properties);
    EXPECT_EQ(away.baseline, state.baseline);
    EXPECT_THAT(planned(away, {}).changes, IsEmpty());

    Properties restored = properties;
    put(restored, without_records(properties, /*put_back=*/true));
    EXPECT_EQ(restored, original);
    put(properties, planned(away, {{"root.a", state.baseline[1]}, {"root.b", state.baseline[2]}}).changes);
    EXPECT_EQ(properties, original);
  }
}

TEST(Encoding, MissingNodesLeaveNoMarkInAbsoluteAmounts) {
  for (Stated more : {Stated(), kNotLegacy}) {
    more["root.c capacity"] = "[memory=20000,vcores=20,gpu=8]";
    const Properties original =
        two_queues("[memory=40000,vcores=40,gpu=16]", "[memory=40000,vcores=40,gpu=16]", more);
    const SubClusterState half = state_with(original, {50'000, 50, 20});
    ASSERT_EQ(half.in_force[3], (Amounts{10'000, 10, 4}));
    // A tenth of the memory that is left moves, which is a tenth of what is configured.
    EXPECT_EQ(capacities(half, {{"root.a", {25'000, 20, 8}}, {"root.b", {15'000, 20, 8}}}),
              both("[memory=50000,vcores=40,gpu=16]", "[memory=30000,vcores=40,gpu=16]"));
    // All GPUs are away.
    EXPECT_EQ(capacities(state_with(original, {50'000, 50, 0}),
                         {{"root.a", {25'000, 20, 0}}, {"root.b", {15'000, 20, 0}}}),
              both("[memory=50000,vcores=40,gpu=16]", "[memory=30000,vcores=40,gpu=16]"));
  }
}

TEST(Encoding, AScaledAmountDoesNotPassItsMax) {
  const SubClusterState state =
      state_with(two_queues("[memory=50000,vcores=50]", "[memory=50000,vcores=50]",
                            {{"root.a maximum-capacity", "[memory=60000,vcores=60]"}}),
                 {50'000, 50, 0});
  const auto hold = [&](Amount memory) {
    const std::vector<Amounts> wanted = {state.in_force[0], {memory, 25, 0}, {50'000 - memory, 25, 0}};
    return why_hold(state, 1, wanted[1], encode(state, wanted));
  };
  EXPECT_EQ(hold(30'000), std::nullopt);
  EXPECT_THAT(hold(30'001), Optional(HasSubstr("maximum-capacity")));
}

TEST(Encoding, NoGuaranteeFallsToNothing) {
  const std::map<std::string, Amounts> drained = {{"root.a", {0, 5, 0}}, {"root.b", {100'000, 95, 0}}};
  EXPECT_EQ(capacities(state_with(two_queues("40", "60")), drained), both("0.004", "99.996"));
  // The sum must not pass the cluster's size, or the scheduler scales all of them.
  EXPECT_EQ(
      capacities(state_with(two_queues("[memory=40000,vcores=40]", "[memory=60000,vcores=60]")), drained),
      both("[memory=4,vcores=5]", "[memory=99996,vcores=95]"));
}

TEST(Encoding, WhatItCannotExpressIsFrozen) {
  EXPECT_THAT(state_with(two_queues("[memory=40%,vcores=2w]", "60", kNotLegacy)).frozen,
              Optional(HasSubstr("mix")));
  EXPECT_THAT(state_with(two_queues("[memory=40000,vcores=40]", "60", kNotLegacy)).frozen,
              Optional(HasSubstr("mix")));
  EXPECT_THAT(state_with(two_queues("70", "60", kNotLegacy)).frozen, Optional(HasSubstr("more than 100")));
  EXPECT_THAT(SubClusterState(reading_of(two_queues("40", "60")), two_queues("50", "50")).frozen,
              Optional(HasSubstr("do not follow")));
}

TEST(Encoding, NoGuaranteeOnALabelRisesPastTheSchedulersOwnMax) {
  const std::string key = " accessible-node-labels.fast.capacity";
  const SubClusterState state =
      state_with(two_queues("50", "50",
                            {{"root.a" + key, "20"},
                             {"root.b" + key, "80"},
                             {"root.a accessible-node-labels.fast.maximum-capacity", "30"}}),
                 kWholeSubCluster, "fast");
  const auto why_not = [&](Amount first) {
    const std::vector<Amounts> wanted = {kWholeSubCluster, percent(first), percent(100 - first)};
    return why_hold(state, 1, wanted[1], encode(state, wanted));
  };
  EXPECT_EQ(why_not(30), std::nullopt);
  EXPECT_THAT(why_not(31), testing::Optional(testing::HasSubstr("its max")));
}

TEST(Encoding, SiblingsWithWeightsInOnePartitionGetWeightsInAnother) {
  const std::string key = "accessible-node-labels.fast.capacity";
  const Properties properties = two_queues(
      "50", "50", {{"root.a.x capacity", "1w"}, {"root.a.y capacity", "1w"}, {"root.b " + key, "100"}});
  const ApplyPlan::SubCluster part =
      planned(state_with(properties, kWholeSubCluster, "fast"),
              {{"root.a", percent(10)}, {"root.a.x", percent(10)}, {"root.b", percent(90)}});
  EXPECT_EQ(values_of(part, key),
            (Stated{{"root.a " + key, "10"}, {"root.a.x " + key, "1w"}, {"root.b " + key, "90"}}));
}

}  // namespace
}  // namespace fedq::yarn
