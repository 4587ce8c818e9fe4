#include "support/one_queue_replies.h"
#include "tools/command_test.h"

namespace fedq::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class SavedReplies : public CommandTest {
 protected:
  SavedReplies() {
    folder.write("east/tree.json", kSchedulerReply);
    folder.write("east/size.json", kMetricsReply);
    folder.write("east/load.json", beans_reply("2048"));
  }

  std::string snapshot(const std::string& arguments) const {
    return succeed("fedq snapshot " + arguments).out;
  }
};

TEST_F(SavedReplies, AreToldApartByContentHoweverTheyWereSaved) {
  const std::string expected = snapshot("--from e=east");
  EXPECT_THAT(expected, HasSubstr(R"("used": {"memory-mb": 2048, "vcores": 1})"));
  folder.write("1", "\xEF\xBB\xBF\r\n" + kSchedulerReply + "\r\n");
  succeed("iconv -t UTF-16 east/size.json > 2");
  folder.write("3", "{ \"beans\" : [ " + bean_reply("", "2048") + " ] }");
  folder.write("4", "{\"beans\":[" + bean_reply("a", "2048") + "]}");
  EXPECT_EQ(snapshot("--from 'e = 3, 2,1,4'"), expected);
}

TEST_F(SavedReplies, ThatCannotBeUsedAreBadInput) {
  expect_refusal("fedq snapshot --from e=east/tree.json", "/ws/v1/cluster/metrics");
  expect_refusal("fedq snapshot --from e=east/size.json", "the queue tree is missing");
  expect_refusal("fedq snapshot --from e=east,east/tree.json", "the same kind of reply");
  expect_refusal("fedq snapshot --from e=east,east/load.json", "both hold the bean");
  expect_refusal("fedq snapshot --from e=east --from e=east", "\"e\" is repeated");
  expect_refusal("fedq snapshot --from east", "east is not a recording");
  expect_refusal("fedq snapshot --from east/tree.json", "--from takes ID=FILE");
  expect_refusal("fedq snapshot", "no sub-cluster to read");
  for (const auto& [content, cause] :
       {std::pair<std::string, std::string>{"<?xml?><scheduler/>", "Accept: application/json"},
        {kSchedulerReply.substr(0, 90), "is cut off"},
        {info_reply("STANDBY"), "was STANDBY"},
        {"{\"a\":\n}", "more:2: not valid JSON"},
        {"[]", "is not a reply from"}}) {
    folder.write("more", content);
    expect_refusal("fedq audit --from e=east,more", cause);
  }
}

TEST_F(SavedReplies, ARecordingReadsBackInOrderAndStaysInItsFolder) {
  succeed("cp -r east alike");
  const std::string original = snapshot("--from z=east --from ../a=alike --record kept");
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("alike", "east", "kept"));
  EXPECT_EQ(snapshot("--from kept"), original);
  EXPECT_EQ(snapshot("--from kept --partition '' --record default"), original);
  expect_refusal("fedq snapshot --from default --partition gpu", "is a recording of the partition \"\"");

  const std::string later = snapshot("--from z=east/tree.json,east/size.json --record kept");
  EXPECT_EQ(snapshot("--from kept"), later);
  expect_refusal("fedq snapshot --from kept --record east",
                 "neither an empty folder nor an earlier recording");
}

TEST_F(SavedReplies, TakeTheConfigsSettingsInPlaceOfItsUrls) {
  const MockServer server(answer_soundly);
  folder.write("fedq.json", R"({"fairness": "memory", "global": {"queues": [{"name": "a", "max": "50%"}]},
    "subClusters": [{"id": "e", "draining": true, "urls": ")" +
                                server.url() + "\"}]}");
  EXPECT_THAT(snapshot("--config fedq.json --from e=east --fairness each"),
              AllOf(HasSubstr(R"("fairness": "each")"), HasSubstr(R"("draining": true)"), HasSubstr("50%")));
  EXPECT_EQ(server.connections(), 0);
}

TEST_F(SavedReplies, AuditExitsWithOneOnAnInconsistency) {
  const Reply wrong = run("fedq audit --from e=east");
  EXPECT_EQ(wrong.exit_code, 1);
  EXPECT_THAT(wrong.out, AllOf(HasSubstr("error: e: "), HasSubstr("root.a"), HasSubstr("are inconsistent")));
  folder.write("east/load.json", beans_reply());
  EXPECT_THAT(succeed("fedq audit --from e=east").out, HasSubstr("0 errors"));
}

TEST_F(SavedReplies, WatchPrintsAJsonLinePerPublicationUntilNobodyReads) {
  EXPECT_EQ(
      succeed(R"sh(fedq watch --from e=east --interval 10ms --format json | grep -m 1 fresh | python3 -c '
import json; line = json.loads(input())
print(line["subClusters"][0]["id"], line["result"]["queues"][1]["ideal"]["memory-mb"])')sh")
          .out,
      "e 2048\n");
}

TEST_F(SavedReplies, WatchRefusesWhatItCannotShow) {
  expect_refusal("fedq watch --from e=east --queue b", "root.b");
  expect_refusal("fedq watch --from e=east --resource vcore", "did you mean \"vcores\"");
  expect_refusal("fedq watch --from e=east --format json --depth 1", "need --format table");
  expect_refusal("fedq watch --from e=east --interval soon", "expected a time");
}

TEST_F(SavedReplies, ASecretInAnArgumentIsRefusedWithoutBeingRepeated) {
  for (const std::string arguments :
       {"--rm e=http://ann:hunter2@127.0.0.1:1", "--rm http://ann:hunter2@127.0.0.1:1",
        "--rm e=ann:hunter2@127.0.0.1:1", "--rm 'e=http://127.0.0.1:1?token=hunter2'",
        "--from e=http://ann:hunter2@127.0.0.1:1", "http://ann:hunter2@127.0.0.1:1"}) {
    const Reply reply = run("fedq snapshot " + arguments);
    EXPECT_EQ(reply.exit_code, 2) << arguments;
    EXPECT_THAT(reply.err, AllOf(HasSubstr("URL"), Not(HasSubstr("hunter2"))));
  }
}

}  // namespace
}  // namespace fedq::test
