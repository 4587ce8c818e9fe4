// --queues: what stays of the scenario, the order of the what-ifs, and files in the wrong place.
#include <array>
#include <sstream>
#include <vector>

#include <fmt/core.h>

#include "tools/command_test.h"

namespace fedq::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Queues : public CommandTest {
 protected:
  void SetUp() override {
    folder.write("s.json", R"({"subClusters": [
      {"id": "east", "capacity": {"memory-mb": 1000, "vcores": 10}, "draining": true, "queues": [
        {"name": "a", "guaranteed": "50%", "applied": {"memory-mb": 7}, "frozen": true, "users": 2,
         "used": {"memory-mb": 100}, "pending": {"memory-mb": 900}, "containers": {"used": 1, "pending": 9}},
        {"name": "old", "guaranteed": "50%", "children": [{"name": "idle"},
          {"name": "x", "max": "30%", "used": {"memory-mb": 200, "vcores": 2}}]}]},
      {"id": "west", "capacity": {"memory-mb": 3000, "vcores": 30}}]})");
    write_capacity("c.xml", "a.capacity=20 b.capacity=80 queues=a,b");
    folder.write("f.xml",
                 R"(<allocations><queue name="a"><minResources>600 mb, 0 vcores</minResources></queue>
                             <queue name="né"><weight>3</weight></queue></allocations>)");
  }

  /// Each setting is KEY=VALUE under the root queue, or the scheduler's own if it begins with a dot.
  void write_capacity(const std::string& name, const std::string& settings) const {
    std::string text = "<configuration>\n";
    std::istringstream words(settings);
    for (std::string key, value; std::getline(words >> std::ws, key, '=') && words >> value;) {
      text += fmt::format("<property><name>yarn.scheduler.capacity{}{}</name><value>{}</value></property>\n",
                          key.starts_with('.') ? "" : ".root.", key, value);
    }
    folder.write(name, text + "</configuration>\n");
  }

  /// Prints a Python expression in `j`, the command's JSON, and `memory(key)`, that amount by queue.
  std::string value(const std::string& command, const std::string& expression) const {
    folder.write("value.py", R"(import json
j = json.load(open("out.json"))
def memory(key, part=j): return " ".join(sorted(f"{q['path'][5:]}={q[key].get('memory-mb', 0)}" for q in part["queues"][1:]))
print()" + expression + R"(, end=""))");
    return succeed(command + " -o out.json && python3 value.py").out;
  }
  std::string solved(const std::string& arguments, const std::string& expression) const {
    return value("fedq solve --format json " + arguments, expression);
  }
};

TEST_F(Queues, LoadAndMarksStayAndWhatWasAppliedGoes) {
  EXPECT_EQ(solved("s.json --queues east=c.xml", R"(memory("guaranteed"), "|", memory("used"))"),
            "a=200 b=800 old.x=0 old=0 | a=100 b=0 old.x=200 old=200");
  // Two users may hold twice the guarantee.
  EXPECT_EQ(solved("s.json --queues east=c.xml --isolated", R"(memory("ideal"), "|", memory("max"))"),
            "a=400 b=0 old.x=200 old=200 | a=1000 b=1000 old.x=300 old=1000");
  folder.write("o.json", R"({"subClusters": [{"id": "east", "queues": [{"name": "a", "users": 3}]}]})");
  EXPECT_EQ(solved("s.json --queues east=c.xml --overlay o.json --isolated", R"(memory("ideal"))"),
            "a=600 b=0 old.x=200 old=200");
  const Reply reply = succeed("fedq rebalance s.json --queues east=c.xml");
  EXPECT_THAT(reply.out, AllOf(HasSubstr(R"("draining": true)"), Not(HasSubstr(R"("memory-mb": 7,)")),
                               HasSubstr(R"("containers": {"used": 1, "pending": 9}, "frozen": true)"),
                               HasSubstr(R"("closed": true)")));
  EXPECT_THAT(reply.err, AllOf(HasSubstr("c.xml removes root.old.x from east, where it uses 200 memory-mb, 2 "
                                         "vcores and has nothing pending"),
                               Not(HasSubstr("root.old.idle")), Not(HasSubstr("one user"))));
}

TEST_F(Queues, ARemovedQueueDoesNotOutgrowItsUserLimit) {
  folder.write("held.json", R"({"subClusters": [{"id": "east", "capacity": {"memory-mb": 1000}, "queues": [
    {"name": "x", "guaranteed": "10%", "userLimit": 1, "used": {"memory-mb": 100}, "pending": {"memory-mb": 800}}]}]})");
  EXPECT_EQ(solved("held.json --queues east=c.xml", R"(memory("ideal"))"), "a=0 b=0 x=100");
  write_capacity("c.xml",
                 "queues=a a.capacity=100 "
                 ".resource-calculator=org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator");
  EXPECT_THAT(succeed("fedq solve held.json --queues east=c.xml").err,
              HasSubstr("fairness is memory in place of each"));
}

TEST_F(Queues, AForgottenFileAndARemovedGlobalQueueDrawWarnings) {
  folder.write("bare.json", R"({"global": {"queues": [{"name": "b", "max": "60%"}]}, "subClusters": [
    {"id": "east", "capacity": {"memory-mb": 1000}}, {"id": "west", "capacity": {"memory-mb": 3000}}]})");
  EXPECT_THAT(
      succeed("fedq diff bare.json --base-queues east=c.xml --queues east=f.xml").err,
      AllOf(HasSubstr("A: west has no queues"), HasSubstr("B: the global queue root.b no longer exists")));
}

TEST_F(Queues, ASnapshotIgnoresNoFile) {
  const std::string snapshot =
      R"(fedq snapshot --from s="$S/../tests/io/recordings/hadoop-3.3.6/capacity" --queues s=)";
  expect_refusal(snapshot + "c.xml", "give it to solve or diff");
  expect_refusal(snapshot + "nonesuch.xml", "nonesuch.xml");
}

TEST_F(Queues, LoadThatNoLeafCanHoldIsReported) {
  write_capacity("c.xml", "queues=a,old a.capacity=50 old.capacity=50 a.queues=b a.b.capacity=100");
  EXPECT_EQ(
      solved("s.json --queues east=c.xml", R"(*[list(work.values()) for work in j["unroutableWork"]])"),
      "['root.a', 'east', {'memory-mb': 1000}, {'memory-mb': 500, 'vcores': 5}, 'c.xml makes it a parent'] "
      "['root.old.x', 'east', {'memory-mb': 200, 'vcores': 2}, {}, 'c.xml makes root.old a leaf']");
}

TEST_F(Queues, FilesComeBetweenTheOverlaysCapacitiesAndTheirRest) {
  folder.write("o.json", R"({"subClusters": [{"id": "new", "capacity": {"memory-mb": "4G"}},
    {"id": "west", "capacity": {"memory-mb": 4000}, "queues": [{"name": "b", "guaranteed": "70%"}]}]})");
  folder.write("later.json", R"({"subClusters": [{"id": "new", "capacity": {"memory-mb": 8000}}]})");
  // a has 50% of the east, 20% of the west and a quarter of the new one.
  EXPECT_EQ(solved("s.json --queues west=c.xml --queues new=f.xml --overlay - --overlay later.json < o.json",
                   R"(memory("guaranteed"), len(j["warnings"]), "1000" in j["warnings"][0], )"
                   R"("does not name root.default" in j["warnings"][-1])"),
            "a=3300 b=2800 né=6000 old.idle=0 old.x=0 old=500 2 True True");
}

TEST_F(Queues, TheGlobalSectionMayNameWhatOnlyAFileHas) {
  folder.write("bare.json", R"({"global": {"queues": [{"name": "b", "max": "60%"}]}, "subClusters": [
    {"id": "east", "capacity": {"memory-mb": 1000}}, {"id": "west", "capacity": {"memory-mb": 3000}}]})");
  EXPECT_EQ(solved("- --queues east=c.xml --queues west=c.xml < bare.json",
                   R"(memory("guaranteed"), memory("max"))"),
            "a=800 b=2400 a=4000 b=2400");
  expect_refusal(
      "fedq solve bare.json --queues east=f.xml",
      R"(bare.json:1: $.global.queues[0].name is "b": the global queue root.b exists in no sub-cluster)");
  // A queue that moves to another sub-cluster keeps its global settings, and one that goes draws a warning.
  folder.write("moves.json",
               R"({"global": {"queues": [{"name": "b", "max": "60%"}, {"name": "c", "max": "1%"},
    {"name": "né", "max": "10%"}]}, "subClusters": [{"id": "west", "capacity": {"memory-mb": 3000}},
    {"id": "east", "capacity": {"memory-mb": 1000}, "queues": [{"name": "b"}, {"name": "c"}]}]})");
  EXPECT_EQ(
      solved("moves.json --queues east=f.xml --queues west=c.xml",
             R"(memory("max"), sum("root.c no longer exists" in warning for warning in j["warnings"]))"),
      "a=4000 b=2400 né=400 1");
}

TEST_F(Queues, FairnessFollowsTheCalculatorsUnlessItWasChosen) {
  for (const std::string kind : {"Default", "Dominant"}) {
    write_capacity(
        kind, "queues=a a.capacity=100 .resource-calculator=org.apache.hadoop.yarn.util.resource." + kind +
                  "ResourceCalculator");
  }
  const std::string inferred = R"("fairnessInferred": true, "fairness": )";
  // The scenario's keys, the files, and then the mode with the sub-clusters that schedule by memory.
  const std::vector<std::array<std::string, 3>> cases{
      {"", "e=Default --queues w=Default", "memory"},
      {"", "e=Default --queues w=Dominant", "dominant e"},
      {"", "e=Default", "each e"},
      {inferred + R"("memory",)", "e=Default", "memory"},
      {inferred + R"("memory",)", "e=Dominant", "dominant w"},
      {inferred + R"("dominant",)", "e=Default", "dominant e"},
      {inferred + R"("dominant",)", "e=Default --queues w=Default", "memory"},
      {R"("fairness": "dominant",)", "e=Default --queues w=Default", "dominant"},
      {R"("fairness": "memory",)", "e=Dominant", "memory"},
      {R"("fairness": "each",)", "e=Default --queues w=Dominant", "each e"}};
  for (const auto& [keys, files, expected] : cases) {
    folder.write("two.json",
                 "{" + keys + R"("subClusters": [{"id": "e", "capacity": {"memory-mb": 8, "vcores": 8}},
                                                             {"id": "w", "capacity": {"memory-mb": 8}}]})");
    EXPECT_EQ(value("fedq rebalance two.json --queues " + files,
                    R"(j["fairness"], *[one["id"] for one in j["subClusters"] if "schedulesBy" in one])"),
              expected)
        << keys << files;
  }
  const std::string snapshot = "fedq snapshot --from e=" FEDQ_SOURCE_DIR "/tests/io/recordings/east";
  EXPECT_EQ(value(snapshot, R"(j.get("fairnessInferred"))"), "True");
  EXPECT_EQ(value(snapshot + " --fairness dominant", R"(j.get("fairnessInferred"))"), "None");
}

TEST_F(Queues, EveryPartitionChangesAndGeneralWarningsComeOnce) {
  const std::string sites = R"("subClusters": [{"id": "w", "capacity": {"memory-mb": 0}},
    {"id": "e", "capacity": {"memory-mb": 100}, "queues": [{"name": "a", "pending": {"memory-mb": 90}}]}])";
  folder.write(
      "p.json",
      fmt::format(R"({{{0}, "partitions": [{{"partition": "gpu", {0}}}, {{"partition": "ssd", {0}}}]}})",
                  sites));
  write_capacity("c.xml",
                 "queues=a,b a.capacity=20 b.capacity=80 a.maximum-am-resource-percent=0.5 "
                 "a.accessible-node-labels.gpu.capacity=30 b.accessible-node-labels.gpu.capacity=70 "
                 "a.accessible-node-labels.fpga.capacity=100");
  const std::string arguments = "p.json --queues e=c.xml --queues w=c.xml";
  EXPECT_EQ(solved(arguments, R"(*[memory("guaranteed", part) for part in (j, *j["partitions"])])"),
            "a=20 b=80 a=30 b=70 a=0 b=0");
  for (const std::string pick : {"", " --partition gpu"}) {
    EXPECT_EQ(solved(arguments + pick,
                     R"(*[str(j).count(words) for words in ("not modelled", "one user is assumed")])"),
              "1 1");
  }
  EXPECT_THAT(succeed("fedq solve " + arguments).err,
              AllOf(HasSubstr(R"(c.xml divides the label "fpga", for which the scenario has no nodes in e;)"),
                    HasSubstr(R"(c.xml gives no queue a capacity in the partition "ssd", where e has nodes)"),
                    Not(HasSubstr("where w has nodes"))));
}

TEST_F(Queues, EveryCommandTakesThemAndRefusesABadArgument) {
  for (const std::string command : {"explain s.json b", "report s.json", "weights s.json", "diff s.json"})
    EXPECT_THAT(succeed("fedq " + command + " --queues west=c.xml").out, HasSubstr("root.b")) << command;
  EXPECT_THAT(succeed("fedq batch s.json --queues east=c.xml").err, HasSubstr("removes root.old.x"));
  const std::vector<std::array<std::string, 2>> cases{
      {"c.xml", "as in east=capacity-scheduler.xml"},
      {"east=", "as in east=capacity-scheduler.xml"},
      {"' =c.xml'", "as in east=capacity-scheduler.xml"},
      {"east=c.xml --queues east=f.xml", R"("east" already has a file)"},
      {"eats=c.xml", R"(there is no sub-cluster "eats" (did you mean "east"?))"},
      {"east=- --queues west=-", "only one file can come from standard input"},
      {"east=-", "standard input: is empty"},
      {"east=- <<END\nHTTP/1.1 200 OK\nEND",
       R"(is neither XML nor JSON, since it begins with "HTTP/1.1 200 OK")"},
      {"east=none.xml", "none.xml: cannot be opened"},
      {"east=.", ".: cannot be read"}};
  for (const auto& [argument, cause] : cases) expect_refusal("fedq solve s.json --queues " + argument, cause);
}

TEST_F(Queues, AFileInTheWrongPlaceIsToldTheRightOne) {
  succeed("cp " FEDQ_SOURCE_DIR
          "/tests/io/recordings/east/*.json . && fedq solve s.json --format json -o r.json");
  folder.write("config.json",
               R"({"version": 1, "subClusters": [{"id": "east", "urls": ["http://127.0.0.1:1"]}]})");
  folder.write("stored.json",
               R"({"property": {"name": "yarn.scheduler.capacity.root.queues", "value": "a"}})");
  folder.write("conf.json", R"({"properties": [{"key": "yarn.acl.enable", "value": "true"}]})");
  folder.write("reply.xml", "<?xml version='1.0'?><!-- <allocations> --><scheduler/>");
  write_capacity("site.xml", ".maximum-applications=5");
  const std::vector<std::array<std::string, 2>> cases{
      {"snapshot --from e=c.xml", "--queues ID=FILE"},
      {"snapshot --from e=reply.xml", "Accept: application/json"},
      {"snapshot --from e=config.json", "--config"},
      {"snapshot --config f.xml", "--queues ID=FILE"},
      {"snapshot --config s.json", "is a scenario, not a config"},
      {"solve c.xml", "--queues ID=FILE"},
      {"solve stored.json", "--queues ID=FILE"},
      {"solve scheduler.json", "snapshot --from ID=FILE"},
      {"solve config.json", "--config"},
      {"solve r.json", "fedq diff"},
      {"diff queue-beans.json s.json", "snapshot --from ID=FILE"},
      {"solve s.json --overlay f.xml", "--queues ID=FILE"},
      {"solve s.json --queues east=s.json", "--overlay"},
      {"solve s.json --queues east=scheduler.json", "scheduler-conf"},
      {"solve s.json --queues east=reply.xml", "snapshot --from ID=FILE"},
      {"solve s.json --queues east=site.xml", "has no queues"},
      {"solve s.json --queues east=conf.json", "has no queues"}};
  for (const auto& [command, advice] : cases) expect_refusal("fedq " + command, advice);
  // A scenario's own fault stays what it is.
  folder.write("typo.json", R"({"nodes": 3, "subClusters": [{"id": "e", "capacity": {"vcores": 1}}]})");
  expect_refusal("fedq solve typo.json", "$.nodes");
}

TEST_F(Queues, EachOrdinaryWayOfSavingGivesTheSameResult) {
  write_capacity("c.xml", "queues=a,b a.capacity=20 b.capacity=80");
  const std::string listed = R"("property": [{"name": "yarn.scheduler.capacity.root.queues", "value": "a,b"},
    {"name": "yarn.scheduler.capacity.root.a.capacity", "value": 20}, {"name": "unset", "value": ""},
    {"name": "yarn.scheduler.capacity.root.b.capacity", "value": "80"}])";
  folder.write("c.json", "{" + listed + "}");
  folder.write("wrapped.json", R"({"configuration": {)" + listed + "}}");
  const std::string solve = " | fedq solve s.json --queues west=- --format json";
  succeed("cat c.xml" + solve + " > c.xml.out; cat f.xml" + solve + " > f.xml.out; cp c.xml.out c.json.out");
  succeed("cat wrapped.json" + solve + " | cmp - c.xml.out");
  for (const std::string file : {"c.xml", "f.xml", "c.json"}) {
    for (const std::string save :
         {"cat", R"(sed 's/$/\r/')", R"(tr '\n' '\r')", R"(tr -d '\n')", R"(sed '1s/^/\xef\xbb\xbf/')",
          R"(sed '1s/^/\n\n/; s/^/\t/')", "iconv -f UTF-8 -t UTF-16", "iconv -f UTF-8 -t UTF-16BE"})
      succeed(fmt::format("{} < {} {} | cmp - {}.out", save, file, solve, file));
  }
  succeed(R"((echo '<?xml version="1.0" encoding="windows-1252"?>'; iconv -f UTF-8 -t CP1252 f.xml))" +
          solve + " | cmp - f.xml.out");
}

}  // namespace
}  // namespace fedq::test
