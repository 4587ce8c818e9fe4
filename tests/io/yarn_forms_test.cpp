// A snapshot states each guarantee and max in the form in which it is configured.
#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fedq/engine/capacity.h"
#include "fedq/engine/snapshot.h"
#include "fedq/engine/solve.h"
#include "fedq/io/scenario.h"
#include "fedq/io/yarn/saved.h"
#include "fedq/model/partitions.h"

#include "support/yarn_sources.h"

namespace fedq::yarn {
namespace {

using testing::HasSubstr;

/// Memory and vcores.
using Size = std::pair<Amount, Amount>;
constexpr Size kCluster{100'000, 100};

std::string json_of(Size size) { return fmt::format("{{'memory':{},'vCores':{}}}", size.first, size.second); }

/// `settings` are of the default partition's entry, and `more` of the queue.
std::string queue(const std::string& name, const std::string& settings, Size min, Size max = kCluster,
                  const std::string& more = "'state':''") {
  return fmt::format(
      "{{'queueName':'{}',{},'capacities':{{'queueCapacitiesByPartition':{{{},'effectiveMinResource':{},"
      "'effectiveMaxResource':{}}}}}}}",
      name, more, settings, json_of(min), json_of(max));
}

std::string absolute(Size min, Size max = {}) {
  return fmt::format("'configuredMinResource':{},'configuredMaxResource':{}", json_of(min), json_of(max));
}

std::string capacity_vector(const std::string& memory, const std::string& vcores) {
  return fmt::format(
      "'queueCapacityVectorInfo':{{'capacityVectorEntries':[{{'resourceName':'vcores','resourceValue':'{}'}},"
      "{{'resourceName':'memory-mb','resourceValue':'{}'}}]}}",
      vcores, memory);
}

std::string children(const std::vector<std::string>& queues) {
  return fmt::format("'queues':{{'queue':[{}]}}", fmt::join(queues, ","));
}

std::shared_ptr<CannedSource> rm_with(const std::vector<std::string>& queues, Size cluster = kCluster) {
  const auto rm = std::make_shared<CannedSource>();
  std::string& tree = rm->bodies[Topic::kScheduler];
  tree = fmt::format("{{'scheduler':{{'schedulerInfo':{}}}}}",
                     queue("root", "'capacity':100", cluster, cluster,
                           "'type':'capacityScheduler','mode':'percentage'," + children(queues)));
  std::ranges::replace(tree, '\'', '"');
  return rm;
}

Federation snapshot(std::shared_ptr<Source> source, const FeedOptions& options = {}) {
  return take_snapshot(make_feeds(std::array{SubClusterSource{"here", std::move(source)}}, options))
      .federation.value();
}

/// The sub-cluster, without quotation marks and layout.
std::string bare_text(const Federation& federation) {
  std::ostringstream out;
  write_scenario(federation, out);
  std::string text = out.str();
  std::erase_if(text, [](char each) { return each == '"' || each == ' ' || each == '\n'; });
  return text;
}

TEST(YarnForms, AreTheConfiguredOnesWhereTheyGiveWhatIsReported) {
  struct Case {
    std::string name;
    std::vector<std::string> queues;
    std::string stated;
    Size cluster = kCluster;
  };
  const std::string dynamic = "'creationMethod':'dynamicLegacy'";
  constexpr Size kHuge{4'000'000'000, 1'000'000};
  constexpr Size kHalf{50'000, 100};
  const std::vector<Case> cases{
      {"a float's noise, and its rounding",
       {queue("a", "'capacity':30.000002,'maxCapacity':70.0", {30'000, 30}, {69'999, 69})},
       "{name:a,guaranteed:30%,max:70%}"},
      {"every digit on a huge cluster",
       {queue("a", "'capacity':12.34567", {493'826'806, 123'456}, kHuge),
        queue("b", "'capacity':1.25E-4", {5000, 1}, kHuge)},
       "{name:a,guaranteed:12.34567%},{name:b,guaranteed:0.000125%}",
       kHuge},
      {"floats that were meant to add up to 100",
       {queue("a", "'capacity':33.33334", {33'333, 33}), queue("b", "'capacity':66.66667", {66'666, 66})},
       "{name:a,guaranteed:33.33333%},{name:b,guaranteed:66.66667%}"},
      {"weights",
       {queue("a", "'weight':0.1", {12'500, 12}), queue("b", "'weight':0.7", {87'500, 87})},
       "{name:a,guaranteed:12.5%},{name:b,guaranteed:87.5%}"},
      {"no nodes",
       {queue("a", "'capacity':40,'maxCapacity':60", {}, {}), queue("b", "'capacity':60", {}, {})},
       "{name:a,guaranteed:40%,max:60%},{name:b,guaranteed:60%}",
       {}},
      {"memory is scaled down by half, and so vcores are scaled up to the whole",
       {queue("a", absolute({40'000, 10}), {20'000, 20}, kHalf),
        queue("b", absolute({30'000, 20}), {15'000, 40}, kHalf),
        queue("c", absolute({30'000, 20}), {15'000, 40}, kHalf)},
       "{name:a,guaranteed:{memory-mb:40000,vcores:20%}},{name:b,guaranteed:{memory-mb:30000,vcores:40%}}",
       kHalf},
      {"the default calculator ignores a max without vcores",
       {queue("a", absolute({4096, 0}, {8192, 0}), {4096, 0}, {8192, 0})},
       "{name:a,guaranteed:{memory-mb:4096,vcores:0},max:{memory-mb:8192}}"},
      {"a max that is only the parent's",
       {queue("p", absolute({4096, 4}, {8192, 8}), {4096, 4}, {8192, 8},
              children({queue("a", absolute({4096, 4}, {8192, 8}), {4096, 4}, {8192, 8})}))},
       "{name:a,guaranteed:{memory-mb:4096,vcores:4}}"},
      {"the second auto-created queue finds nothing left",
       {queue("a", absolute({60'000, 60}), {60'000, 60}, kCluster, dynamic),
        queue("b", absolute({60'000, 60}), {0, 0}, kCluster, dynamic)},
       "{name:a,guaranteed:{memory-mb:60000,vcores:60}},{name:b,guaranteed:{memory-mb:0,vcores:0}}"},
      {"a quarter of what the amount leaves, and a weight for the rest",
       {queue("a", capacity_vector("20000.0", "50.0%"), {20'000, 50}),
        queue("b", capacity_vector("25.0%", "25.0%") + ",'capacity':20", {20'000, 25}),
        queue("c", capacity_vector("2.0w", "2.0w"), {60'000, 25})},
       "amountsFirst:true,queues:[{name:a,guaranteed:{memory-mb:20000,vcores:50%}},{name:b,guaranteed:25%},"
       "{name:c,guaranteed:{memory-mb:75%,vcores:25%}}"},
      {"percentages that were worked back from amounts",
       {queue("a",
              capacity_vector("11.100000381469727%", "11.100000381469727%") +
                  ",'capacity':11.099609,'maxCapacity':33.299805",
              {11'366, 11}, {34'099, 33})},
       "{name:a,guaranteed:11.1%,max:33.3%}",
       {102'400, 100}},
      {"the scheduler has cut the last of too many percentages",
       {queue("a", capacity_vector("70.0%", "70.0%"), {70'000, 70}),
        queue("b", capacity_vector("70.0%", "70.0%"), {30'000, 30})},
       "{name:a,guaranteed:70%},{name:b,guaranteed:30%}"},
      {"rounding at each level would leave no vcore, but 90% of 1.5% is one",
       {queue("p", "'capacity':0,'maxCapacity':1.5", {}, {1500, 1},
              children({queue("a", "'capacity':0,'maxCapacity':90", {}, {1350, 1})}))},
       "{name:a,guaranteed:0%,max:{memory-mb:90%}}"},
  };
  for (const Case& each : cases)
    EXPECT_THAT(bare_text(snapshot(rm_with(each.queues, each.cluster))), HasSubstr(each.stated)) << each.name;
}

TEST(YarnForms, KeepTheirFractionsAndDrawNoWarning) {
  std::vector<SubClusterSource> sources;
  for (const char* const id : {"v", "w", "x", "y", "z"}) {
    sources.push_back({id, rm_with({queue("a", "'capacity':10", {819, 0}, {8192, 8}),
                                    queue("b", "'capacity':90,'maxCapacity':90", {7372, 7}, {7372, 7})},
                                   {8192, 8})});
  }
  const Federation federation = take_snapshot(make_feeds(sources)).federation.value();
  const Solution solution = solve(federation);
  EXPECT_EQ(solution.guaranteed(federation.queue("root.a"), federation.resource("vcores")), 4);
  EXPECT_EQ(solution.warnings(), federation.warnings());
}

TEST(YarnForms, GiveTheReportedAmountsInEveryRecording) {
  namespace fs = std::filesystem;
  int partitions = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(FEDQ_SOURCE_DIR "/tests/io/recordings")) {
    if (file.filename() != "scheduler.json" || file.string().find("2.7.7") != std::string::npos) continue;
    const std::vector<fs::path> files(fs::directory_iterator(file.parent_path()), {});
    const Federation forms = snapshot(saved_source(files));
    for (const Federation& amounts :
         every_partition(snapshot(saved_source(files), {.states_amounts = true}))) {
      const Federation& stated = *find_partition(forms, amounts.partition());
      for (const ResourceId resource : amounts.resources()) {
        const auto [guarantees, maxima] = local_capacity(stated, resource);
        const auto [reported, reported_maxima] = local_capacity(amounts, resource);
        // The Fair Scheduler rounds its shares up, so the reported ones are scaled down too.
        const double rounding = file.parent_path().filename() == "fair" ? 1.5 : 1;
        EXPECT_LE((guarantees - reported).abs().maxCoeff(), rounding) << file << amounts.name(resource);
        EXPECT_LE((maxima - reported_maxima).abs().maxCoeff(), 1) << file << amounts.name(resource);
      }
      const auto warnings = [](const Federation& partition) {
        return solve(with_fairness(with_partitions(partition, {}), Fairness::kEach)).warnings().size();
      };
      EXPECT_LE(warnings(stated), warnings(amounts)) << file;
      ++partitions;
    }
  }
  EXPECT_GE(partitions, 40);
}

TEST(YarnForms, OfTheFairSchedulerArePercentagesUnlessAMinOrMaxHoldsThem) {
  EXPECT_THAT(
      bare_text(snapshot(recording("south"))),
      testing::AllOf(HasSubstr("{name:analytics,guaranteed:40%,"),
                     HasSubstr("{name:adhoc,guaranteed:25%,max:{memory-mb:20480,vcores:20,"),
                     HasSubstr("{name:etl,guaranteed:{memory-mb:30720,vcores:30,scratch:300,yarn.io/gpu:6},"
                               "min:{memory-mb:30720,")));
  EXPECT_THAT(bare_text(snapshot(recording("hadoop-2.10.2/fair"))),
              HasSubstr("{name:idle,guaranteed:47.6190476190476%,"))
      << "10 weights in 21, also of the custom resources, which follow memory";
}

TEST(YarnForms, OfARebalancedFileAreThoseThatTheTreePromises) {
  const auto promising = [](const std::string& promise) {
    return fmt::format(
        "'leafQueueTemplate':{{'property':{{'name':'leaf-queue-template.fedq-promised','value':'{}'}}}}",
        promise);
  };
  const auto rm = rm_with({queue("a", "'capacity':15,'maxCapacity':20", {15'000, 15}, {20'000, 20},
                                 promising(R"({\'capacity\':\'40\',\'maximum-capacity\':\'80\'})")),
                           queue("b", "'capacity':85,'maxCapacity':90", {85'000, 85}, {90'000, 90},
                                 promising(R"({\'capacity\':\'60\',\'maximum-capacity\':\'\'})"))});
  const Federation rebalanced = snapshot(rm);
  EXPECT_THAT(bare_text(rebalanced),
              HasSubstr("{name:a,guaranteed:40%,max:80%,applied:{memory-mb:15000,vcores:15},"
                        "appliedMax:{memory-mb:20000,vcores:20}},{name:b,guaranteed:60%,applied:"));
  EXPECT_THAT(bare_text(snapshot(rm, {.states_amounts = true})),
              HasSubstr("{name:a,guaranteed:{memory-mb:40000,vcores:40},max:{memory-mb:80000,vcores:80},"));

  // 60% of the lowered parent is the 30% that the child was promised.
  const std::string kept = queue("c", "'capacity':100,'maxCapacity':60", {10'000, 10}, {30'000, 30},
                                 promising(R"({\'maximum-capacity\':\'30\'})"));
  EXPECT_THAT(bare_text(snapshot(
                  rm_with({queue("p", "'capacity':10,'maxCapacity':50", {10'000, 10}, {50'000, 50},
                                 promising(R"({\'maximum-capacity\':\'\'})") + "," + children({kept}))}))),
              HasSubstr("max:30%,appliedMax:{memory-mb:30000,vcores:30}"));

  // The scheduler holds 15% and 20%, also of new nodes and of a new resource.
  const auto after = [&](const Federation& base, const std::string& more) {
    return bare_text(parse_overlay(
        base, R"({"subClusters": [{"id": "here", "capacity": {"vcores": 300, "gpu": 40})" + more + "}]}",
        "o"));
  };
  EXPECT_THAT(after(rebalanced, ""), HasSubstr("applied:{memory-mb:15000,vcores:45,gpu:6},"
                                               "appliedMax:{memory-mb:20000,vcores:60,gpu:8}}"));
  EXPECT_THAT(after(rebalanced, R"(, "queues": [{"name": "a", "applied": {"vcores": 7}}])"),
              HasSubstr("applied:{memory-mb:15000,vcores:7,gpu:6}"));
  EXPECT_THAT(after(apply_delta(rebalanced, {.sub_clusters = {{.id = "here", .tied = false}}}), ""),
              HasSubstr("applied:{memory-mb:15000,vcores:15},"));
}

}  // namespace
}  // namespace fedq::yarn
