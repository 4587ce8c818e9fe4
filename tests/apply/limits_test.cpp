// Leaf `a` falls from 40% to 10%. settings/limits.h has the scheduler's formulas.
#include <gmock/gmock.h>

#include "apply/sub_clusters.h"

namespace fedq::yarn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

const std::string kFast = "accessible-node-labels.fast.";

Stated limits_of(const ApplyPlan::SubCluster& part) {
  Stated values = values_of(part);
  std::erase_if(values, [](const auto& entry) { return entry.first.ends_with("capacity"); });
  return values;
}

ApplyPlan::SubCluster quartered(const SubClusterState& state) {
  return planned(state, {{"root.a", percent(10)}, {"root.b", percent(90)}});
}

Stated on_fast(const std::string& first, const std::string& second) {
  return {{"root.a " + kFast + "capacity", first}, {"root.b " + kFast + "capacity", second}};
}

TEST(Limits, ALeafBelowItsBaselineKeepsWhatCanBeKeptWithoutLoosening) {
  struct Row {
    std::string_view rule;
    Stated stated;
    Stated raised;
  };
  const std::pair<std::string, std::string> count = {"root.a maximum-applications", "4000"};
  const std::pair<std::string, std::string> factor = {"root.a user-limit-factor", "3.9999"};
  for (const Row& row : std::vector<Row>{
           {"without a label, the masters' limit follows the max", {}, {count, factor}},
           {"the scheduler's own factor counts",
            {{"user-limit-factor", "2"}},
            {count, {factor.first, "7.9999"}}},
           {"no user limit", {{"root.a user-limit-factor", "-1"}}, {count}},
           {"a factor that fedq cannot read", {{"root.a user-limit-factor", "${factor}"}}, {count}},
           {"a user's 1,000 applications would become 4,000",
            {{"root.a minimum-user-limit-percent", "25"}},
            {count}},
           {"a number of applications stays", {{"root.a maximum-applications", "7"}}, {factor}},
           {"so does one for all queues", {{"global-queue-max-application", "7"}}, {factor}},
           {"40% of 999 is 399", {{"maximum-applications", "999"}}, {{count.first, "399"}, factor}},
           {"the factor would count in fast too", on_fast("20", "80"), {count}},
           {"fast gives it 5,000 applications as before", on_fast("50", "50"), {}},
           {"without a guarantee in fast, the factor does not count there",
            on_fast("0", "100"),
            {count, factor}}}) {
    EXPECT_EQ(limits_of(quartered(state_with(two_queues("40", "60", row.stated)))), row.raised) << row.rule;
  }
}

TEST(Limits, TheResourceManagersOwnSettingsCount) {
  const Properties properties = two_queues("40", "60");
  SubClusterReading reading = reading_of(properties);
  // The scheduler takes 20,000 MiB for the guarantee of 10,000.
  reading.daemon = {{"yarn.scheduler.minimum-allocation-mb", "20000"},
                    {"yarn.scheduler.capacity.user-limit-factor", "3"}};
  EXPECT_EQ(limits_of(quartered({reading, properties})).at("root.a user-limit-factor"), "5.9999");
}

TEST(Limits, TheFactorFollowsTheResourceThatFellLeast) {
  const SubClusterState state =
      state_with(two_queues("[memory=40000,vcores=40,gpu=16]", "[memory=60000,vcores=60,gpu=24]"));
  const ApplyPlan::SubCluster part =
      planned(state, {{"root.a", {10'000, 20, 4}}, {"root.b", {90'000, 80, 36}}});
  EXPECT_EQ(limits_of(part),
            (Stated{{"root.a maximum-applications", "4000"}, {"root.a user-limit-factor", "1.9999"}}));
  // By its dominant share, of vcores, one user holds as much as before.
  EXPECT_THAT(part.notes, IsEmpty());
}

TEST(Limits, ThePlanSaysWhereOneUserCanHoldLess) {
  EXPECT_THAT(quartered(state_with(two_queues("40", "60", on_fast("20", "80")))).notes,
              ElementsAre(HasSubstr("one user can hold less of root.a")));
}

TEST(Limits, AGpuThatRoundingKeepsDoesNotHoldTheFactorDown) {
  // 1.96 GPUs become 1.04, and one times 1.88 is still one.
  const SubClusterState state = state_with(two_queues("49", "51"), {100'000, 100, 4});
  EXPECT_EQ(
      limits_of(planned(state, {{"root.a", {26'000}}, {"root.b", {74'000}}})).at("root.a user-limit-factor"),
      "1.8846");
}

TEST(Limits, WithALabelTheMastersLimitFollowsTheGuaranteeAndIsKept) {
  const SubClusterState state =
      state_with(two_queues("50", "50", on_fast("40", "60")), kWholeSubCluster, "fast");
  EXPECT_EQ(limits_of(quartered(state)),
            (Stated{{"root.a " + kFast + "maximum-am-resource-percent", "0.3999"}}));
}

TEST(Limits, ThoseThatPartitionsShareFollowTheNewValuesOfBoth) {
  struct Row {
    std::string_view rule;
    Amount on_fast;
    Stated raised;
  };
  const std::pair<std::string, std::string> count = {"root.a maximum-applications", "4000"};
  const std::string masters = "root.a " + kFast + "maximum-am-resource-percent";
  const SubClusterState state = state_with(two_queues("40", "60", on_fast("40", "60")));
  const auto encoded = [&](const std::string& label, Amount first) {
    const std::vector<Amounts> wanted = {kWholeSubCluster, percent(first), percent(100 - first)};
    return std::pair(label, encode(state.in_partition(label), wanted));
  };
  for (const Row& row : std::vector<Row>{
           {"a quarter in both", 10, {count, {"root.a user-limit-factor", "3.9999"}, {masters, "0.3999"}}},
           {"fast falls only to half",
            20,
            {count, {"root.a user-limit-factor", "1.9999"}, {masters, "0.1999"}}},
           {"it grows in fast, which gives it 6,000 applications", 60, {}}}) {
    const SubClusterChanges found =
        changes_for(state, {encoded("", 10), encoded("fast", row.on_fast)}, state.properties);
    Stated raised = limits_of({.changes = found.changes});
    // `b` is below its baseline in fast in the last row.
    std::erase_if(raised, [](const auto& entry) { return entry.first.starts_with("root.b"); });
    EXPECT_EQ(raised, row.raised) << row.rule;
  }
}

TEST(Limits, ThoseThatAnEarlierVersionLoosenedArePutRight) {
  Stated stated = on_fast("20", "80");
  stated.insert(
      {{"root.a user-limit-factor", "4"},
       {"root.a maximum-am-resource-percent", "0.4"},
       {"root.a maximum-applications", "4000"},
       {"root.a fedq-baseline",
        R"({"capacity":{"was":"40","set":"10"},"maximum-am-resource-percent":{"was":"","set":"0.4"},)"
        R"("maximum-applications":{"was":"","set":"4000"},"user-limit-factor":{"was":"1","set":"4"}})"},
       {"root.b fedq-baseline", R"({"capacity":{"was":"60","set":"90"}})"}});
  Properties properties = two_queues("10", "90", stated);
  const ApplyPlan::SubCluster part = planned(state_with(properties), {});
  EXPECT_EQ(values_of(part),
            (Stated{{"root.a maximum-am-resource-percent", ""}, {"root.a user-limit-factor", "1"}}));
  put(properties, part.changes);
  EXPECT_THAT(planned(state_with(properties), {}).changes, IsEmpty());
}

std::optional<std::string> why_not(const Properties& properties, Amount first) {
  const SubClusterState state = state_with(properties);
  const std::vector<Amounts> wanted = {kWholeSubCluster, percent(first), percent(100 - first)};
  return why_hold(state, 1, wanted[1], encode(state, wanted));
}

TEST(Limits, AUnitShrinksOnlyIfItsLeavesTakeAsManyApplications) {
  Stated older = {{"root.a auto-create-child-queue.enabled", "true"},
                  {"root.a leaf-queue-template.capacity", "50"}};
  Stated newer = {{"root.a auto-queue-creation-v2.enabled", "true"}};
  for (const Stated& unit : {older, newer}) {
    EXPECT_THAT(why_not(two_queues("40", "60", unit), 10), Optional(HasSubstr("fewer applications")));
    EXPECT_EQ(why_not(two_queues("40", "60", unit), 50), std::nullopt);
  }
  older["root.a leaf-queue-template.maximum-applications"] = "100";
  newer["root.a auto-queue-creation-v2.template.maximum-applications"] = "100";
  for (const Stated& unit : {older, newer})
    EXPECT_EQ(why_not(two_queues("40", "60", unit), 10), std::nullopt);
  EXPECT_EQ(limits_of(quartered(state_with(two_queues("40", "60", older)))),
            (Stated{{"root.a leaf-queue-template.user-limit-factor", "3.9999"}}));
  EXPECT_THAT(limits_of(quartered(state_with(two_queues("40", "60", newer)))), IsEmpty());
}

TEST(Limits, AFirstGuaranteeMustNotCapTheUsersOfAQueueThatRunsWithoutOne) {
  EXPECT_THAT(why_not(two_queues("0", "100", {{"root.a maximum-applications", "50"}}), 5),
              Optional(HasSubstr("user-limit-factor")));
  EXPECT_EQ(
      why_not(two_queues("0", "100", {{"root.a maximum-applications", "50"}, {"user-limit-factor", "-1"}}),
              5),
      std::nullopt);
}

}  // namespace
}  // namespace fedq::yarn
