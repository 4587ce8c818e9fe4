// A Fair Scheduler of 100 GiB and 100 vcores, with the queues a and b, and its allocation file.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fedq/io/yarn/saved.h"
#include "fedq/io/yarn/state_folder.h"

#include "files/fair_encoding.h"
#include "files/fair_shares.h"
#include "guards/guards.h"
#include "support/scratch_folder.h"

namespace fedq::yarn {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Amounts gibibytes(Amount count) { return {count * 1024, count}; }

std::string fair_reply(const std::string& path, Amount share, const std::string& children = "",
                       Amount min = 0, Amount max = 100) {
  const auto resources = [](Amount count) {
    return fmt::format(R"({{"memory":{},"vCores":{}}})", count * 1024, count);
  };
  return fmt::format(
      R"({{"queueName":"{0}","schedulingPolicy":"DRF","steadyFairResources":{1},"fairResources":{1},)"
      R"("minResources":{2},"maxResources":{3},"usedResources":{4},"demandResources":{5},"clusterResources":{5}{6}}})",
      path, resources(share), resources(min), resources(max), resources(0), resources(100),
      children.empty() ? "" : R"(,"childQueues":{"queue":[)" + children + "]}");
}

class AllocationFile : public testing::Test {
 protected:
  void save(const std::string& queues) const {
    folder.write("fair.xml", "<allocations><defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>" +
                                 queues + "</allocations>");
  }
  std::shared_ptr<Source> source() const {
    return saved_source(std::vector{
        folder.write("reply.json", R"({"scheduler":{"schedulerInfo":{"type":"fairScheduler","rootQueue":)" +
                                       fair_reply("root", 100, reported) + "}}}")});
  }
  SubClusterState state() const {
    FileStore file(path);
    SubClusterState found({.schedulers = read_schedulers(*source(), {})}, file.read().value());
    take_allocation_file(found, file);
    return found;
  }
  /// Gives a this much, and b the rest.
  SubClusterChanges move_to(Amount of_a) const {
    const SubClusterState now = state();
    std::vector<Amounts> wanted = now.in_force;
    wanted[now.scheduler.positions.at("root.a")] = gibibytes(of_a);
    wanted[now.scheduler.positions.at("root.b")] = gibibytes(100 - of_a);
    return allocation_changes(now, encode(now, wanted));
  }

  test::ScratchFolder folder;
  std::filesystem::path path = folder / "fair.xml";
  const std::string plain = "<queue name='a'/><queue name='b'/>";
  std::string reported = fair_reply("root.a", 50) + "," + fair_reply("root.b", 50);
};

TEST_F(AllocationFile, EachLeafKeepsRoomForAMaster) {
  const auto expect_least = [&](const std::string& queues, Amount least) {
    save(queues + "<queue name='b'/>");
    const SubClusterState now = state();
    const std::size_t a = now.scheduler.positions.at("root.a");
    EXPECT_FALSE(why_hold_minimum(now, a, {least, 1})) << queues;
    EXPECT_TRUE(why_hold_minimum(now, a, {least - 1, 1})) << queues;
  };
  expect_least("<queue name='a'/>", 4096);
  expect_least("<queue name='a'><maxAMShare>0.125f</maxAMShare></queue>", 16384);
  expect_least("<queueMaxAMShareDefault>.25d</queueMaxAMShareDefault><queue name='a'/>", 8192);
  reported = fair_reply("root.a", 50, fair_reply("root.a.x", 25) + "," + fair_reply("root.a.y", 25)) + "," +
             fair_reply("root.b", 50);
  expect_least("<queue name='a' type='parent'/>", 8192);
  // y has one of the four weights.
  expect_least("<queue name='a'><queue name='x'><weight>3</weight></queue></queue>", 16384);
  EXPECT_THAT(move_to(20).notes[""], Contains(HasSubstr("lets root.a run fewer masters")));
}

TEST_F(AllocationFile, AMaxKeepsTheOperatorsOwnAmounts) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<queue name='a'><maxResources>90000 mb, 120 vcores</maxResources></queue>", "120"},
      {"<queueMaxResourcesDefault>200000 mb, 130 vcores</queueMaxResourcesDefault><queue name='a'/>", "130"},
      {"<queue name='a'/>", "2147483647"}};
  for (const auto& [queues, vcores] : cases) {
    save(queues + "<queue name='b'/>");
    const SubClusterState now = state();
    Encoding encoding = encode_in_force(now);
    write_max_resources(now, std::vector<std::optional<Amounts>>{{}, Amounts{60000, 100}, {}}, encoding);
    EXPECT_EQ(encoding.max_texts[1], "60000 mb, " + vcores + " vcores");
  }
}

TEST_F(AllocationFile, ThePlanSaysWhatBecomesOfQueuesOnDemand) {
  const auto warning = Contains(HasSubstr("created there on demand has no share"));
  save(plain +
       "<queuePlacementPolicy><rule name='specified' create='false'/><rule "
       "name='reject'/></queuePlacementPolicy>");
  EXPECT_THAT(move_to(30).notes[""], testing::Not(warning));
  save(plain);
  EXPECT_THAT(move_to(30).notes[""], warning);
  ASSERT_EQ(FileStore(path).write(move_to(30).changes), std::nullopt);
  reported += "," + fair_reply("root.alice", 0);
  EXPECT_THAT(state().frozen.value_or(""),
              testing::AllOf(HasSubstr("leave it no share"), HasSubstr(R"(add <queue name="alice"/>)")));
}

TEST_F(AllocationFile, AParentThatBecomesAUnitLosesTheMinimaBelowIt) {
  save("<queue name='a'><queue name='x'/></queue><queue name='b'/>");
  const std::string original_text = folder.read("fair.xml");
  const std::string min = "51200 mb, 50 vcores";
  const std::vector<SettingChange> pin{
      {"root.a.x", "minResources", "", min},
      {"root.a.x", "fedq-baseline", "", to_text(QueueRecord{{"minResources", {"", min}}})}};
  ASSERT_EQ(FileStore(path).write(pin), std::nullopt);
  reported = fair_reply("root.a", 50, fair_reply("root.a.x", 50, "", 50) + "," + fair_reply("root.a.y", 0)) +
             "," + fair_reply("root.b", 50);
  ASSERT_EQ(FileStore(path).write(allocation_changes(state(), encode_in_force(state())).changes),
            std::nullopt);
  EXPECT_EQ(folder.read("fair.xml"), original_text);
}

TEST_F(AllocationFile, AFileWithoutItsRecordsIsRefusedUnlessItIsBack) {
  save(plain);
  const Properties before = FileStore(path).read().value();
  const std::vector<SettingChange> changes = move_to(30).changes;
  std::vector<SettingChange> values = changes;
  std::erase_if(values, [](const SettingChange& change) { return change.is_record(); });
  const Properties peer{
      {property_name("root", kRunKey), to_text(RunRecord{.time_ms = 1, .members = {"e"}, .changed = {"e"}})}};
  ApplyOptions options{.state_folder = folder / "state"};
  const auto refusals = [&](const Properties& of_file, const Properties& of_peer) {
    ApplyPlan plan;
    plan.sub_clusters.resize(2);
    plan.sub_clusters[0].id = "e";
    plan.sub_clusters[0].file = path;
    plan.sub_clusters[0].properties = of_file;
    plan.sub_clusters[1].properties = of_peer;
    check_last_run(plan, options);
    return plan.refusals;
  };
  const auto is_refused = ElementsAre(HasSubstr("records are gone"));
  EXPECT_THAT(refusals(changed(before, values), peer), is_refused);
  StateFolder(options.state_folder)
      .write_backup({.time_ms = 1, .is_rebalancing = true, .entries = {{"e", "", changes}}});
  EXPECT_THAT(refusals(changed(before, values), {}), is_refused);
  EXPECT_THAT(refusals(before, peer), IsEmpty());
  options.overwrite_edits = true;
  EXPECT_THAT(refusals(changed(before, values), peer), IsEmpty());
}

TEST_F(AllocationFile, AFeedReadsTheBaselineFromIt) {
  save("<queue name='a'><weight>3</weight></queue><queue name='b'/>");
  ASSERT_EQ(FileStore(path).write(move_to(40).changes), std::nullopt);
  reported = fair_reply("root.a", 40, "", 40) + "," + fair_reply("root.b", 60, "", 60, 70);
  const auto feed =
      make_feeds(std::array{SubClusterSource{"e", source()}}, {.queue_files = {{"e", path}}}).front();
  const Poll first = feed->poll({});
  EXPECT_THAT(first.warnings, testing::Not(Contains(HasSubstr("guess"))));
  const CellChange& b = first.change.cells.at(1);
  EXPECT_EQ(b.guaranteed, (QuotaMap{{kEveryResource, Quota::of(to_percentage(25))}}));
  EXPECT_EQ(b.applied, (AmountMap{{"memory-mb", 61440}, {"vcores", 60}}));
  EXPECT_EQ(b.applied_max, (AmountMap{{"memory-mb", 71680}, {"vcores", 70}}));
  EXPECT_FALSE(b.min || b.max);
  EXPECT_EQ(first.change.cells.at(0).weight.value(), 3.0);

  save(plain);
  // An edit that is not deployed is no baseline.
  const Poll edited = feed->poll({});
  EXPECT_THAT(edited.warnings, Contains(HasSubstr("its shares differ; the file is not used")));
  EXPECT_EQ(edited.change.cells.at(1).min, (AmountMap{{"memory-mb", 61440}, {"vcores", 60}}));
  EXPECT_EQ(edited.change.cells.at(1).applied, AmountMap());
  std::filesystem::remove(path);
  EXPECT_THAT([&] { feed->poll({}); }, testing::ThrowsMessage<InputError>(HasSubstr("cannot read")));
}

}  // namespace
}  // namespace fedq::yarn
