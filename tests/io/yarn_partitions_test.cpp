// Every partition from one poll. The expected numbers follow from tools/cluster/testcluster/labelled_load.py.
#include <array>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fedq/engine/snapshot.h"
#include "fedq/engine/solve.h"
#include "fedq/io/scenario.h"
#include "fedq/io/time.h"
#include "fedq/io/yarn/audit.h"
#include "fedq/io/yarn/saved.h"
#include "fedq/io/yarn/scheduler.h"
#include "fedq/model/partitions.h"

#include "refusal.h"
#include "support/scratch_folder.h"
#include "support/yarn_sources.h"

namespace fedq::yarn {
namespace {

namespace fs = std::filesystem;

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::Pair;

constexpr Amount kGib = 1024;
constexpr SubClusterId kHere{0};
const Amounts kNode{40960, 40, 8, 400};

/// It answers each query apart, as a ResourceManager does.
std::shared_ptr<CannedSource> labelled(const std::string& folder = "labels-3.4.2") {
  auto source = recording(folder);
  for (const auto& [topic, name] : {std::pair{Topic::kLabelBeans, "partition-beans.json"},
                                    {Topic::kNodeLabels, "node-labels.json"},
                                    {Topic::kClusterMetrics, "cluster-metrics.json"},
                                    {Topic::kNodes, "nodes.json"}}) {
    const std::ifstream file(fs::path(FEDQ_SOURCE_DIR) / "tests/io/recordings" / folder / name);
    if (file) source->bodies[topic] = (std::ostringstream() << file.rdbuf()).str();
  }
  return source;
}

/// The tree, the beans and the metrics alone.
std::shared_ptr<Source> three_replies(const std::string& folder) {
  std::vector<fs::path> files;
  for (const char* const name :
       {"scheduler.json", "queue-beans.json", "partition-beans.json", "cluster-metrics.json"}) {
    const fs::path file = fs::path(FEDQ_SOURCE_DIR) / "tests/io/recordings" / folder / name;
    if (fs::exists(file)) files.push_back(file);
  }
  return saved_source(files);
}

std::shared_ptr<Feed> feed_on(std::shared_ptr<Source> source, std::optional<std::string> partition = {}) {
  return make_feeds(std::array{SubClusterSource{"here", std::move(source)}}, {std::move(partition)}).front();
}

Federation snapshot_of(std::shared_ptr<Source> source) {
  const Snapshot taken = take_snapshot(std::array{feed_on(std::move(source))});
  if (!taken.federation) throw std::runtime_error(taken.readings[0].error.value());
  return *taken.federation;
}

std::string text_of(const Federation& federation) {
  std::ostringstream out;
  write_scenario(federation, out);
  return out.str();
}

const CellChange& cell_in(const SubClusterChange& change, const std::string& name) {
  const auto found = std::ranges::find(change.cells, "root." + name, &CellChange::queue);
  if (found == change.cells.end()) throw std::logic_error("no change to " + name);
  return *found;
}

/// Capacity, used and pending of each partition, in GiB.
std::map<std::string, std::array<Amount, 3>> totals_of(const Federation& whole) {
  std::map<std::string, std::array<Amount, 3>> totals;
  for (const Federation& each : every_partition(whole)) {
    const ResourceId memory = each.resource("memory-mb");
    totals[std::string(each.partition())] = {each.capacity(memory) / kGib,
                                             each.used(kRoot, kHere, memory) / kGib,
                                             each.pending(kRoot, kHere, memory) / kGib};
  }
  return totals;
}

Amount preempted_gib(const Federation& whole, const std::string& label, const std::string& queue) {
  const Federation one = only_partition(whole, label);
  return solve(one).preempt(one.queue("root." + queue), one.resource("memory-mb")) / kGib;
}

void edit_label_bean(CannedSource& source, const std::string& label, const std::string& queue,
                     std::string_view old, std::string_view replacement) {
  source.edit(Topic::kLabelBeans, fmt::format("partition={},q0=root,q1={}\"", label, queue), old,
              replacement);
}

class EachLabelledVersion : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Yarn, EachLabelledVersion,
                         testing::Values("labels-2.10.2", "labels-3.1.1", "labels-3.3.6", "labels-3.4.2",
                                         "labels-3.5.0"));

TEST_P(EachLabelledVersion, CountsWorkOnceWhereItRuns) {
  EXPECT_THAT(totals_of(snapshot_of(labelled(GetParam()))),
              ElementsAre(Pair("", ElementsAre(200, 200, 8)), Pair("cold", ElementsAre(40, 0, 0)),
                          Pair("fast", ElementsAre(40, 40, 8)), Pair("spare", ElementsAre(40, 40, 0))));
}

TEST_P(EachLabelledVersion, AsksForEachReplyOnce) {
  const auto source = labelled(GetParam());
  feed_on(source)->poll({});
  EXPECT_THAT(source->reads, testing::Each(Pair(testing::_, 1)));
  EXPECT_EQ(source->reads.contains(Topic::kNodes), GetParam() < "labels-3.4") << "later labels have a size";
}

TEST_P(EachLabelledVersion, APickedLabelIsItsEntryInTheWholePoll) {
  const Poll whole = feed_on(labelled(GetParam()))->poll({});
  const Poll top = feed_on(labelled(GetParam()), "")->poll({});
  EXPECT_EQ(top.change, whole.change);
  EXPECT_THAT(top.partitions, IsEmpty());
  ASSERT_THAT(whole.partitions, ElementsAre(Key("cold"), Key("fast"), Key("spare")));
  for (const auto& [label, partition] : whole.partitions) {
    EXPECT_EQ(feed_on(labelled(GetParam()), label)->poll({}).change, partition.change) << label;
    EXPECT_THAT(partition.warnings, IsEmpty()) << "those about the ResourceManager stand at the top level";
  }
}

TEST_P(EachLabelledVersion, StatesWhatIsLentAndDefaultLabels) {
  for (const auto& source : {std::shared_ptr<Source>(labelled(GetParam())), three_replies(GetParam())}) {
    const Poll poll = feed_on(source)->poll({});
    const SubClusterChange& spare = poll.partitions.at("spare").change;
    EXPECT_EQ(spare.shareable, true);
    EXPECT_EQ(cell_in(spare, "logs").unlabelled, true);
    EXPECT_EQ(cell_in(spare, "logs").max, std::nullopt);
    EXPECT_EQ(cell_in(spare, "logs").containers, (Containers{5, 0}));
    EXPECT_EQ(cell_in(spare, "etl").unlabelled, std::nullopt);
    EXPECT_EQ(cell_in(spare, "etl").max.value().at("memory-mb"), Quota::of(20 * kGib)) << "twice its own";
    EXPECT_EQ(cell_in(spare, "etl").max.value().at("vcores"), Quota::of(Percentage{25}));
    const SubClusterChange& fast = poll.partitions.at("fast").change;
    EXPECT_EQ(fast.shareable, std::nullopt);
    EXPECT_EQ(cell_in(fast, "logs").unlabelled, std::nullopt);
    EXPECT_EQ(cell_in(fast, "logs").max.value().at(kEveryResource), Quota::of(Percentage{0}));
    EXPECT_EQ(cell_in(fast, "train").default_label, std::nullopt);
    EXPECT_EQ(cell_in(poll.change, "train").default_label.value(), "fast");
    EXPECT_EQ(cell_in(poll.change, "logs").default_label, std::nullopt);
    for (const char* const queue : {"logs", "etl"})
      EXPECT_EQ(preempted_gib(snapshot_of(source), "spare", queue), 0) << queue;
  }
}

TEST_P(EachLabelledVersion, SizesNeedNeitherNodesNorLabels) {
  const Schedulers all = read_schedulers(*three_replies(GetParam()), {});
  ASSERT_THAT(all, ElementsAre(Key(""), Key("fast"), Key("spare")));
  EXPECT_THAT(all.at("").capacity, ElementsAre(204800, 200, 40, 2000));
  EXPECT_EQ(all.at("fast").capacity, kNode);
  EXPECT_EQ(all.at("spare").capacity, kNode);
  EXPECT_THAT(all.at("").warnings, ElementsAre(AllOf(HasSubstr("40960 MB"), HasSubstr("get-node-labels"))))
      << "only that reply names cold";
}

TEST_P(EachLabelledVersion, PassesTheAudit) {
  const auto source = labelled(GetParam());
  const Audit result = audit(std::array{SubClusterSource{"here", source}}, {.jmx_cache = {}});
  EXPECT_EQ(result.count(Severity::kError) + result.count(Severity::kWarning), 0);
  EXPECT_EQ(source->reads[Topic::kScheduler], 1);
}

TEST(YarnPartitions, ALabelOnWhichTheRootHasNoCapacityHasWhatTheOthersLeave) {
  for (const std::string version : {"hadoop-2.10.2", "hadoop-3.1.1"}) {
    const Schedulers all = read_schedulers(*three_replies(version + "/capacity-lending"), {});
    EXPECT_EQ(all.at("spare").capacity, kNode) << version;
    for (const auto& [label, scheduler] : all) EXPECT_THAT(scheduler.warnings, IsEmpty()) << version << label;
  }
}

/// Hadoop 2 with the default calculator: 1,000 MB without a label, and `a` and `b`, which have 3,000
/// together.
std::shared_ptr<CannedSource> percentages_only(int used_on_a) {
  auto source = std::make_shared<CannedSource>();
  const std::string capacities =
      fmt::format(R"("capacities":{{"queueCapacitiesByPartition":[{{"partitionName":"",{0}}},)"
                  R"({{"partitionName":"a",{0},"absoluteUsedCapacity":{1}}},{{"partitionName":"b",{0}}}]}})",
                  R"("absoluteCapacity":100,"absoluteMaxCapacity":100)", used_on_a / 20.0);
  source->bodies[Topic::kScheduler] = fmt::format(
      R"({{"scheduler":{{"schedulerInfo":{{"type":"capacityScheduler","queueName":"root",{0},"queues":{{"queue":)"
      R"({{"queueName":"q","pendingContainers":0,{0},"resources":{{"resourceUsagesByPartition":)"
      R"({{"partitionName":"a","used":{{"memory":{1},"vCores":1}}}}}}}}}}}}}}}})",
      capacities, used_on_a);
  source->bodies[Topic::kClusterMetrics] =
      R"({"clusterMetrics":{"totalMB":1000,"totalVirtualCores":10,)"
      R"("totalClusterResourcesAcrossPartition":{"memory":4000,"vCores":70}}})";
  return source;
}

TEST(YarnPartitions, ASizeThatIsAnEstimateSaysSo) {
  const Schedulers all = read_schedulers(*percentages_only(500), {});
  // 500 MB are a quarter of a. The labels share 60 vcores as they do their memory.
  EXPECT_THAT(all.at("a").capacity, ElementsAre(2000, 40));
  EXPECT_THAT(all.at("b").capacity, ElementsAre(1000, 20));
  EXPECT_THAT(all.at("a").warnings,
              ElementsAre(AllOf(HasSubstr("estimate"), HasSubstr("/ws/v1/cluster/nodes"))));
}

TEST(YarnPartitions, ACustomResourceThatLabelsMustShareCostsNoneOfThem) {
  const auto source = percentages_only(500);
  const std::string gpus =
      R"(,"resourceInformations":{"resourceInformation":[{"name":"gpu","units":"","value":)";
  source->edit(Topic::kScheduler, "resourceUsages", R"("vCores":1)", R"("vCores":1)" + gpus + "0}]}");
  source->edit(Topic::kClusterMetrics, "Across", R"("vCores":70)", R"("vCores":70)" + gpus + "8}]}");
  EXPECT_THAT(refusal([&] { read_schedulers(*source, {}); }), HasSubstr("/ws/v1/cluster/nodes"));

  source->bodies[Topic::kQueueBeans] =
      R"({"beans":[{"name":"Hadoop:service=ResourceManager,name=PartitionQueueMetrics,partition=,q0=root",)"
      R"("tag.Partition":"","AvailableMB":1000,"AllocatedMB":0,"AvailableResource.gpu":2,"AllocatedResource.gpu":0}]})";
  const Schedulers all = read_schedulers(*source, {});
  EXPECT_EQ(all.at("a").capacity[kFirstCustom], (8 - 2) * 2000 / 3000);
  EXPECT_THAT(all.at("a").warnings, Contains(HasSubstr("estimate")));
}

TEST(YarnPartitions, ALabelWhoseRootsBeanIsAllZeroHasNoNodes) {
  const auto source = percentages_only(0);
  source->bodies[Topic::kQueueBeans] =
      R"({"beans":[{"name":"Hadoop:service=ResourceManager,name=PartitionQueueMetrics,partition=a,q0=root",)"
      R"("tag.Partition":"a","tag.Queue":"root","AvailableMB":0,"AllocatedMB":0,"ReservedMB":0}]})";
  const Schedulers all = read_schedulers(*source, {});
  EXPECT_THAT(all.at("a").capacity, ElementsAre(0, 0));
  EXPECT_THAT(all.at("b").capacity, ElementsAre(3000, 60));
}

TEST(YarnPartitions, ALabelWhoseSizeCannotBeKnownIsLeftOutUnlessItIsPicked) {
  const Poll poll = feed_on(percentages_only(0))->poll({});
  EXPECT_THAT(poll.partitions, IsEmpty());
  EXPECT_THAT(poll.warnings,
              ElementsAre(AllOf(HasSubstr(R"("a" is left out)"), HasSubstr("/ws/v1/cluster/nodes")),
                          HasSubstr(R"("b" is left out)")));
  EXPECT_THAT(refusal([] { feed_on(percentages_only(0), "a")->poll({}); }),
              HasSubstr("/ws/v1/cluster/nodes"));
}

TEST(YarnPartitions, ASteadyPollReadsNoTreeAndReportsOnlyWhatChanged) {
  const auto source = labelled();
  const auto feed = feed_on(source);
  feed->poll({});
  source->reads.clear();
  edit_label_bean(*source, "fast", "train", R"("PendingMB":8192)", R"("PendingMB":4096)");
  const Poll poll = feed->poll({});
  EXPECT_THAT(source->reads, ElementsAre(Pair(Topic::kQueueBeans, 1), Pair(Topic::kLabelBeans, 1),
                                         Pair(Topic::kHealthBeans, 1)));
  EXPECT_TRUE(poll.change.empty() && poll.partitions.at("spare").change.empty());
  EXPECT_THAT(poll.partitions.at("fast").change.cells,
              ElementsAre(CellChange{.queue = "root.train",
                                     .pending = AmountMap{{"memory-mb", 4096}, {"vcores", 2}}}));
  feed->reset();
  EXPECT_TRUE(feed->poll({}).partitions.at("fast").change.whole);
}

TEST(YarnPartitions, NothingIsAskedAboutLabelsWhereThereAreNone) {
  for (const char* const id : {"west", "south"}) {
    const auto source = recording(id);
    source->bodies[Topic::kLabelBeans] = source->bodies[Topic::kNodeLabels] = "not to be read";
    const auto feed = feed_on(source);
    for (int poll = 0; poll < 2; ++poll) EXPECT_THAT(feed->poll({}).partitions, IsEmpty()) << id;
    EXPECT_THAT(source->reads,
                AllOf(Not(Contains(Key(Topic::kLabelBeans))), Not(Contains(Key(Topic::kNodeLabels)))));
  }
}

TEST(YarnPartitions, ALabelThatNoQueueKnowsShowsInTheClustersMemory) {
  const auto west = recording("west");
  west->bodies[Topic::kHealthBeans] =
      R"({"beans":[{"name":"Hadoop:service=ResourceManager,name=ClusterMetrics","CapabilityMB":204800}]})";
  west->bodies[Topic::kNodeLabels] = labelled()->bodies.at(Topic::kNodeLabels);
  EXPECT_EQ(feed_on(west)->poll({}).partitions.at("spare").change.shareable, true);
  // Each call of /validate inflates that gauge, so there may be no label after all.
  for (const char* const none : {"null", "{}", R"({"nodeLabelsInfo":""})"}) {
    west->bodies[Topic::kNodeLabels] = none;
    EXPECT_THAT(feed_on(west)->poll({}).partitions, IsEmpty()) << none;
  }
}

TEST(YarnPartitions, ALabelWithoutNodesIsListedFromItsFirstLoadOn) {
  const auto source = labelled();
  source->edit(Topic::kNodeLabels, R"("name":"cold")", R"("memory":"40960")", R"("memory":"0")");
  const auto feed = feed_on(source);
  EXPECT_THAT(feed->poll({}).partitions, Not(Contains(Key("cold"))));
  source->edit(
      Topic::kLabelBeans, "", "[",
      R"([{"name":"Hadoop:service=ResourceManager,name=PartitionQueueMetrics,partition=cold,q0=root,q1=etl",)"
      R"("tag.Partition":"cold","tag.Queue":"root.etl","PendingMB":77},)");
  EXPECT_TRUE(feed->poll({}).partitions.at("cold").change.whole);
  source->edit(Topic::kLabelBeans, "", R"("PendingMB":77)", R"("PendingMB":0)");
  EXPECT_EQ(cell_in(feed->poll({}).partitions.at("cold").change, "etl").pending, AmountMap());
  EXPECT_TRUE(feed->poll({}).partitions.at("cold").change.empty());
}

TEST(YarnLending, LentNodesAreTakenBackOnlyForLabelledWorkThatWaits) {
  const auto source = labelled();
  edit_label_bean(*source, "spare", "vision", R"("PendingMB":0)", R"("PendingMB":16384)");
  edit_label_bean(*source, "spare", "vision", R"("PendingVCores":0)", R"("PendingVCores":4)");
  EXPECT_EQ(preempted_gib(snapshot_of(source), "spare", "logs"), 16);
  EXPECT_EQ(preempted_gib(snapshot_of(source), "spare", "etl"), 0);
}

TEST(YarnLending, ARaisedMaxFollowsTheLoadBackDown) {
  const auto source = labelled();
  const auto feed = feed_on(source, "spare");
  Federation followed = take_snapshot(std::array{feed}).federation.value();
  std::string before = "20480";
  for (const auto& [used, max] : {std::pair{"12288", Quota::of(12288)},
                                  {"4096", Quota::of(Percentage{25})},
                                  {"16384", Quota::of(16384)}}) {
    edit_label_bean(*source, "spare", "etl", R"("AllocatedMB":)" + before,
                    std::string(R"("AllocatedMB":)") + used);
    before = used;
    const SubClusterChange change = feed->poll({}).change;
    EXPECT_EQ(cell_in(change, "etl").max.value().at(max.is_amount() ? "memory-mb" : kEveryResource), max);
    followed = apply_delta(followed, {.sub_clusters = {change}});
    EXPECT_EQ(text_of(followed),
              text_of(take_snapshot(std::array{feed_on(source, "spare")}).federation.value()));
  }
}

TEST(YarnLending, AnExclusiveLabelLendsNothingWhateverIsSeenThere) {
  const auto source = labelled();
  source->edit(Topic::kNodeLabels, "", R"("exclusivity":"false")", R"("exclusivity":"true")");
  EXPECT_EQ(preempted_gib(snapshot_of(source), "spare", "logs"), 20);
  EXPECT_EQ(preempted_gib(snapshot_of(source), "spare", "etl"), 10) << "its max is 10 GiB";
}

TEST(YarnLending, LabelsThatAreTurnedAwayCostAWarningAndAnyOtherFailureThePoll) {
  struct Gateway final : CannedSource {
    Reply get(Topic topic, std::string_view target, const std::stop_token& stop) override {
      if (topic == Topic::kNodeLabels) throw TurnedAway("404");
      return CannedSource::get(topic, target, stop);
    }
  };
  const auto source = std::make_shared<Gateway>();
  source->bodies = labelled()->bodies;
  const auto feed = feed_on(source);
  const Poll poll = feed->poll({});
  EXPECT_THAT(poll.warnings, ElementsAre(HasSubstr("its node labels cannot be read")));
  EXPECT_EQ(poll.partitions.at("spare").change.shareable, true);
  edit_label_bean(*source, "spare", "logs", R"("AllocatedMB":20480)", R"("AllocatedMB":0)");
  EXPECT_EQ(feed->poll({}).partitions.at("spare").change.shareable, std::nullopt)
      << "it has been seen to lend";

  for (const Topic topic : {Topic::kNodeLabels, Topic::kLabelBeans}) {
    const auto broken = labelled();
    broken->bodies[topic] = "<html>";
    EXPECT_THROW(feed_on(broken)->poll({}), ClusterError);
  }
}

TEST(YarnDefaultLabels, AParentStatesThatOfTheChildrenThatItWouldCreate) {
  const auto labels_with = [](const std::string& fields) {
    const auto east = recording("east");
    east->edit(Topic::kScheduler, "", R"("queueName":"users")",
               fields + R"(,"autoCreationEligibility":"flexible","queueName":"users")");
    const SubClusterChange change = feed_on(east)->poll({}).change;
    const auto stated = [&](const std::string& name) {
      return cell_in(change, name).default_label.value_or(std::nullopt).value_or("unstated");
    };
    return std::pair(stated("users"), stated("users.notebooks"));
  };
  const auto in_template = [](const std::string& key, const std::string& value) {
    return fmt::format(R"("autoQueueLeafTemplateProperties":{{"property":{{"name":"{}","value":"{}"}}}})",
                       key, value);
  };
  const std::string own = R"("defaultNodeLabelExpression":"fast")";
  EXPECT_THAT(labels_with(own), Pair("fast", "")) << "its present child has none";
  EXPECT_THAT(labels_with(in_template("default-node-label-expression", " fast")), Pair("fast", ""));
  EXPECT_THAT(labels_with(own + "," + in_template("accessible-node-labels", "ssd, fast")), Pair("fast", ""));
  EXPECT_THAT(labels_with(own + "," + in_template("accessible-node-labels", "ssd")),
              Pair("unstated", "unstated"));
}

TEST(YarnPartitionAudit, NamesTheLabelAndRepeatsNothing) {
  const auto source = labelled();
  edit_label_bean(*source, "fast", "train", R"("PendingMB":8192)", R"("PendingMB":4096)");
  source->edit(Topic::kLabelBeans, R"(partition=fast,q0=root")", R"("PendingMB":8192)",
               R"("PendingMB":4096)");
  const std::string old = R"(q0=root,q1=old","tag.Queue":"root.old"},)";
  source->edit(Topic::kQueueBeans, "", "[",
               R"([{"name":"Hadoop:service=ResourceManager,name=QueueMetrics,)" + old);
  source->edit(
      Topic::kLabelBeans, "", "[",
      R"([{"tag.Partition":"fast","name":"Hadoop:service=ResourceManager,name=PartitionQueueMetrics,)" + old);
  const Audit result = audit(std::array{SubClusterSource{"here", source}}, {.jmx_cache = {}});
  std::vector<std::string> lines;
  for (const Finding& each : result.findings) {
    if (each.kind != FindingKind::kChildrenSum) lines.push_back(each.partition + ": " + each.message);
  }
  EXPECT_THAT(lines,
              ElementsAre(R"(fast: In partition "fast", root.train has 4096 memory-mb pending in JMX, but )"
                          "8192 in REST.",
                          testing::StartsWith(": root.old no longer exists")));
  std::ostringstream out;
  write_json(result, out);
  EXPECT_THAT(out.str(), HasSubstr(R"("subCluster":"here","partition":"fast","queue":"root.train")"));
  EXPECT_EQ(audit(std::array{SubClusterSource{"here", source}}, {"", {}}).count(Severity::kError), 0);
}

TEST(YarnPartitionAudit, AParentsBeanOnALabelMayLackItsChildrenButNotExceedThem) {
  const auto source = labelled("hadoop-2.10.2/capacity-lending");
  const auto run = [&] { return audit(std::array{SubClusterSource{"here", source}}, {.jmx_cache = {}}); };
  EXPECT_THAT(run().findings,
              ElementsAre(testing::Field(&Finding::message, HasSubstr("root.prod has less"))));
  EXPECT_EQ(run().count(Severity::kError), 0);
  source->edit(Topic::kLabelBeans, R"(partition=fast,q0=root")", R"("AllocatedMB":0)", R"("AllocatedMB":1)");
  EXPECT_EQ(run().count(Severity::kError), 1);
}

TEST(YarnPartitionAudit, SavedRepliesWithoutTheLabelsBeansAreNoError) {
  const auto source = labelled();
  source->bodies.erase(Topic::kLabelBeans);
  const Audit result = audit(std::array{SubClusterSource{"here", source}}, {.jmx_cache = {}});
  EXPECT_THAT(
      result.findings,
      AllOf(testing::SizeIs(3), testing::Each(testing::Field(&Finding::kind, FindingKind::kNotChecked))));
}

TEST(YarnPartitionRecording, ReplaysEveryPartitionAndItsTime) {
  const test::ScratchFolder folder;
  const Time time = parse_time("2026-03-01T09:30:00.250Z");
  const Recorder recorder(folder / "all", {.sources = {{"here", labelled("labels-3.3.6")}}});
  const std::string live = text_of(snapshot_of(recorder.sources()[0].source));
  recorder.save(/*allow_partial=*/false, time);
  const Recording replay = read_recording(folder / "all");
  EXPECT_EQ(replay.partition, std::nullopt);
  EXPECT_EQ(replay.time, time);
  EXPECT_EQ(text_of(snapshot_of(replay.sources[0].source)), live);

  const Recording earlier =
      read_recording(fs::path(FEDQ_SOURCE_DIR) / "tests/io/written-by-15d8a4b/recording");
  EXPECT_EQ(earlier.partition, "");
  EXPECT_EQ(earlier.time, std::nullopt);
}

}  // namespace
}  // namespace fedq::yarn
