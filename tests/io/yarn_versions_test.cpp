// Real replies of each Hadoop version. The expected numbers follow from
// tools/cluster/testcluster/known_load.py.
#include <array>

#include <gmock/gmock.h>

#include "fedq/engine/snapshot.h"
#include "fedq/io/yarn/audit.h"
#include "fedq/io/yarn/saved.h"

#include "refusal.h"
#include "support/local_quotas.h"

namespace fedq::yarn {
namespace {

namespace fs = std::filesystem;

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

/// Memory, vcores, GPUs and scratch.
using Four = std::array<Amount, 4>;

std::shared_ptr<Source> replies_in(const std::string& folder, const std::string& left_out = "") {
  std::vector<fs::path> files;
  for (const fs::directory_entry& file :
       fs::directory_iterator(fs::path(FEDQ_SOURCE_DIR) / "tests/io/recordings" / folder)) {
    if (file.path().filename() != left_out) files.push_back(file);
  }
  return saved_source(files);
}

/// What one poll says.
class Site {
 public:
  explicit Site(std::shared_ptr<Source> source, const std::string& partition = "")
      : poll(make_feeds(std::array{SubClusterSource{"here", std::move(source)}}, {.partition = partition})
                 .front()
                 ->poll({})),
        federation_(make_federation({.sub_clusters = {poll.change}})) {}

  Four capacity() const { return four(poll.change.capacity); }
  Four guaranteed(const std::string& path) const {
    return LocalQuotas(poll.change, "root." + path).guaranteed;
  }
  Four max(const std::string& path) const { return LocalQuotas(poll.change, "root." + path).max; }
  std::pair<Four, Four> load(const std::string& path) const {
    return {four(cell(path).used), four(cell(path).pending)};
  }
  CellSettings rules(const std::string& path) const {
    return federation_.settings(federation_.queue("root." + path), SubClusterId{0});
  }
  /// The queues for which a flag is set.
  std::vector<std::string> where(bool CellSettings::*flag, bool value = true) const {
    std::vector<std::string> paths;
    for (const CellChange& each : poll.change.cells) {
      if (rules(each.queue.substr(5)).*flag == value) paths.push_back(each.queue.substr(5));
    }
    std::ranges::sort(paths);
    return paths;
  }

  Poll poll;

 private:
  static Four four(const std::optional<AmountMap>& map) {
    Four amounts{};
    std::size_t at = 0;
    for (const char* const name : {"memory-mb", "vcores", "yarn.io/gpu", "scratch"})
      amounts[at++] = map && map->contains(name) ? map->at(name) : 0;
    return amounts;
  }

  const CellChange& cell(const std::string& path) const {
    const auto found = std::ranges::find(poll.change.cells, "root." + path, &CellChange::queue);
    if (found == poll.change.cells.end()) throw std::logic_error("there is no " + path);
    return *found;
  }

  Federation federation_;
};

std::pair<Four, Four> load(Four used, Four pending = {}) { return {used, pending}; }

class EachVersion : public testing::TestWithParam<std::string> {
 protected:
  std::shared_ptr<Source> replies(const std::string& kind) const {
    return replies_in(GetParam() + "/" + kind);
  }
  bool has_jmx() const { return GetParam() != "closed-jmx"; }
  bool has_priorities() const { return GetParam() != "hadoop-2.10.2" && GetParam() != "hadoop-3.1.1"; }
};

INSTANTIATE_TEST_SUITE_P(Yarn, EachVersion,
                         testing::Values("hadoop-2.10.2", "hadoop-3.1.1", "hadoop-3.3.6", "hadoop-3.4.2",
                                         "hadoop-3.5.0", "closed-jmx"));

TEST_P(EachVersion, GivesTheCapacitySchedulersAmounts) {
  const Site site(replies("capacity"));
  EXPECT_EQ(site.capacity(), (Four{204800, 200, 40, 2000}));
  EXPECT_EQ(site.guaranteed("prod.etl"), (Four{61440, 60, 12, 600}));
  EXPECT_EQ(site.guaranteed("prod.train"), (Four{40960, 40, 8, 400}));
  EXPECT_EQ(site.max("adhoc"), (Four{81920, 80, 16, 800}));
  EXPECT_EQ(site.load("prod.etl"), load({65536, 16}, {57344, 14}));
  EXPECT_EQ(site.load("prod.train"), load({14336, 10, 4}));
  EXPECT_EQ(site.load("adhoc"), load({40960, 10}, {16384, 4}));
  EXPECT_EQ(site.load("masters"), load({12288, 2}, {6144, 1}));
  EXPECT_EQ(site.poll.fairness, Fairness::kDominant);
  EXPECT_THAT(site.poll.warnings,
              AllOf(SizeIs(has_priorities() ? 0 : 1), Each(HasSubstr("priorities are unknown"))));
}

TEST_P(EachVersion, GivesTheCapacitySchedulersRules) {
  const Site site(replies("capacity"));
  EXPECT_EQ(site.rules("prod.etl").user_limit, 1);
  EXPECT_EQ(site.rules("prod.train").user_limit, 3 * 1.5);
  // Ada may hold half of the guarantee, and Bob is content with 8 of its 60 GiB.
  EXPECT_NEAR(site.rules("adhoc").user_limit.value(), 0.5 + 8.0 / 60, 1e-6);
  EXPECT_THAT(site.where(&CellSettings::preemptable, false), ElementsAre("adhoc"));
  EXPECT_THAT(site.where(&CellSettings::at_am_limit), ElementsAre("masters"));
  EXPECT_THAT(site.where(&CellSettings::at_application_limit), IsEmpty());
  EXPECT_THAT(site.where(&CellSettings::closed), ElementsAre("closed", "few"));
  EXPECT_EQ(site.rules("prod.etl").priority, has_priorities() ? 2 : 0);
  EXPECT_EQ(site.rules("prod.train").priority, has_priorities() ? 1 : 0);
  EXPECT_EQ(site.rules("adhoc").priority, 0) << "the root orders by utilization";
}

TEST_P(EachVersion, GivesALabelledPartition) {
  const Site site(replies("capacity"), "fast");
  EXPECT_EQ(site.capacity(), (Four{40960, 40, 8, 400}));
  EXPECT_EQ(site.guaranteed("prod.etl"), (Four{30720, 30, 6, 300}));
  EXPECT_EQ(site.load("prod.etl"), load({}));
  EXPECT_EQ(site.load("prod.train"), load({6144, 6}));
  EXPECT_EQ(site.max("adhoc"), Four{});
  EXPECT_THAT(site.where(&CellSettings::at_am_limit), IsEmpty());
}

TEST_P(EachVersion, GivesTheFairSchedulersAmountsAndRules) {
  const Site site(replies("fair"));
  EXPECT_EQ(site.capacity(), (Four{102400, 100, 20, 1000}));
  EXPECT_EQ(site.load("prod.etl"), load({20480, 10, 10}));
  EXPECT_EQ(site.load("prod.train"), load({43008, 42}, {38912, 38}));
  EXPECT_GE(site.guaranteed("idle")[2], 9) << "10 weights in 21 of 20 GPUs, or more";
  const auto weight = [&](const std::string& path) { return site.rules(path).weight.value(); };
  for (const auto& [path, times_few] : {std::pair{"prod", 5}, {"adhoc", 2}, {"masters", 2}, {"idle", 10}})
    EXPECT_DOUBLE_EQ(weight(path) / weight("few"), times_few) << path;
  EXPECT_THAT(site.where(&CellSettings::at_am_limit), ElementsAre("masters"));
  EXPECT_THAT(site.where(&CellSettings::at_application_limit), ElementsAre("few"));
  EXPECT_FALSE(site.rules("prod.train").preemptable) << "preemption is off";
  if (has_jmx()) {
    EXPECT_EQ(site.load("adhoc"), load({30720, 15}, {10240, 5}));
  } else {
    EXPECT_THAT(site.poll.warnings, Contains(HasSubstr("whether preemption is on is unknown")));
    EXPECT_THAT(site.poll.warnings, Contains(HasSubstr("root.adhoc may have more pending")));
  }
}

TEST_P(EachVersion, PassesTheAudit) {
  for (const char* const kind : {"capacity", "fair"}) {
    for (const Finding& finding :
         audit(std::array{SubClusterSource{"here", replies(kind)}}, {.jmx_cache = {}}).findings)
      EXPECT_NE(finding.severity, Severity::kError) << kind << ": " << finding.message;
  }
}

TEST(YarnVersions, WithoutTheClustersInfoOnlyANewTreeVouchesForTheBeans) {
  const auto not_checked = [](const std::string& version, const std::vector<std::string>& more = {}) {
    const fs::path folder = fs::path(FEDQ_SOURCE_DIR) / "tests/io/recordings" / version / "capacity";
    std::vector<fs::path> files{folder / "scheduler.json", folder / "queue-beans.json"};
    for (const std::string& name : more) files.push_back(folder / name);
    std::string messages;
    for (const Finding& finding :
         audit(std::array{SubClusterSource{"here", saved_source(files)}}, {.partition = "", .jmx_cache = {}})
             .findings) {
      if (finding.kind == FindingKind::kNotChecked) messages += finding.message;
    }
    return messages;
  };
  EXPECT_EQ(not_checked("hadoop-3.4.2"), "");
  EXPECT_EQ(not_checked("hadoop-3.5.0"), "");
  for (const char* const version : {"hadoop-3.1.1", "hadoop-3.3.6"}) {
    EXPECT_THAT(not_checked(version),
                AllOf(HasSubstr("version is unknown"), HasSubstr("/ws/v1/cluster/info")))
        << version;
  }
  EXPECT_EQ(not_checked("hadoop-3.3.6", {"cluster-info.json"}), "");
  EXPECT_THAT(not_checked("hadoop-3.1.1", {"cluster-info.json"}),
              HasSubstr("they do not tell the partitions"));
}

TEST(YarnVersions, AFullClusterKeepsItsSizeAndLentNodesLeaveNothingPending) {
  for (const std::string version : {"hadoop-2.10.2", "hadoop-3.1.1"}) {
    const Site full(replies_in(version + "/capacity-full"));
    EXPECT_EQ(full.capacity(), (Four{204800, 200, 40, 2000})) << version;
    EXPECT_EQ(full.load("prod.train"), load({204800, 50}, {24576, 6})) << version;
    const auto lending = replies_in(version + "/capacity-lending");
    EXPECT_EQ(Site(lending).load("prod.train"), load({204800, 50})) << version;
    const Site spare(lending, "spare");
    EXPECT_EQ(spare.capacity(), (Four{40960, 40, 8, 400})) << version;
    EXPECT_EQ(spare.load("prod.train"), load({24576, 6})) << version;
  }
}

TEST(YarnVersions, Hadoop2HasItsSizesInItsBeansToo) {
  const auto without_nodes = replies_in("hadoop-2.10.2/capacity", "nodes.json");
  EXPECT_EQ(Site(without_nodes).capacity(), (Four{204800, 200, 40, 2000}));
  EXPECT_EQ(Site(without_nodes, "fast").capacity(), (Four{40960, 40, 8, 400}));
}

TEST(YarnVersions, Hadoop2SaysWhichReplyItsLabelsNeed) {
  const fs::path folder = fs::path(FEDQ_SOURCE_DIR) / "tests/io/recordings/hadoop-2.10.2/capacity";
  const auto bare = saved_source(std::array{folder / "scheduler.json", folder / "cluster-metrics.json"});
  for (const char* const partition : {"", "fast"})
    EXPECT_THAT(refusal([&] { Site(bare, partition); }), HasSubstr("/ws/v1/cluster/nodes")) << partition;
}

TEST(YarnVersions, Hadoop27IsRefusedByName) {
  for (const std::string kind : {"capacity", "capacity-full", "fair"}) {
    EXPECT_THAT(refusal([&] { Site(replies_in("hadoop-2.7.7/" + kind)); }),
                AllOf(HasSubstr("Hadoop 2.7 or older"), HasSubstr("fedq reads Hadoop 2.10 and later")))
        << kind;
  }
}

}  // namespace
}  // namespace fedq::yarn
