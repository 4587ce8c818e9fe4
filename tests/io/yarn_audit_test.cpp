#include <array>
#include <utility>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fedq/io/yarn/audit.h"

#include "support/yarn_sources.h"

namespace fedq::yarn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class YarnAudit : public testing::Test {
 protected:
  Audit run(const AuditOptions& options) const {
    return audit(std::array{SubClusterSource{"east", east_}, SubClusterSource{"west", west_},
                            SubClusterSource{"south", south_}},
                 options);
  }
  std::vector<std::string> findings(const AuditOptions& options = {.jmx_cache = {}}) const {
    std::vector<std::string> lines;
    for (const Finding& each : run(options).findings) {
      lines.push_back(fmt::format("{} {} {}: {}", to_string(each.severity), to_string(each.kind),
                                  each.sub_cluster, each.message));
    }
    return lines;
  }
  void add_bean(const std::string& attributes) {
    east_->edit(
        Topic::kQueueBeans, "", "[",
        R"([{"name":"Hadoop:service=ResourceManager,name=QueueMetrics,q0=root,q1=old","tag.Queue":"root.old",)" +
            attributes + "},");
  }

  const AuditOptions live_{.jmx_cache = std::chrono::milliseconds(1)};
  std::shared_ptr<CannedSource> east_ = recording("east");
  std::shared_ptr<CannedSource> west_ = recording("west");
  std::shared_ptr<CannedSource> south_ = recording("south");
};

TEST_F(YarnAudit, FindsNothingInAHealthyClusterAndReadsItOnce) {
  EXPECT_THAT(findings({}), IsEmpty());
  EXPECT_EQ(east_->reads[Topic::kScheduler], 1);
  const Audit labelled = run({.partition = "fast"});
  EXPECT_EQ(labelled.count(Severity::kError) + labelled.count(Severity::kWarning), 0);
}

TEST_F(YarnAudit, AChildOfAParentThatTheConfigSaysCreatesThemIsOnlyANote) {
  south_->edit(Topic::kScheduler, "", R"("queueName":"root.ml.serve")", R"("queueName":"root.ml.ann")");
  const std::string about_ann = ": root.ml.ann ";
  EXPECT_THAT(findings(), testing::Contains(testing::StartsWith("warning trees-differ " + about_ann)));
  EXPECT_THAT(findings({.jmx_cache = {}, .auto_create = {{"south", {"root.ml"}}}}),
              testing::Contains(testing::StartsWith("note trees-differ " + about_ann)));
}

TEST_F(YarnAudit, FindsAParentThatIsNotTheSumOfItsChildren) {
  west_->edit_bean("q0=root", R"("PendingResource.scratch":50)", R"("PendingResource.scratch":70)");
  EXPECT_THAT(
      findings(),
      ElementsAre(
          "error children-sum west: root has 70 scratch pending in JMX, but its children add up to 50."));
}

TEST_F(YarnAudit, FindsJmxAgainstRest) {
  east_->edit(Topic::kScheduler, R"("queueName":"train")", R"("used":{"memory":32768)",
              R"("used":{"memory":1024)");
  south_->edit_all(Topic::kScheduler, R"("demandResources":{"memory":1024)",
                   R"("demandResources":{"memory":3072)");
  EXPECT_THAT(findings(), ElementsAre("error jmx-against-rest east: root.ml.train has 32768 memory-mb "
                                      "allocated in JMX, but 1024 in REST.",
                                      "error jmx-against-rest south: root.users.notebooks has 0 memory-mb "
                                      "pending in JMX, but 2048 in REST."));
}

TEST_F(YarnAudit, FindsANegativeGauge) {
  south_->edit_bean(kTrainBean, R"("ReservedVCores":0)", R"("ReservedVCores":-2)");
  EXPECT_THAT(findings(),
              ElementsAre(HasSubstr("error children-sum south: root.ml has 0 vcores reserved"),
                          HasSubstr("error negative-gauge south: root.ml.train has -2 vcores reserved")));
}

TEST_F(YarnAudit, ALeftoverBeanIsAnErrorOnlyIfItHoldsSomething) {
  add_bean(R"("PendingMB":0)");
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("note leftover-bean east: root.old no longer exists")));
  east_->edit(Topic::kQueueBeans, "", R"("PendingMB":0)", R"("PendingMB":512)");
  EXPECT_THAT(findings(), ElementsAre("error leftover-bean east: root.old no longer exists, but its bean "
                                      "still has 512 memory-mb pending."));
}

TEST_F(YarnAudit, FindsAMissingBean) {
  east_->edit(Topic::kQueueBeans, "", "name=QueueMetrics," + kTrainBean, "name=Other");
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("error missing-bean east: root.ml.train")));
}

TEST_F(YarnAudit, FindsUnitsAndTreesThatDiffer) {
  west_->edit_all(Topic::kScheduler, R"("units":"Mi")", R"("units":"Gi")");
  west_->edit(Topic::kScheduler, "", R"("queueName":"ml")", R"("queueName":"ai")");
  west_->edit_all(Topic::kQueueBeans, "root.ml", "root.ai");
  EXPECT_THAT(
      findings(),
      ElementsAre(HasSubstr("error units-differ : scratch is counted in Gi by west and in Mi by east, south"),
                  "warning trees-differ : root.ai exists in west, but not in east, south.",
                  "warning trees-differ : root.ml exists in east, south, but not in west."));
}

TEST_F(YarnAudit, AllowsForTheJmxCache) {
  const auto fresh = east_->bodies;
  east_->edit_bean(kTrainBean, R"("AllocatedMB":32768)", R"("AllocatedMB":1)");
  EXPECT_EQ(run(live_).count(Severity::kError), 2) << "it lasts";

  int looks = 1;
  east_->on_begin = [&] {
    east_->bodies = fresh;
    east_->edit_bean(kTrainBean, R"("AllocatedMB":32768)", fmt::format(R"("AllocatedMB":{})", ++looks));
  };
  EXPECT_THAT(findings(live_),
              ElementsAre(HasSubstr("note not-checked east: The numbers of root.ml and 1 more")));

  east_->on_begin = [&, stale = true]() mutable {
    if (!std::exchange(stale, false)) east_->bodies = fresh;
  };
  EXPECT_THAT(findings(live_), IsEmpty()) << "the cache has caught up";
}

TEST_F(YarnAudit, SaysWhatItCouldNotCheck) {
  east_->bodies[Topic::kScheduler] = "<html>";
  west_->bodies.erase(Topic::kQueueBeans);
  EXPECT_THAT(findings(),
              ElementsAre(HasSubstr("error unreadable east"), HasSubstr("warning not-checked west")));
}

TEST_F(YarnAudit, WritesJson) {
  add_bean(R"("PendingMB":512)");
  std::ostringstream out;
  write_json(run({.jmx_cache = {}}), out);
  EXPECT_EQ(
      out.str(),
      R"({"version":1,"subClusters":3,"queues":27,"errors":1,"warnings":0,"notes":0,"findings":[)"
      "\n"
      R"({"kind":"leftover-bean","severity":"error","subCluster":"east","queue":"root.old","resource":"memory-mb",)"
      R"("message":"root.old no longer exists, but its bean still has 512 memory-mb pending."}]})"
      "\n");
}

}  // namespace
}  // namespace fedq::yarn
