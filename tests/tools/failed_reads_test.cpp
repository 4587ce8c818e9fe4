// A store that fails is not a store that is absent. root.a was promised 25%, and has been rebalanced to 100%.
#include <array>

#include "fedq/io/yarn/feed.h"
#include "fedq/io/yarn/live.h"

#include "support/one_queue_replies.h"
#include "tools/command_test.h"

namespace fedq::test {
namespace {

using ::testing::HasSubstr;

struct Page {
  int status = 200;
  std::string body;
};

const Page kVersion{200, R"({"versionID":7})"};
const std::string kProperties =
    R"({"property":[{"name":"yarn.scheduler.capacity.root.a.capacity","value":"100"},)"
    R"({"name":"yarn.scheduler.capacity.root.a.fedq-baseline","value":"{\"capacity\":{\"was\":\"25\",\"set\":\"100\"}}"}]})";
const Page kStore{200, kProperties};
const Page kInAFile{400, "Configuration Version only supported by MutableConfScheduler."};
const Page kBusy{503, ""};
const Page kDenied{403, ""};
const Page kMissing{404, ""};

Page store_class(const std::string& kind) {
  return {200,
          fmt::format(R"({{"property":{{"key":"yarn.scheduler.configuration.store.class","value":"{}"}}}})",
                      kind)};
}

struct Answers {
  Page version = kVersion;
  Page store = kStore;
  Page settings = store_class("zk");
  std::string release = "3.4.2";
  bool shows_promise = false;
  bool prefers_xml = false;

  void operator()(const Exchange& exchange) const {
    const auto send = [&](const Page& page) { exchange.answer(page.status, page.body); };
    if (exchange.asks_for("/version")) return send(version);
    if (exchange.asks_for("/scheduler-conf")) return send(store);
    if (exchange.asks_for("/conf"))
      return send(prefers_xml && !exchange.asks_for("format=json") ? Page{200, "<?xml"} : settings);
    if (exchange.asks_for("/info"))
      return send(
          {200, fmt::format(R"({{"clusterInfo":{{"haState":"ACTIVE","resourceManagerVersion":"{}"}}}})",
                            release)});
    if (!shows_promise || !exchange.asks_for("/scheduler")) return answer_soundly(exchange);
    std::string tree = kSchedulerReply;
    tree.insert(
        tree.find(R"("queueName":"a")"),
        R"("leafQueueTemplate":{"property":{"name":"leaf-queue-template.fedq-promised","value":"{\"capacity\":\"25\"}"}},)");
    send({200, tree});
  }
};

std::shared_ptr<Feed> feed_of(const MockServer& server) {
  return yarn::make_feeds(
             std::array{yarn::SubClusterSource{"east", yarn::live_source(std::array{server.url()})}},
             {.states_amounts = true})
      .front();
}

std::string outcome(Feed& feed) try {
  feed.reset();
  const Poll poll = feed.poll({});
  return fmt::format("{}{}", poll.change.cells.at(0).guaranteed->at("memory-mb").amount(),
                     poll.warnings.empty() ? "" : " and a warning");
} catch (const ClusterError&) {
  return "fails";
}

TEST(FailedReads, NeverLetRebalancedGuaranteesPassForThePromisedOnes) {
  const std::vector<std::tuple<std::string, Answers, std::string>> cases{
      {"all is well", {}, "2048"},
      {"Hadoop 3.5",
       {{200, R"({"configversion":{"versionID":7}})"}, {200, R"({"configuration":)" + kProperties + "}"}},
       "2048"},
      {"the version is busy", {kBusy}, "2048"},
      {"ZooKeeper is away", {{400, "KeeperErrorCode = ConnectionLoss"}}, "2048"},
      {"there is no version page", {kMissing}, "2048"},
      {"the version is denied", {kDenied}, "2048"},
      {"the version is a sign-in page", {{200, "<html>"}}, "2048"},
      {"the store is busy", {kVersion, kBusy}, "fails"},
      {"both are", {kBusy, kBusy}, "fails"},
      {"both are, and /conf is closed", {kBusy, kBusy, kDenied}, "fails"},
      {"both answer 400", {{400, "no"}, {400, "no"}}, "fails"},
      {"both are missing", {kMissing, kMissing}, "fails"},
      {"both are missing, and /conf is busy", {kMissing, kMissing, kBusy}, "fails"},
      {"only the store is denied", {kVersion, kDenied}, "fails"},
      {"the store lists nothing", {kVersion, {200, "{}"}}, "fails"},
      {"a file, by Hadoop's words", {kInAFile, kBusy, kBusy}, "8192"},
      {"a file that has been rewritten",
       {.version = kInAFile, .store = kBusy, .settings = kBusy, .shows_promise = true},
       "2048"},
      {"a file, behind ACLs", {kDenied, kDenied, store_class("file")}, "8192"},
      {"a file, by a /conf that sends XML unless the query says otherwise",
       {.version = kDenied, .store = kDenied, .settings = store_class("file"), .prefers_xml = true},
       "8192"},
      {"a Hadoop without the page", {kMissing, {500, ""}, store_class("zk"), "3.1.1"}, "8192"},
      {"one with it", {kMissing, {500, ""}, store_class("zk"), "3.1.2"}, "fails"},
      {"a vendor's from before the store", {kMissing, kMissing, {200, "{}"}, "2.7.3.2.6.5.0-292"}, "8192"},
      {"a vendor's that may have the page",
       {kMissing, kBusy, store_class("zk"), "3.1.1.3.1.5.0-152"},
       "fails"},
      {"a plain user needs no /conf",
       {.version = kDenied, .store = kDenied, .settings = kBusy, .shows_promise = true},
       "2048"},
      {"nor one that is JSON", {kDenied, kDenied, {200, "<html>"}}, "8192 and a warning"},
      {"a plain user sees the promise",
       {.version = kDenied, .store = kDenied, .shows_promise = true},
       "2048"},
      {"or that there is none", {kDenied, kDenied}, "8192 and a warning"},
      {"a gateway passes on none of them", {kMissing, kMissing, kMissing}, "8192 and a warning"},
  };
  for (const auto& [name, answers, expected] : cases) {
    const MockServer server(answers);
    EXPECT_EQ(outcome(*feed_of(server)), expected) << name;
  }
}

TEST(FailedReads, AStoreThatHasGivenItsBaselineMayNotTurnAway) {
  MockServer server(Answers{});
  const auto feed = feed_of(server);
  EXPECT_EQ(outcome(*feed), "2048");
  for (const Page& page : {kDenied, kMissing}) {
    server.answer_with(Answers{page, page, page});
    EXPECT_EQ(outcome(*feed), "fails");
  }
  server.answer_with(Answers{});
  EXPECT_EQ(outcome(*feed), "2048");
}

TEST(FailedReads, ATreeIsNotPairedWithALaterConfiguration) {
  int versions = 0;
  const MockServer server([&](const Exchange& exchange) {
    if (!exchange.asks_for("/version")) return Answers{}(exchange);
    exchange.answer(200, fmt::format(R"({{"versionID":{}}})", std::min(++versions, 2)));
  });
  EXPECT_EQ(outcome(*feed_of(server)), "2048");
  EXPECT_EQ(std::ranges::count_if(
                server.requests(),
                [](const std::string& request) { return request.find("/scheduler ") != std::string::npos; }),
            2);
}

using Recordings = CommandTest;

TEST_F(Recordings, HoldTheBaselineOrTheFailure) {
  const MockServer sound(Answers{});
  const MockServer broken(Answers{kVersion, kBusy});
  succeed("fedq audit --record audited --rm east=" + sound.url());
  const std::string timeless = R"( | grep -v '^ *"time": ')";
  EXPECT_EQ(succeed("fedq snapshot --from audited" + timeless).out,
            succeed("fedq snapshot --rm east=" + sound.url() + timeless).out);

  EXPECT_EQ(
      run(fmt::format("fedq snapshot --record kept --rm east={} --rm west={}", sound.url(), broken.url()))
          .exit_code,
      3);
  expect_refusal("fedq snapshot --from kept",
                 "west: its scheduler-conf could not be read when the recording");
  EXPECT_THAT(succeed("fedq snapshot --from kept --allow-partial").out, HasSubstr("\"east\""));
}

TEST_F(Recordings, FailAgainWhereTheRunFailed) {
  const MockServer sound(Answers{});
  const std::vector<std::pair<MockServer::Handler, std::string>> cases{
      {[](const Exchange& exchange) { exchange.answer(503, ""); }, "west: it could not be read"},
      {Answers{kVersion, kDenied}, "west: its scheduler-conf could not be read"}};
  for (const auto& [handler, message] : cases) {
    const MockServer broken(handler);
    const std::string rms = fmt::format(" --rm east={} --rm west={}", sound.url(), broken.url());
    EXPECT_EQ(run("fedq snapshot --record kept" + rms).exit_code, 3);
    expect_refusal("fedq snapshot --from kept", message);
  }
}

TEST_F(Recordings, OfAnAuditOutliveAStoreThatFails) {
  const MockServer broken(Answers{kVersion, kBusy});
  const std::string live = succeed("fedq audit --record kept --rm east=" + broken.url()).out;
  EXPECT_EQ(succeed("fedq audit --from kept").out, live);
  expect_refusal("fedq snapshot --from kept", "its scheduler-conf could not be read");
}

TEST_F(Recordings, AskNothingOfAStoreThatIsKnownToBeAFile) {
  const MockServer server(Answers{kInAFile, kBusy, kBusy});
  const std::string live = succeed("fedq snapshot --record kept --rm east=" + server.url()).out;
  EXPECT_EQ(succeed("fedq snapshot --from kept").out, live);
}

TEST_F(Recordings, KeepWhatClosesTheRoot) {
  const MockServer server(Answers{
      .store = {200, R"({"property":{"name":"yarn.scheduler.capacity.root.state","value":"STOPPED"}})"}});
  const std::string live = succeed("fedq snapshot --record kept --rm east=" + server.url()).out;
  EXPECT_THAT(live, HasSubstr(R"("closed": true)"));
  EXPECT_EQ(succeed("fedq snapshot --from kept").out, live);
}

// That release moved 4 GiB from root.a to root.b, and recorded the result. The calculator is the default one.
TEST_F(Recordings, OfRelease15d8a4bAreStillRead) {
  const Reply reply = succeed("fedq snapshot --from " FEDQ_SOURCE_DIR "/tests/io/recordings/15d8a4b");
  EXPECT_EQ(reply.err, "");
  EXPECT_THAT(reply.out, HasSubstr(R"({"name": "a", "guaranteed": {"memory-mb": 61440, "vcores": 0}, )"
                                   R"("max": {"memory-mb": 71680}, )"
                                   R"("applied": {"memory-mb": 57344, "vcores": 0}, )"
                                   R"("used": {"memory-mb": 3072, "vcores": 3})"));
}

}  // namespace
}  // namespace fedq::test
