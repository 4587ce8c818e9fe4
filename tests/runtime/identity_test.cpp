// Faults of timing and coincidences, which real ResourceManagers cannot be made to show.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "fedq/runtime/applier.h"
#include "fedq/runtime/cluster.h"

#include "runtime/fake_rm.h"
#include "support/scratch_folder.h"

namespace fedq::runtime {
namespace {

using namespace std::chrono_literals;
using test::FakeRm;
using test::kStart;
using test::MockServer;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;
using testing::ThrowsMessage;
using State = SubClusterStatus::State;

const FakeRm kFirst{.id = kStart, .process = "1@first"};
const FakeRm kSecond{.id = kStart + 1, .process = "1@second"};
const FakeRm kRestarted{.id = kStart + 2, .process = "2@first"};

Amount vcores_in(const Federation& federation) { return federation.capacity(federation.resource("vcores")); }

class Identity : public testing::Test {
 protected:
  Cluster open(Overrides given) {
    given.state_folder = folder / "state";
    given.polling = {.interval = 10ms, .stale_after = 1h, .longest_backoff = 10ms, .jmx_cache = 0ms};
    return Cluster({}, {.overrides = given,
                        .needs = RememberedNeeds::kIgnore,
                        .warn = [this](std::string_view sentence) { warnings.emplace_back(sentence); }});
  }
  Cluster both() { return open({.live = {{"east", {east.url()}}, {"west", {west.url()}}}}); }
  Cluster routed() {
    return open({.live = {{"east", {east.url()}}, {"west", {west.url()}}}, .router = router.url()});
  }

  /// Such as "error west same-rm".
  static std::vector<std::string> findings_of(const Cluster& cluster) {
    std::vector<std::string> lines;
    for (const yarn::Finding& finding : cluster.audit().findings) {
      if (finding.kind == yarn::FindingKind::kUnreadable) continue;
      lines.push_back(
          fmt::format("{} {} {}", to_string(finding.severity), finding.sub_cluster, to_string(finding.kind)));
    }
    return lines;
  }

  static void expect_refusal(const Cluster& cluster, const std::string& cause) {
    const auto refuses = ThrowsMessage<InputError>(HasSubstr(cause));
    EXPECT_THAT([&] { cluster.snapshot({.allow_partial = true}); }, refuses);
    if (!cluster.is_all_live()) return;
    EXPECT_THAT([&] { Applier(cluster).plan(); }, refuses);
  }

  /// Follows the coordinator until the two are in these states, and notes the most vcores that it has solved
  /// for.
  std::vector<SubClusterStatus> await(const Coordinator& coordinator, State of_east, State of_west) {
    const auto deadline = std::chrono::steady_clock::now() + 1min;
    for (auto latest = coordinator.latest();; latest = coordinator.wait_for_next(latest->sequence, 1s)) {
      vcores = latest->solution ? vcores_in(latest->solution->federation()) : 0;
      most_vcores = std::max(most_vcores, vcores);
      const std::vector<SubClusterStatus>& all = latest->sub_clusters;
      if (all[0].state == of_east && all[1].state == of_west) return all;
      if (std::chrono::steady_clock::now() < deadline) continue;
      ADD_FAILURE() << to_string(all[0].state) << ", " << to_string(all[1].state);
      return all;
    }
  }

  static void await_polls(const Coordinator& coordinator, std::int64_t more) {
    auto latest = coordinator.latest();
    const std::vector<SubClusterStatus> before = latest->sub_clusters;
    for (std::size_t feed = 0; feed < before.size(); ++feed) {
      while (latest->sub_clusters[feed].polls < before[feed].polls + more)
        latest = coordinator.wait_for_next(latest->sequence, 1s);
    }
  }

  const test::ScratchFolder folder;
  MockServer east{kFirst};
  MockServer west{kSecond};
  MockServer router{test::router_with({{"east", kFirst}, {"west", kSecond}})};
  std::vector<std::string> warnings;
  Amount vcores = 0;
  Amount most_vcores = 0;
};

TEST_F(Identity, RefusesOneUrlHoweverItIsSpelled) {
  for (const char* same : {"http://localhost:80", "HTTP://LocalHost/", "http://localhost./a/.."}) {
    const Overrides given{.live = {{"east", {"http://localhost"}}, {"west", {west.url(), same}}}};
    EXPECT_THAT([&] { open(given); }, ThrowsMessage<InputError>(HasSubstr("are the same ResourceManager")))
        << same;
  }
  EXPECT_NO_THROW(open({.live = {{"east", {east.url() + "/east"}}, {"west", {east.url() + "/west"}}}}));
}

TEST_F(Identity, RefusesOneRmAtTwoAddressesByWhateverItShows) {
  for (const FakeRm& rm : {kFirst, FakeRm{.node = "n1:1"}, FakeRm{}, kFirst.named("other")}) {
    east.answer_with(rm);
    west.answer_with(rm);
    expect_refusal(both(), R"(sub-cluster west: it is the same ResourceManager as "east")");
    EXPECT_THAT(findings_of(both()), ElementsAre("error west same-rm"));
  }
  east.answer_with(kFirst.named("west"));
  west.answer_with(kFirst.named("west"));
  EXPECT_THAT(findings_of(both()), ElementsAre("error east same-rm"));
}

TEST_F(Identity, TakesTwoRmsThatStartedInTheSameMillisecond) {
  for (const auto& [one, other] :
       std::vector<std::pair<FakeRm, FakeRm>>{{{.process = "1@first"}, {.process = "1@second"}},
                                              {{.node = "n1:1"}, {.node = "n2:1"}},
                                              {FakeRm().named("east"), FakeRm().named("west")}}) {
    east.answer_with(one);
    west.answer_with(other);
    router.answer_with(test::router_with({{"east", one}, {"west", other}}));
    EXPECT_EQ(vcores_in(routed().snapshot()), 16);
    EXPECT_THAT(findings_of(routed()), IsEmpty());
    await(*routed().start_coordinator(), State::kFresh, State::kFresh);
  }
}

TEST_F(Identity, RefusesTheHalvesOfAnHaPairButNotTwoPairsWithOneClusterId) {
  const FakeRm standby{.id = kStart + 1, .state = "STANDBY"};
  east.answer_with(standby.named("yarn").paired("rm"));
  west.answer_with(kFirst.named("yarn").paired("rm"));
  expect_refusal(both(), R"(east: it and "west" are the ResourceManagers of one HA pair)");

  east.answer_with(standby.named("yarn").paired("other"));
  EXPECT_EQ(vcores_in(both().snapshot({.allow_partial = true})), 8);
  east.answer_with(kSecond.named("yarn").paired("other"));
  EXPECT_EQ(vcores_in(both().snapshot()), 16);
}

TEST_F(Identity, RefusesSavedRepliesOfOneRmButNotThoseThatAreOnlyAlike) {
  namespace fs = std::filesystem;
  both().snapshot({.record_folder = folder / "kept"});
  const auto saved = [&](const char* one, const char* other) {
    return open({.saved = {SavedSubCluster{"a", {folder / one}}, SavedSubCluster{"b", {folder / other}}}});
  };
  EXPECT_EQ(vcores_in(saved("kept/east", "kept/west").snapshot()), 16);
  fs::copy(folder / "kept/east", folder / "copy");
  expect_refusal(saved("kept/east", "copy"), R"(b: it is the same ResourceManager as "a")");

  folder.write("copy/cluster-metrics.json", R"({"clusterMetrics":{"totalMB":4096,"totalVirtualCores":4}})");
  EXPECT_EQ(vcores_in(saved("kept/east", "copy").snapshot()), 8 + 4);

  fs::remove(folder / "kept/east/cluster-info.json");
  fs::remove(folder / "kept/west/cluster-info.json");
  EXPECT_EQ(vcores_in(saved("kept/east", "kept/west").snapshot()), 16);
  fs::create_directory_symlink(folder / "kept/east", folder / "link");
  EXPECT_THAT([&] { saved("kept/east", "link"); }, ThrowsMessage<InputError>(HasSubstr("scheduler.json")));
}

TEST_F(Identity, FindsSwappedIdsByTheRmsOwnNamesOrByTheRouter) {
  east.answer_with(kSecond.named("west"));
  west.answer_with(kFirst.named("east"));
  expect_refusal(both(), R"(east: its ResourceManager calls itself "west")");
  EXPECT_THAT(findings_of(both()), ElementsAre("error east swapped-id", "error west swapped-id"));

  east.answer_with(kSecond);
  west.answer_with(kFirst);
  EXPECT_THAT(findings_of(both()), IsEmpty());
  expect_refusal(routed(), R"(east: its ResourceManager is the one that the Router calls "west")");
  EXPECT_THAT(findings_of(routed()), ElementsAre("error east swapped-id", "error west swapped-id"));
  const auto all = await(*routed().start_coordinator(), State::kDown, State::kDown);
  EXPECT_THAT(all[1].error, Optional(HasSubstr(R"(the Router calls "east")")));
  EXPECT_EQ(vcores, 0);
}

TEST_F(Identity, ReportsWhatOnlyTheRouterOrOnlyTheConfigHas) {
  router.answer_with(test::router_with({{"east", kFirst}, {"West", kSecond}}));
  EXPECT_THAT(findings_of(routed()),
              ElementsAre("warning West missing-sub-cluster", "warning west unknown-sub-cluster"));
  EXPECT_EQ(vcores_in(routed().snapshot()), 16);
  EXPECT_THAT(warnings, testing::Contains(HasSubstr(R"(it calls this ResourceManager "West")")));

  router.answer_with(test::router_with({{"east", kRestarted}, {"west", kSecond}}));
  EXPECT_THAT(findings_of(routed()), ElementsAre("warning east unknown-sub-cluster"));
}

TEST_F(Identity, TakesNoRestartFailoverOrOutageForASwap) {
  std::atomic<int> reads = 0;
  router.answer_with([&](const test::Exchange& exchange) {
    test::router_with({{"east", ++reads == 1 ? kRestarted : kFirst}, {"west", kSecond}})(exchange);
  });
  EXPECT_THAT(findings_of(routed()), IsEmpty());

  router.answer_with(
      test::router_with({{"east", {.id = kStart + 9, .state = "STANDBY"}}, {"west", kSecond}}));
  EXPECT_THAT(findings_of(routed()), IsEmpty());

  for (const MockServer::Handler& broken : std::vector<MockServer::Handler>{test::fail, kFirst}) {
    router.answer_with(broken);
    EXPECT_THAT(findings_of(routed()), ElementsAre("warning  router-unreadable"));
    EXPECT_EQ(vcores_in(routed().snapshot()), 16);
  }

  west.answer_with(test::fail);
  router.answer_with(test::router_with({{"east", kFirst}}));
  EXPECT_THAT(findings_of(routed()), IsEmpty());
}

TEST_F(Identity, KeepsPollingWhileTheRouterHangsAndAsksForNamesOncePerStart) {
  router.answer_with(test::stay_silent);
  const auto coordinator = routed().start_coordinator();
  EXPECT_EQ(await(*coordinator, State::kFresh, State::kFresh)[1].health.resource_manager_id, kSecond.id);
  const auto asked_for_name = [&] {
    return std::ranges::count_if(east.requests(), [](const std::string& request) {
      return request.find("cluster-id") != std::string::npos;
    });
  };
  await_polls(*coordinator, 3);
  EXPECT_EQ(asked_for_name(), 1);
  east.answer_with(kRestarted);
  await_polls(*coordinator, 3);
  EXPECT_EQ(asked_for_name(), 2);
  EXPECT_EQ(await(*coordinator, State::kFresh, State::kFresh)[0].health.resource_manager_id, kRestarted.id);
  EXPECT_THAT(router.requests(), testing::SizeIs(testing::Le(2)));
}

TEST_F(Identity, ASubClusterThatBecomesATwinLeavesTheSolveUntilItIsItselfAgain) {
  const auto coordinator = both().start_coordinator();
  await(*coordinator, State::kFresh, State::kFresh);
  east.answer_with(kSecond);
  const auto all = await(*coordinator, State::kDown, State::kFresh);
  EXPECT_THAT(all[0].error, Optional(HasSubstr(R"(the same ResourceManager as "west")")));
  EXPECT_EQ(vcores, 8);
  east.answer_with(kFirst);
  await(*coordinator, State::kFresh, State::kFresh);
  EXPECT_EQ(vcores, 16);
}

TEST_F(Identity, AnRmThatRestartsIsNotCountedBesideItsOwnStaleData) {
  west.answer_with(test::fail);
  const auto coordinator = both().start_coordinator();
  await(*coordinator, State::kFresh, State::kWaiting);
  // It answers under both names, but the first one's polls no longer end well.
  east.answer_with([](const test::Exchange& exchange) {
    exchange.asks_for("QueueMetrics") ? test::fail(exchange) : kRestarted(exchange);
  });
  await(*coordinator, State::kStale, State::kWaiting);
  west.answer_with(kRestarted);
  await(*coordinator, State::kStale, State::kDown);
  east.answer_with(test::fail);
  await_polls(*coordinator, 3);
  await(*coordinator, State::kStale, State::kDown);
  EXPECT_EQ(most_vcores, 8);
}

TEST_F(Identity, AFailoverBetweenTwoNamesNeverDoublesTheCapacity) {
  const FakeRm standby = FakeRm{.state = "STANDBY"}.paired("rm");
  east.answer_with(kFirst.paired("rm"));
  west.answer_with(standby);
  const auto coordinator = both().start_coordinator();
  await(*coordinator, State::kFresh, State::kDown);

  east.answer_with(test::fail);
  west.answer_with(kSecond.paired("rm"));
  await_polls(*coordinator, 3);
  EXPECT_THAT(await(*coordinator, State::kStale, State::kDown)[1].error, Optional(HasSubstr("one HA pair")));
  east.answer_with(standby);
  await(*coordinator, State::kDown, State::kFresh);
  EXPECT_EQ(most_vcores, 8);
}

TEST_F(Identity, ClonedHaPairsOutliveAnElectionAndEachOthersOutage) {
  east.answer_with(kFirst.named("yarn").paired("rm"));
  west.answer_with(kSecond.named("yarn").paired("rm"));
  const auto coordinator = both().start_coordinator();
  await(*coordinator, State::kFresh, State::kFresh);
  west.answer_with(FakeRm{.state = "STANDBY"}.named("yarn").paired("rm"));
  await_polls(*coordinator, 3);
  await(*coordinator, State::kFresh, State::kStale);
  const Cluster whole_pairs =
      open({.live = {{"east", {east.url(), east.url() + "/2"}}, {"west", {west.url(), west.url() + "/2"}}}});
  EXPECT_EQ(vcores_in(whole_pairs.snapshot({.allow_partial = true})), 8);

  east.answer_with(test::fail);
  west.answer_with(kRestarted.named("yarn").paired("rm"));
  await(*coordinator, State::kStale, State::kFresh);
  EXPECT_EQ(vcores, 16);
}

TEST_F(Identity, AClusterIdThatBothBearIsNoSwap) {
  east.answer_with(kFirst.named("east"));
  west.answer_with(kSecond.named("east"));
  EXPECT_THAT(findings_of(both()), IsEmpty());
  await(*both().start_coordinator(), State::kFresh, State::kFresh);

  east.answer_with(FakeRm{.state = "STANDBY"}.named("east").paired("rm"));
  west.answer_with(kSecond.named("east").paired("rm"));
  const auto coordinator = both().start_coordinator();
  await_polls(*coordinator, 3);
  await(*coordinator, State::kDown, State::kDown);
}

TEST_F(Identity, SaysThatAnIdWasNotCheckedIfConfFailsAndTheRouterDoesNotVouch) {
  west.answer_with([](const test::Exchange& exchange) {
    exchange.asks_for("cluster-id") ? test::fail(exchange) : kSecond(exchange);
  });
  EXPECT_THAT(findings_of(both()), ElementsAre("warning west not-checked"));
  EXPECT_THAT(findings_of(routed()), IsEmpty());
}

TEST_F(Identity, ASwapDoesNotBarARestore) {
  const auto with_file_store = [](const FakeRm& rm) {
    return [rm](const test::Exchange& exchange) {
      if (!exchange.asks_for("/scheduler-conf")) return rm(exchange);
      exchange.answer(400, "This API only supports a MutableConfScheduler");
    };
  };
  east.answer_with(with_file_store(kSecond.named("west")));
  west.answer_with(with_file_store(kFirst.named("east")));
  const ApplyListener listener{
      .on_warning = [&](std::string_view sentence) { warnings.emplace_back(sentence); }};
  EXPECT_EQ(Applier(both()).run({.goal = ApplyRequest::Goal::kRestore}, listener),
            ApplyOutcome::kNothingToChange);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("calls itself"), HasSubstr("calls itself")));

  east.answer_with(with_file_store(kFirst));
  west.answer_with(with_file_store(kFirst));
  EXPECT_THAT([&] { Applier(both()).plan({.goal = ApplyRequest::Goal::kRestore}); },
              ThrowsMessage<InputError>(HasSubstr("name it once")));
}

TEST_F(Identity, AStandbysRedirectTiesTheHalvesWhereConfIsClosed) {
  west.answer_with([active = east.url()](const test::Exchange& exchange) {
    if (exchange.asks_for("/conf")) return exchange.answer(403, "");
    exchange.asks_for("/info") ? FakeRm{.state = "STANDBY"}(exchange) : exchange.redirect(active + "/ws");
  });
  expect_refusal(both(), "one HA pair");
  const auto coordinator = both().start_coordinator();
  await(*coordinator, State::kFresh, State::kDown);
  east.answer_with(test::fail);
  west.answer_with(kSecond);
  await_polls(*coordinator, 3);
  await(*coordinator, State::kStale, State::kDown);
  EXPECT_EQ(most_vcores, 8);
}

}  // namespace
}  // namespace fedq::runtime
