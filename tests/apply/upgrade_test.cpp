// What 15d8a4b wrote on the test cluster still opens whole. It applied once, which left the backup, recorded
// the cluster, and was killed in a second run after east had changed. scenario.json is its own reading of the
// recording.
#include <fstream>

#include <gmock/gmock.h>

#include "fedq/engine/snapshot.h"
#include "fedq/io/scenario.h"
#include "fedq/io/yarn/saved.h"
#include "fedq/io/yarn/state_folder.h"
#include "fedq/model/matrices.h"

#include "apply/earlier_run.h"
#include "apply/faulty_store.h"
#include "guards/guards.h"
#include "support/scratch_folder.h"

namespace fedq::yarn {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::string text_in(const fs::path& file) {
  std::ifstream in(file);
  return {std::istreambuf_iterator<char>(in), {}};
}

std::vector<std::int64_t> entries(const QuotaMatrix& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

TEST(Upgrade, ARecordingKeepsItsBaselineAndWhatWasInForce) {
  const Federation then = read_scenario(kFolder / "scenario.json");
  const Federation now =
      take_snapshot(make_feeds(read_recording(kFolder / "recording").sources, {.states_amounts = true}))
          .federation.value();
  ASSERT_EQ(now.tree().size(), then.tree().size());
  for (const ResourceId resource : then.resources()) {
    ASSERT_EQ(now.name(resource), then.name(resource));
    for (const auto quota : {&Quotas::guaranteed, &Quotas::applied, &Quotas::max})
      EXPECT_EQ(entries(now.quotas(resource).*quota), entries(then.quotas(resource).*quota));
    for (const SubClusterId sub_cluster : then.sub_clusters()) {
      for (const QueueId queue : then.queues()) {
        EXPECT_EQ(now.used(queue, sub_cluster, resource), then.used(queue, sub_cluster, resource));
        EXPECT_EQ(now.pending(queue, sub_cluster, resource), then.pending(queue, sub_cluster, resource));
      }
    }
  }
}

/// Both sub-clusters are as the first run left them.
class UpgradeInForce : public testing::Test {
 protected:
  UpgradeInForce() {
    fs::create_directory(options.state_folder);
    east->properties = kept_in(kJournal, "east");
    west->properties = kept_in(kJournal, "west");
  }

  void expect_a_whole_restore() const {
    const ApplyPlan plan = plan_restoring(targets, options);
    ASSERT_EQ(plan.action, ApplyPlan::Action::kRestore);
    carry_out(plan, targets, options);
    EXPECT_EQ(east->properties, kept_in(kBackup, "east"));
    EXPECT_EQ(west->properties, kept_in(kBackup, "west"));
  }

  test::ScratchFolder folder;
  ApplyOptions options{.state_folder = folder / "state"};
  std::shared_ptr<FaultyStore> east = std::make_shared<FaultyStore>();
  std::shared_ptr<FaultyStore> west = std::make_shared<FaultyStore>();
  std::vector<ApplyTarget> targets{{"east", "http://localhost:12010", nullptr, east},
                                   {"west", "http://127.0.0.1:38571", nullptr, west}};
};

TEST_F(UpgradeInForce, ItsRecordsAreReadAndRestored) {
  EXPECT_EQ(original(east->properties, read_records(east->properties), "root.ml.serve", "capacity"), "1w");
  const RunRecord run = read_run(west->properties).value();
  EXPECT_EQ(run.time_ms, 1'798'560'972'684);
  EXPECT_THAT(run.members, ElementsAre("east", "west"));
  expect_a_whole_restore();
}

TEST_F(UpgradeInForce, ItsUnfinishedRunIsUndone) {
  fs::copy(kJournal, options.state_folder);
  put(east->properties, read_journal(options.state_folder).value().entries.at(0).changes);
  ASSERT_EQ(setting(east->properties, "root.analytics", "capacity"), "44.7993");

  const ApplyPlan plan = plan_restoring(targets, options);
  ASSERT_EQ(plan.action, ApplyPlan::Action::kUndo);
  carry_out(plan, targets, options);
  EXPECT_EQ(east->properties, kept_in(kJournal, "east"));
  EXPECT_THAT(west->requests, IsEmpty());
  EXPECT_FALSE(fs::exists(options.state_folder / "unfinished.json"));
  expect_a_whole_restore();
}

TEST_F(UpgradeInForce, AJournalThatHasLostAMemberIsRefused) {
  for (const std::string member : {"rebalancing", "before", "after", "queue", "address"}) {
    std::string text = text_in(kJournal);
    text.insert(text.find('"' + member + '"') + 1, "x");
    std::ofstream(options.state_folder / "unfinished.json") << text;
    EXPECT_THAT([&] { plan_restoring(targets, options); },
                ThrowsMessage<InputError>(HasSubstr("not as fedq wrote it")))
        << member;
  }
}

TEST_F(UpgradeInForce, ItsBackupsTellWhatItLeftInZooKeepersLog) {
  east->limits = ZooKeeperStore{.znode_bytes = 0xFFFFF, .max_logs = 1'000, .writes = 500};
  const auto refusals_after = [&](int runs) {
    for (int run = 0; run < runs; ++run) {
      fs::copy(kBackup, options.state_folder / ("backup-" + std::to_string(1'000 + run) + "Z.json"),
               fs::copy_options::skip_existing);
    }
    ApplyPlan plan = plan_restoring(targets, options);
    check_stores(plan, targets, options);
    return plan.refusals;
  };
  // Each counts for about 2,000 bytes, and a quarter of the znode is to spare.
  EXPECT_THAT(refusals_after(80), IsEmpty());
  EXPECT_THAT(refusals_after(250), ElementsAre(HasSubstr("east: earlier runs have left")));
  east->limits->max_logs = 0;
  EXPECT_THAT(refusals_after(250), IsEmpty());
}

}  // namespace
}  // namespace fedq::yarn
