#include <gmock/gmock.h>

#include "fedq/io/yarn/apply.h"
#include "fedq/model/error.h"

#include "support/scratch_folder.h"
#include "yarn/apply/encoding.h"
#include "yarn_stores.h"

namespace fedq::yarn {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;
using Settings = std::map<std::string, std::string>;

Properties two_queues(const std::string& first, const std::string& second) {
  return {{property_name("root.a", "capacity"), first}, {property_name("root.b", "capacity"), second}};
}

/// Leaves `a` and `b` on 100,000 MiB and 100 vcores, of which `a` has `percent` now.
Site site_with(const Properties& properties, Amount percent) {
  Scheduler scheduler{.resources = {{"memory-mb", "Mi"}, {"vcores", ""}, {"scratch", "Mi"}},
                      .capacity = {100'000, 100, 1'000}};
  for (const auto& [path, part] :
       {std::pair<std::string, Amount>{"root", 100}, {"root.a", percent}, {"root.b", 100 - percent}}) {
    scheduler.positions[path] = scheduler.queues.size();
    scheduler.queues.push_back({.path = path,
                                .has_children = path == "root",
                                .guaranteed = {part * 1'000, part, part * 10},
                                .max = scheduler.capacity});
  }
  return {scheduler, properties, ""};
}

Encoding encoded(const Site& site, const Amounts& first, const Amounts& second) {
  return encode(site, std::vector{site.scheduler.capacity, first, second});
}

Settings values_of(const Encoding& encoding, std::string_view only = "") {
  Settings values;
  for (const SettingChange& change : encoding.changes) {
    if (!change.is_record() && (only.empty() || change.key == only))
      values[change.queue + ' ' + change.key] = change.after;
  }
  return values;
}

TEST(Encoding, EachQueueKeepsItsMode) {
  struct Row {
    Properties before;
    std::string first;
    std::string second;
  };
  for (const Row& row : std::vector<Row>{
           {two_queues("40", "60"), "25", "75"},
           {two_queues("2w", "3w"), "1.25w", "3.75w"},  // They still add up to 5.
           {two_queues("[memory=40000,vcores=40,scratch=400Mi]", "[memory=60000, vcores=60, scratch=600Mi]"),
            "[memory=25000,vcores=30,scratch=100Mi]", "[memory=75000,vcores=70,scratch=900Mi]"}}) {
    const Encoding encoding = encoded(site_with(row.before, 40), {25'000, 30, 100}, {75'000, 70, 900});
    EXPECT_EQ(values_of(encoding, "capacity"),
              (Settings{{"root.a capacity", row.first}, {"root.b capacity", row.second}}));
  }
}

TEST(Encoding, ALeafAtAQuarterOfItsBaselineKeepsItsLimitsUntilItIsBack) {
  const Properties original = two_queues(" 40.0\n", "60");
  Properties properties = original;
  const Encoding down = encoded(site_with(properties, 40), {10'000, 10, 100}, {90'000, 90, 900});
  EXPECT_EQ(values_of(down), (Settings{{"root.a capacity", "10"},
                                       {"root.b capacity", "90"},
                                       {"root.a user-limit-factor", "4"},
                                       {"root.a maximum-am-resource-percent", "0.4"},
                                       {"root.a maximum-applications", "4000"}}));
  put(properties, down.changes);
  const Site lowered = site_with(properties, 10);
  EXPECT_EQ(lowered.baseline[1], (Amounts{40'000, 40, 400}));

  put(properties, encoded(lowered, {50'000, 50, 500}, {50'000, 50, 500}).changes);
  EXPECT_EQ(setting(properties, "root.a", "user-limit-factor"), "");
  put(properties, without_records(properties, /*put_back=*/true));
  EXPECT_EQ(properties, original);
}

TEST(Encoding, NoGuaranteeFallsToNothing) {
  const auto first = [](const Properties& properties) {
    return values_of(encoded(site_with(properties, 40), {0, 5, 0}, {100'000, 95, 1'000}))
        .at("root.a capacity");
  };
  EXPECT_EQ(first(two_queues("40", "60")), "0.1");
  EXPECT_EQ(first(two_queues("[memory=40000,vcores=40]", "[memory=60000,vcores=60]")), "[memory=1,vcores=5]");
}

TEST(Encoding, WhatPercentagesCannotLeaveUnassignedStaysWhereItWas) {
  const Encoding encoding = encoded(site_with(two_queues("40", "60"), 40), {45'000, 0, 0}, {30'000, 0, 0});
  EXPECT_EQ(values_of(encoding, "capacity"),
            (Settings{{"root.a capacity", "45"}, {"root.b capacity", "55"}}));
}

TEST(Encoding, RoundingIsNoChange) {
  EXPECT_THAT(encoded(site_with(two_queues("40", "60"), 40), {40'001, 40, 400}, {59'999, 60, 600}).changes,
              IsEmpty());
}

TEST(Encoding, APercentageDoesNotFollowMemoryAwayFromWhatItsQueueUses) {
  Site site = site_with(two_queues("40", "60"), 40);
  site.scheduler.weighs_all_resources = true;
  site.scheduler.queues[1].used = {5'000, 5, 350};
  site.scheduler.queues[1].pending = {0, 0, 0};
  EXPECT_EQ(site.lost_with_memory(1, {10'000, 10, 400}), 2);             // 10% of scratch is 100.
  EXPECT_EQ(site.lost_with_memory(1, {35'000, 10, 400}), std::nullopt);  // 35% is all that it uses.
  EXPECT_EQ(site.lost_with_memory(1, {10'000, 10, 100}), std::nullopt);  // That was to go elsewhere anyway.
}

TEST(Encoding, MixedModesAreFrozen) {
  EXPECT_TRUE(site_with(two_queues("40", "1w"), 40).frozen);
  EXPECT_TRUE(site_with(two_queues("[memory=40%,vcores=2w]", "60"), 40).frozen);
}

class CarryingOut : public testing::Test {
 protected:
  CarryingOut() {
    put(rebalanced, encoded(site_with(original, 40), {10'000, 10, 100}, {90'000, 90, 900}).changes);
    east->properties = west->properties = rebalanced;
  }

  void restore() const { carry_out(plan_restoring(targets, options), targets, options); }

  test::ScratchFolder folder;
  ApplyOptions options{.state_folder = folder / "state"};
  Properties original = two_queues("40", "60");
  Properties rebalanced = original;
  std::shared_ptr<FaultyStore> east = std::make_shared<FaultyStore>();
  std::shared_ptr<FaultyStore> west = std::make_shared<FaultyStore>();
  std::vector<ApplyTarget> targets{{"east", "e", nullptr, east}, {"west", "w", nullptr, west}};
};

TEST_F(CarryingOut, OneThatKeepsRefusingIsAskedFirst) {
  west->objection = "too large";
  EXPECT_THAT([&] { restore(); },
              ThrowsMessage<ClusterError>(HasSubstr("west: it refuses the change: too large")));
  EXPECT_EQ(east->properties, rebalanced);
  EXPECT_EQ(east->writes, 2);
  EXPECT_THROW(restore(), ClusterError);
  EXPECT_EQ(east->writes, 2);
  west->objection.reset();
  restore();
  EXPECT_EQ(east->properties, original);
  EXPECT_EQ(west->properties, original);
}

TEST_F(CarryingOut, NothingIsWrittenOnAConfigurationThatHasChangedSinceThePlan) {
  const ApplyPlan plan = plan_restoring(targets, options);
  west->properties[property_name("root.b", "state")] = "STOPPED";
  EXPECT_THROW(carry_out(plan, targets, options), ClusterError);
  EXPECT_EQ(east->writes + west->writes, 0);
}

TEST_F(CarryingOut, NothingIsWrittenWithoutABackup) {
  options.state_folder = "/dev/null/state";
  EXPECT_THROW(restore(), Error);
  EXPECT_EQ(east->writes + west->writes, 0);
}

TEST_F(CarryingOut, AWriteWithoutAnAnswerIsRolledBackAndLeftToTheNextRun) {
  west->loses_answer = true;
  EXPECT_THAT([&] { restore(); }, ThrowsMessage<ClusterError>(HasSubstr("unfinished")));
  EXPECT_EQ(east->properties, rebalanced);
  EXPECT_EQ(west->properties, rebalanced);

  targets[1].address = "another federation's";
  EXPECT_THROW(restore(), InputError);
  targets[1].address = "w";
  EXPECT_EQ(plan_restoring(targets, options).action, ApplyPlan::Action::kFinish);
  restore();
  EXPECT_EQ(east->properties, original);
  EXPECT_EQ(west->properties, original);
  EXPECT_FALSE(plan_restoring(targets, options).is_recovery());
}

TEST_F(CarryingOut, AdoptingKeepsTheValuesAndDropsTheRecords) {
  carry_out(plan_adopting(targets, options), targets, options);
  EXPECT_EQ(setting(east->properties, "root.a", "capacity"), "10");
  EXPECT_THAT(read_records(east->properties), IsEmpty());
}

}  // namespace
}  // namespace fedq::yarn
