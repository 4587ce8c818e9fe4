// Whole runs on a fleet with the labels fast and spare. Every partition has 100 units in east and in west,
// half of them promised to `a` and half to `b`.
#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "fedq/io/scenario.h"
#include "fedq/io/yarn/apply.h"

#include "apply/labelled_scheduler.h"
#include "plans/movable.h"
#include "support/scratch_folder.h"

namespace fedq::yarn {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;
using testing::ThrowsMessage;

class ApplyingPartitions : public testing::Test {
 protected:
  ApplyingPartitions() {
    for (const std::string label : {"", "fast", "spare"}) {
      east->add_partition(label, 100);
      west->add_partition(label, 100);
    }
  }

  /// `a` has work only in east and `b` in both, so `a` is short, and its guarantee should move to east.
  void contend(const std::string& label) const {
    east->loads[{label, "a"}] = {50, 150};
    east->loads[{label, "b"}] = {50, 150};
    west->loads[{label, "b"}] = {100, 100};
  }

  ApplyPlan run() const {
    ApplyPlan plan = plan_rebalancing(targets, options);
    EXPECT_THAT(plan.refusals, IsEmpty());
    if (plan.refusals.empty()) carry_out(plan, targets, options);
    return plan;
  }

  /// Runs with a reason to move in the default partition and on fast, and expects only the first to move.
  ApplyPlan::Partition run_without_fast() const {
    contend("");
    contend("fast");
    const std::vector<std::string> before = shares_of_a("fast");
    const ApplyPlan plan = run();
    EXPECT_THAT(shares_of_a(""), ElementsAre("55", "45"));
    EXPECT_EQ(shares_of_a("fast"), before);
    return plan.partitions.at(0);
  }

  /// In east and in west.
  std::vector<std::string> shares_of_a(const std::string& label) const {
    return {east->capacity(label, "a"), west->capacity(label, "a")};
  }

  std::ptrdiff_t backups() const {
    return std::ranges::count_if(
        std::filesystem::directory_iterator(options.state_folder),
        [](const auto& file) { return file.path().filename().string().starts_with("backup-"); });
  }

  test::ScratchFolder folder;
  ApplyOptions options{.state_folder = folder / "state",
                       .cool_down = {},
                       .jmx_cache = {},
                       .rebalance = {.solve = {.threads = 1}}};
  std::shared_ptr<LabelledScheduler> east = std::make_shared<LabelledScheduler>();
  std::shared_ptr<LabelledScheduler> west = std::make_shared<LabelledScheduler>();
  std::vector<ApplyTarget> targets{{"east", "e", east, east->store}, {"west", "w", west, west->store}};
};

TEST_F(ApplyingPartitions, EachTakesItsOwnStepInOneWriteAndARestoreTakesAllBack) {
  const Properties original = east->store->properties;
  contend("");
  contend("fast");
  const ApplyPlan plan = run();
  EXPECT_THAT(shares_of_a(""), ElementsAre("55", "45"));
  EXPECT_THAT(shares_of_a("fast"), ElementsAre("55", "45"));
  EXPECT_THAT(shares_of_a("spare"), ElementsAre("50", "50"));
  EXPECT_EQ(east->store->requests.size(), 1);
  EXPECT_EQ(west->store->requests.size(), 1);
  EXPECT_EQ(backups(), 1);
  ASSERT_THAT(plan.partitions, ElementsAre(Field(&ApplyPlan::Partition::label, "fast"),
                                           Field(&ApplyPlan::Partition::label, "spare")));
  const std::string key = "accessible-node-labels.fast.";
  EXPECT_THAT(plan.partitions[0].sub_clusters[1].changes,
              ElementsAre(SettingChange{"root.a", key + "capacity", "50", "45"},
                          SettingChange{"root.a", key + "maximum-am-resource-percent", "", "0.1111"},
                          SettingChange{"root.b", key + "capacity", "50", "55"}));
  EXPECT_EQ(plan.partitions[1].left_alone, std::nullopt);

  options.partition = "fast";
  const ApplyPlan restore = plan_restoring(targets, options);
  EXPECT_THAT(restore.notes, ElementsAre(HasSubstr("every partition")));
  carry_out(restore, targets, options);
  EXPECT_EQ(east->store->properties, original);
  EXPECT_EQ(west->store->properties, original);
}

TEST_F(ApplyingPartitions, APickedOneMovesAlone) {
  contend("");
  contend("fast");
  options.partition = "";
  EXPECT_THAT(run().partitions, IsEmpty());
  EXPECT_THAT(shares_of_a("fast"), ElementsAre("50", "50"));
  options.partition = "fast";
  EXPECT_THAT(run().partitions, IsEmpty());
  EXPECT_THAT(shares_of_a(""), ElementsAre("55", "45"));
  EXPECT_THAT(shares_of_a("fast"), ElementsAre("55", "45"));
}

TEST_F(ApplyingPartitions, SharedLimitsFollowTheNewValuesOfAll) {
  for (const std::string label : {"", "fast", "spare"}) contend(label);
  run();
  // 50% ÷ 45%, and 50% of 10,000. On the old value of any one partition, neither would be raised.
  EXPECT_EQ(setting(west->store->properties, "root.a", "user-limit-factor"), "1.1111");
  EXPECT_EQ(setting(west->store->properties, "root.a", "maximum-applications"), "5000");

  // Once spare is home, the higher factor would loosen the limit there.
  std::erase_if(east->loads, [](const auto& load) { return load.first.first == "spare"; });
  options.rebalance.max_step = 0.06;
  const ApplyPlan plan = run();
  EXPECT_NEAR(std::stod(west->capacity("fast", "a")), 39, 0.01);
  EXPECT_THAT(shares_of_a("spare"), ElementsAre("50", "50"));
  EXPECT_EQ(setting(west->store->properties, "root.a", "user-limit-factor"), "");
  EXPECT_EQ(setting(west->store->properties, "root.a", "maximum-applications"), "");
  EXPECT_THAT(plan.partitions[0].sub_clusters[1].notes,
              ElementsAre(HasSubstr("one user can hold less of root.a")));
  EXPECT_THAT(plan.partitions[1].sub_clusters[1].notes, IsEmpty());
}

TEST_F(ApplyingPartitions, APartitionThatStaysIsNamedWhenAnothersReturnTightensIt) {
  options.rebalance.max_step = 0.2;
  options.max_preemptable = 1;
  for (const std::string label : {"", "fast", "spare"}) contend(label);
  run();
  std::erase_if(east->loads, [](const auto& load) { return load.first.first.empty(); });
  options.partition = "";
  options.rebalance.max_step = 0.5;
  const ApplyPlan plan = run();
  EXPECT_EQ(setting(west->store->properties, "root.a", "user-limit-factor"), "");
  EXPECT_THAT(plan.sub_clusters[1].notes,
              Contains(HasSubstr(R"(in the partition "fast", one user can hold less of root.a)")));
}

TEST_F(ApplyingPartitions, AnIdleLabelHidesNoRefusal) {
  west->sizes[""] = 0;
  EXPECT_THAT(plan_rebalancing(targets, options).refusals, ElementsAre("west: it has no nodes"));
}

TEST_F(ApplyingPartitions, ARefusalRollsAllOfThemBack) {
  const Properties original = east->store->properties;
  contend("");
  contend("fast");
  west->store->objection = "not today";
  EXPECT_THAT([&] { run(); }, ThrowsMessage<ClusterError>(HasSubstr("every sub-cluster is as it was")));
  EXPECT_EQ(east->store->writes, 2);
  EXPECT_EQ(east->store->properties, original);
  EXPECT_EQ(west->store->properties, original);
}

TEST_F(ApplyingPartitions, TheyShareOneCoolDown) {
  options.cool_down = std::chrono::hours(1);
  contend("fast");
  run();
  options.partition = "";
  contend("");
  EXPECT_THAT(plan_rebalancing(targets, options).refusals, ElementsAre(HasSubstr("--cool-down")));
}

TEST_F(ApplyingPartitions, ALabelWithoutNodesIsLeftAlone) {
  west->sizes["fast"] = 0;
  EXPECT_FALSE(run().has_changes());
  const ApplyPlan::Partition fast = run_without_fast();
  EXPECT_THAT(fast.left_alone, Optional(HasSubstr("only in east")));
  EXPECT_THAT(fast.sub_clusters[1].notes, ElementsAre("frozen: it has no nodes"));
  east->sizes["fast"] = 0;
  EXPECT_THAT(run().partitions[0].left_alone, Optional(HasSubstr("in no sub-cluster")));
}

TEST_F(ApplyingPartitions, ALabelOfOneSubClusterIsLeftAlone) {
  west->sizes.erase("fast");
  const ApplyPlan::Partition fast = run_without_fast();
  EXPECT_THAT(fast.left_alone, Optional(HasSubstr("only in east")));
  EXPECT_THAT(fast.sub_clusters[1].notes, ElementsAre("frozen: it does not have this partition"));
}

TEST_F(ApplyingPartitions, ALabelThatNoQueueIsPromisedIsLeftAlone) {
  west->add_partition("fast", 100, "0", "0");
  EXPECT_THAT(run_without_fast().sub_clusters[1].notes, ElementsAre(HasSubstr("no queue below root has")));
}

TEST_F(ApplyingPartitions, ALabelWhoseSettingsCannotBeWrittenIsLeftAlone) {
  west->add_partition("fast", 100, "70", "70");
  EXPECT_THAT(run_without_fast().sub_clusters[1].notes, ElementsAre(HasSubstr("more than 100")));
}

TEST_F(ApplyingPartitions, AQueueGainsNothingOnALabelThatItMayNotUse) {
  // It has work that waits there, and a guarantee to spare in west.
  east->add_partition("fast", 100, "0", "100");
  east->barred = {{"fast", "a"}};
  EXPECT_EQ(run_without_fast().left_alone, std::nullopt);
}

TEST_F(ApplyingPartitions, AShareThatItsQueueMayNotUseFreezesTheLabelThere) {
  west->barred = {{"fast", "a"}};
  EXPECT_THAT(run_without_fast().sub_clusters[1].notes, ElementsAre(HasSubstr("root.a has a capacity")));
}

TEST_F(ApplyingPartitions, ALabelThatFailsTheAuditIsLeftAloneUnlessItIsPicked) {
  west->miscounted = {{"fast", "b"}};
  EXPECT_THAT(run_without_fast().left_alone, Optional(HasSubstr("west fails the audit")));
  options.partition = "fast";
  EXPECT_THAT(plan_rebalancing(targets, options).refusals, Contains(HasSubstr("west fails the audit")));
}

TEST_F(ApplyingPartitions, TheGuardOnPreemptableWorkHoldsInEachOnItsOwn) {
  options.max_preemptable = 0.04;
  contend("fast");
  contend("");
  // The step takes 5 from `b` in east, of which it uses 5 on fast and 3 in the default partition.
  east->loads[{"", "b"}] = {48, 150};
  EXPECT_THAT(run().partitions[0].left_alone, Optional(AllOf(HasSubstr("east: "), HasSubstr("5% of its"))));
  EXPECT_THAT(shares_of_a(""), ElementsAre("55", "45"));
  EXPECT_THAT(shares_of_a("fast"), ElementsAre("50", "50"));
  EXPECT_THAT(plan_rebalancing(targets, options).refusals, Contains(HasSubstr("--max-preemptable")));
}

TEST_F(ApplyingPartitions, ALabelThatWouldOverfillAZkStoreIsLeftAlone) {
  // This log takes changes of up to 899 bytes: enough for one partition's, but not for two.
  west->store->limits = ZooKeeperStore{.znode_bytes = 116'000, .max_logs = 1'000};
  EXPECT_THAT(run_without_fast().left_alone, Optional(HasSubstr("would fill the log")));
}

TEST_F(ApplyingPartitions, LabelsMoveThoughTheDefaultPartitionHasNoNodes) {
  east->sizes[""] = west->sizes[""] = 0;
  EXPECT_FALSE(run().has_changes());
  contend("fast");
  run();
  EXPECT_THAT(shares_of_a("fast"), ElementsAre("55", "45"));

  // An edit is adopted all the same, and until then its sub-cluster is left alone.
  west->store
      ->properties[property_name("root.a", "accessible-node-labels.fast.maximum-am-resource-percent")] =
      "0.3";
  EXPECT_THAT(plan_rebalancing(targets, options).partitions[0].sub_clusters[1].notes,
              ElementsAre(HasSubstr("frozen: someone has changed")));
  carry_out(plan_promising(targets, {.adopt_edits = true}, options), targets, options);
  run();
  EXPECT_THAT(shares_of_a("fast"), ElementsAre("60", "40"));
}

TEST_F(ApplyingPartitions, NoLabelIsAWayAroundAFrozenOrYoungSubCluster) {
  contend("fast");
  targets[1].frozen = true;
  EXPECT_FALSE(run().has_changes());
  targets[1].frozen = false;
  options.min_uptime = std::chrono::years(100);
  const ApplyPlan plan = plan_rebalancing(targets, options);
  EXPECT_FALSE(plan.has_changes());
  EXPECT_THAT(plan.refusals, ElementsAre(HasSubstr("--min-uptime"), HasSubstr("--min-uptime")));
}

TEST_F(ApplyingPartitions, APromiseIsForTheDefaultOneAndKeepsTheOthersMoves) {
  contend("fast");
  run();
  carry_out(plan_promising(targets, {{{"east", "a", "60"}, {"east", "b", "40"}}}, options), targets, options);
  EXPECT_THAT(shares_of_a(""), ElementsAre("60", "50"));
  EXPECT_THAT(shares_of_a("fast"), ElementsAre("55", "45"));
}

TEST(BorrowedWork, CountsBeyondAGuaranteeOnlyWhereLabelledWorkOfItsLeafWaits) {
  const Federation spare = without_borrowed_work(parse_scenario(R"({"partition": "spare", "subClusters": [
    {"id": "east", "shareable": true, "capacity": {"memory": 100}, "queues": [
      {"name": "borrows", "guaranteed": {"memory": 10}, "used": {"memory": 30}},
      {"name": "raised", "guaranteed": {"memory": 10}, "applied": {"memory": 20}, "used": {"memory": 30}},
      {"name": "waits", "guaranteed": {"memory": 10}, "used": {"memory": 30}, "pending": {"memory": 1}}]},
    {"id": "west", "capacity": {"memory": 100}, "queues": [
      {"name": "borrows", "guaranteed": {"memory": 10}, "used": {"memory": 30}}]}]})"));
  const auto used = [&](const char* queue, const char* sub_cluster) {
    return spare.used(spare.queue(queue), spare.sub_cluster(sub_cluster), spare.resource("memory-mb"));
  };
  EXPECT_EQ(used("root.borrows", "east"), 10);
  EXPECT_EQ(used("root.raised", "east"), 20);
  EXPECT_EQ(used("root.waits", "east"), 30);
  EXPECT_EQ(used("root.borrows", "west"), 30);
}

}  // namespace
}  // namespace fedq::yarn
