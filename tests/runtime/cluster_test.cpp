#include "fedq/runtime/cluster.h"

#include <chrono>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "support/one_queue_replies.h"
#include "support/scratch_folder.h"

namespace fedq::runtime {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::ThrowsMessage;

class RuntimeCluster : public testing::Test {
 protected:
  Cluster open(ClusterOptions options, const std::string& config = R"({"version": 1})") {
    options.overrides.state_folder = folder / "state";
    options.warn = [this](std::string_view sentence) { warnings.emplace_back(sentence); };
    return Cluster(parse_config(config), options);
  }
  CoordinatorOptions coordinator_options_for(const Config::Polling& polling) {
    return open({.overrides = {.live = {east}, .polling = polling}}).coordinator_options();
  }

  const test::ScratchFolder folder;
  const test::MockServer sound{test::answer_soundly};
  const test::MockServer failing{[](const test::Exchange& exchange) { exchange.answer(500, ""); }};
  const test::MockServer gpu_server{
      [](const test::Exchange& exchange) { test::answer_using_gpus(exchange, 4); }};
  const LiveSubCluster east{"east", {sound.url()}};
  const LiveSubCluster west{"west", {failing.url()}};
  std::vector<std::string> warnings;
};

TEST_F(RuntimeCluster, TakesASettingFromTheOverridesThenTheConfigThenTheDefault) {
  const Cluster cluster = open({.overrides = {.live = {east, west},
                                              .connection = {.timeout = 7s},
                                              .polling = {.interval = 2s},
                                              .threads = 3}},
                               R"({"version": 1, "connection": {"user": "all", "timeout": "9s"},
    "polling": {"interval": "4s", "longestBackoff": "8s"},
    "subClusters": [{"id": "east", "urls": "http://127.0.0.1:1", "connection": {"user": "own"}},
                    {"id": "south", "urls": "http://127.0.0.1:1"}]})");
  const std::vector<Config::SubCluster>& entries = cluster.config().sub_clusters;
  ASSERT_THAT(entries, SizeIs(2));
  EXPECT_THAT(entries[0].urls, ElementsAre(sound.url()));
  EXPECT_EQ(entries[0].connection.user, "own");
  EXPECT_EQ(entries[1].connection.user, "all");
  EXPECT_EQ(entries[1].connection.timeout, 7s);

  const CoordinatorOptions options = cluster.coordinator_options();
  EXPECT_EQ(options.poll_interval, 2s);
  EXPECT_EQ(options.longest_backoff, 8s);
  EXPECT_EQ(options.weight_damping, 30s);
  EXPECT_EQ(options.solve.threads, 3);
  EXPECT_THAT(sound.requests(), IsEmpty());
}

TEST_F(RuntimeCluster, KeepsASubClusterFrozenWhenItsUrlsAreOverridden) {
  const Cluster cluster = open({.overrides = {.live = {east, {"north", {gpu_server.url()}}}}},
                               R"({"version": 1,
    "subClusters": [{"id": "east", "urls": "http://127.0.0.1:1", "frozen": true}]})");
  EXPECT_THAT(cluster.config().sub_clusters, ElementsAre(Field(&Config::SubCluster::frozen, true),
                                                         Field(&Config::SubCluster::frozen, false)));
  const Federation federation = cluster.snapshot();
  EXPECT_TRUE(federation.details(federation.sub_cluster("east")).frozen);
  EXPECT_FALSE(federation.details(federation.sub_cluster("north")).frozen);
}

TEST_F(RuntimeCluster, LetsTheDefaultAgesGiveWayToStatedTimes) {
  const CoordinatorOptions slow = coordinator_options_for({.interval = 2min});
  EXPECT_EQ(slow.stale_after, 3 * 2min);
  EXPECT_EQ(slow.down_after, 2 * 6min);
  EXPECT_EQ(coordinator_options_for({.down_after = 5s}).stale_after, 5s);
  EXPECT_EQ(coordinator_options_for({.interval = 2min, .stale_after = 1s}).stale_after, 1s);
}

TEST_F(RuntimeCluster, RefusesWhatItCannotOpen) {
  const auto refuses = [](const char* cause) { return ThrowsMessage<InputError>(HasSubstr(cause)); };
  EXPECT_THAT([&] { open({}); }, refuses("no sub-cluster to read"));
  EXPECT_THAT([&] { open({.overrides = {.live = {east, east}}}); }, refuses("east"));
  EXPECT_THAT(
      [&] {
        open({.overrides = {.live = {{"east", {"rm1"}}}}});
      },
      refuses("sub-cluster east: a URL"));
  EXPECT_THAT([&] { open({.overrides = {.live = {east}}, .keytab_in_use = "old.keytab"}); },
              refuses("another keytab needs a restart"));
}

TEST_F(RuntimeCluster, GivesAPartialSnapshotOnlyIfAskedTo) {
  const Cluster cluster = open({.overrides = {.live = {east, west}}});
  using Failure = SnapshotError::Failure;
  EXPECT_THAT(
      [&] { cluster.snapshot(); },
      testing::Throws<SnapshotError>(
          AllOf(testing::Property(&SnapshotError::others_were_read, true),
                testing::Property(&SnapshotError::failures,
                                  ElementsAre(AllOf(Field(&Failure::sentence, HasSubstr("sub-cluster west")),
                                                    Field(&Failure::is_bad_input, false)))))));
  const Federation partial = cluster.snapshot({.allow_partial = true});
  EXPECT_TRUE(partial.find_sub_cluster("east"));
  EXPECT_FALSE(partial.find_sub_cluster("west"));
  EXPECT_THROW(open({.overrides = {.live = {west}}}).snapshot({.allow_partial = true}), SnapshotError);
}

TEST_F(RuntimeCluster, ReadsAndAuditsWhatItHasRecorded) {
  const auto before = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const Federation live =
      open({.overrides = {.live = {east}}}).snapshot({.record_folder = folder / "replies"});
  EXPECT_GE(live.time(), before);
  EXPECT_LE(live.time(), std::chrono::system_clock::now());
  const std::size_t requests = sound.requests().size();
  const RecordingFolder recording{folder / "replies"};

  const Cluster saved = open({.overrides = {.saved = {recording}}});
  EXPECT_FALSE(saved.is_live("east"));
  const Federation federation = saved.snapshot();
  EXPECT_EQ(federation.capacity(federation.resource("vcores")), 8);
  EXPECT_EQ(federation.time(), live.time());
  EXPECT_EQ(saved.audit().sub_clusters, 1);
  EXPECT_THAT(sound.requests(), SizeIs(requests));
}

TEST_F(RuntimeCluster, ReadsTheTreeAloneWhereJmxIsClosedButNotWhereItFails) {
  const auto jmx_answers = [](int status) {
    return [status](const test::Exchange& exchange) {
      exchange.asks_for("/jmx") ? exchange.answer(status, "") : test::answer_soundly(exchange);
    };
  };
  test::MockServer server(jmx_answers(403));
  const Cluster live = open({.overrides = {.live = {{"east", {server.url()}}}}});
  const auto used = [](const Federation& federation) {
    return federation.used(federation.queue("root.a"), SubClusterId{0}, federation.resource("memory-mb"));
  };
  const Federation federation = live.snapshot({.record_folder = folder / "replies"});
  EXPECT_EQ(used(federation), 1024);
  EXPECT_THAT(federation.warnings(), testing::Contains(HasSubstr("east: /jmx is closed to this user")));
  EXPECT_EQ(used(open({.overrides = {.saved = {RecordingFolder{folder / "replies"}}}}).snapshot()), 1024);
  EXPECT_THAT(live.audit().findings,
              ElementsAre(AllOf(Field(&yarn::Finding::severity, yarn::Severity::kWarning),
                                Field(&yarn::Finding::message, HasSubstr("/jmx is closed")))));
  for (const int status : {401, 404, 500}) {
    server.answer_with(jmx_answers(status));
    EXPECT_THROW(live.snapshot(), SnapshotError) << status;
  }
}

TEST_F(RuntimeCluster, RecordsThatFairPreemptionIsOffAndNoOtherSetting) {
  open({.overrides = {.live = {{"east", {gpu_server.url()}}}}})
      .snapshot({.record_folder = folder / "replies"});
  const Federation saved = open({.overrides = {.saved = {RecordingFolder{folder / "replies"}}}}).snapshot();
  EXPECT_FALSE(saved.settings(saved.queue("root.a"), SubClusterId{0}).preemptable);
  std::string settings;
  std::getline(std::ifstream(folder / "replies/east/settings.json"), settings);
  EXPECT_EQ(settings, R"({"properties":{"key":"yarn.scheduler.fair.preemption","value":"false"}})");
}

TEST_F(RuntimeCluster, KeepsASolutionCurrent) {
  const auto coordinator = open({.overrides = {.live = {east}}}).start_coordinator();
  auto latest = coordinator->latest();
  while (!latest->solution && !latest->sub_clusters.at(0).error)
    latest = coordinator->wait_for_next(latest->sequence, 1s);
  ASSERT_TRUE(latest->solution);
  const Federation& federation = latest->solution->federation();
  EXPECT_EQ(latest->solution->ideal(federation.queue("root.a"), federation.resource("vcores")), 1);
}

TEST_F(RuntimeCluster, WritesRememberedNeedsUnlessToldNotTo) {
  const LiveSubCluster gpu{"gpu", {gpu_server.url()}};
  for (const RememberedNeeds needs : {RememberedNeeds::kIgnore, RememberedNeeds::kReadOnly})
    open({.overrides = {.live = {gpu}}, .needs = needs}).snapshot();
  EXPECT_THAT(folder.names(), IsEmpty());

  open({.overrides = {.live = {gpu}}}).snapshot();
  const Cluster later = open({.overrides = {.live = {gpu}}, .needs = RememberedNeeds::kReadOnly});
  EXPECT_THAT(later.federation_settings().needs->needs(),
              ElementsAre(testing::Pair("root.a", ElementsAre("gpu"))));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(RuntimeCluster, RemembersEachPartitionsNeedsApart) {
  const ClusterOptions options{.overrides = {.live = {{"gpu", {gpu_server.url()}}}}};
  const Federation busy = open(options).snapshot();
  open(options).federation_settings().needs_of_partition("fast")->observe(busy, true,
                                                                          std::chrono::system_clock::now());
  const FederationSettings later = open(options).federation_settings();
  EXPECT_THAT(later.needs_of_partition("fast")->needs(), SizeIs(1));
  EXPECT_THAT(later.needs_of_partition("slow")->needs(), IsEmpty());
}

TEST_F(RuntimeCluster, WarnsThroughTheCallbackIfNeedsCannotBeKept) {
  folder.write("state", "a file where the folder should be");
  testing::internal::CaptureStderr();
  open({.overrides = {.live = {{"gpu", {gpu_server.url()}}}}}).snapshot();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("the queues' needs")));
}

}  // namespace
}  // namespace fedq::runtime
