// Every command that reads a scenario, on one with partitions.
#include "tools/command_test.h"

namespace fedq::test {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

/// The description of `s.json` has the arithmetic.
class Partitions : public CommandTest {
 protected:
  void SetUp() override { succeed(R"(cp "$S/gpu-and-ssd-labels.json" s.json)"); }

  /// Prints a Python expression in `j`, the JSON that the command writes.
  std::string value(const std::string& command, const std::string& expression) const {
    return succeed(command +
                   " > out.json && python3 -c 'import json; j = json.load(open(\"out.json\")); print(" +
                   expression + ")'")
        .out;
  }

  /// Writes `s.json` again under `name`, after a Python statement has changed `j`.
  void edit(const std::string& name, const std::string& statement) const {
    succeed("python3 -c 'import json; j = json.load(open(\"s.json\")); " + statement +
            "; print(json.dumps(j))' > " + name);
  }

  /// Only the label has the queue `lab` and the resource `fpga`.
  void write_uneven_fleet() const {
    folder.write("uneven.json",
                 R"({"subClusters": [{"id": "e", "capacity": {"vcores": 8}, "queues": [{"name": "a"}]}],
      "partitions": [{"partition": "=x\u001b", "fairness": "dominant", "subClusters": [
        {"id": "far", "capacity": {"fpga": 4}, "queues": [{"name": "lab", "guaranteed": "50%", "pending": {"fpga": 3}}]}]}]})");
  }
};

TEST_F(Partitions, EachResultInTheListIsWhatPickingItGives) {
  succeed(
      "fedq solve s.json --partition ssd --format json -o ssd.json; fedq solve s.json --partition '' "
      "--format json -o top.json");
  EXPECT_EQ(
      value("fedq solve s.json --format json",
            R"(j.pop("partitions")[1] == json.load(open("ssd.json")), j == json.load(open("top.json")))"),
      "True True\n");
  succeed("fedq solve s.json --partition= --format json | cmp - top.json");
  expect_refusal("fedq solve s.json --queue= --depth 1", "must not be empty");
  expect_refusal("fedq solve s.json --partition gpx", R"(did you mean "gpu"?)");
}

TEST_F(Partitions, ALabelsSectionHasOnlyTheQueuesThatHaveAPartInIt) {
  const std::string table = succeed("fedq solve s.json").words();
  EXPECT_THAT(
      table,
      AllOf(
          HasSubstr("\nroot 16 16 12 6 12 12 0 8 4\n train 8 16 4 6 4 4 0 4 0\n infer 8 16 8 0 8 8 0 4 4\n\n"
                    "== The partition \"ssd\" ==\n2 sub-clusters, 5 queues, fairness each, shareable\nLeft "
                    "out: 2 queues"),
          HasSubstr("\nroot 100 100 70 30 70 70 0 60 10\n db 100 100 10 30 40 40 0 40 0\n etl 0 100 60 0 30 "
                    "30 30 20 10\n\n"),
          HasSubstr("\nvcores (default) 140 100% 100% 0 0%\nyarn.io/gpu gpu 16 75% 75% 0 0%\nvcores ssd 40 "
                    "100% 100% 30 42.8%\n")));
  EXPECT_THAT(succeed("fedq solve s.json --partition gpu").words(),
              AllOf(HasSubstr(", partition gpu\n"), HasSubstr("\n etl 0 0 "), Not(HasSubstr("=="))));
}

TEST_F(Partitions, AQueueThatOnlyALabelHasCanBeChosen) {
  write_uneven_fleet();
  EXPECT_THAT(succeed("fedq solve uneven.json --queue lab").words(),
              AllOf(HasSubstr("It has no queue root.lab."), HasSubstr("\nroot.lab 2 4 0 3 3 3 0 3\n"),
                    Not(HasSubstr("\x1b"))));
  EXPECT_THAT(succeed("fedq weights uneven.json --queue lab").words(),
              AllOf(HasSubstr("\nroot.lab 100.0%\n"), Not(HasSubstr("\x1b"))));
  EXPECT_EQ(value("fedq explain uneven.json lab --format json",
                  R"(j["resources"], j["partitions"][0]["resources"][0]["ideal"])"),
            "[] 3\n");
  for (const std::string command :
       {"solve uneven.json --queue", "weights uneven.json --queue", "explain uneven.json"})
    expect_refusal("fedq " + command + " nope", "root.nope");
}

TEST_F(Partitions, CsvKeepsItsSumsAndCsvAllNamesEachRowsPartition) {
  const Reply plain = succeed("fedq solve s.json --format csv");
  EXPECT_THAT(plain.err, HasSubstr("--format csv-all has all 3"));
  const Reply picked = succeed("fedq solve s.json --format csv --partition ''");
  EXPECT_EQ(plain.out, picked.out);
  EXPECT_EQ(picked.err, "");

  write_uneven_fleet();
  EXPECT_EQ(succeed("fedq solve uneven.json --format csv-all --depth 0").out,
            "partition,queue,subCluster,resource,guaranteed,max,used,pending,ideal,preempt,share\n"
            ",root,,vcores,8,8,0,0,0,0,\n"
            "'=x\x1b,root,,fpga,4,4,0,3,3,0,0.75\n"
            "'=x\x1b,root,far,fpga,,,0,3,3,0,\n");
}

TEST_F(Partitions, AWarningStandsOnceAndNamesItsPartitions) {
  const std::string same =
      R"("subClusters": [{"id": "e", "capacity": {"vcores": 8}, "queues": [{"name": "a"}, {"name": "A"}]}])";
  const std::string sound =
      R"("subClusters": [{"id": "e", "capacity": {"vcores": 8}, "queues": [{"name": "a"}]}])";
  const auto fleet = [&](const std::string& top) {
    return "{" + top + R"(, "partitions": [{"partition": "x", )" + same + R"(}, {"partition": "y", )" + same +
           "}]}";
  };
  folder.write("labels.json", fleet(sound));
  folder.write("all.json", fleet(same));
  const std::string sentence =
      succeed("fedq solve labels.json --partition x").err.substr(std::string("warning: ").size());
  for (const std::string command :
       {"solve labels.json", "weights labels.json", "report labels.json", "explain labels.json a"})
    EXPECT_EQ(succeed("fedq " + command).err, R"(warning: in the partitions "x", "y": )" + sentence)
        << command;
  EXPECT_EQ(succeed("fedq solve all.json").err, "warning: in every partition: " + sentence);
  EXPECT_THAT(succeed("fedq rebalance all.json").err,
              StartsWith("warning: in every partition: " + sentence + "== The default"));
}

TEST_F(Partitions, WhatIfsComeBeforeThePick) {
  folder.write("cap.json", R"({"global": {"queues": [{"name": "db", "max": "25%"}]}})");
  // db is held to 25 of ssd's 100, which leaves etl 60 - 25 in east and its 10 in west.
  EXPECT_EQ(value("fedq solve s.json --partition ssd --overlay cap.json --format json",
                  R"(j["queues"][4]["ideal"])"),
            "{'vcores': 45}\n");
  // etl's 20, and the 10 that ran on west's SSD nodes.
  EXPECT_EQ(
      value("fedq solve s.json --partition '' --without west --format json", R"(j["queues"][4]["pending"])"),
      "{'vcores': 30}\n");
  write_uneven_fleet();
  for (const std::string command : {"solve", "diff", "weights", "rebalance", "report"})
    succeed("fedq " + command + " uneven.json --without far");
}

TEST_F(Partitions, DiffMatchesThemByLabel) {
  edit("swapped.json", R"(j["partitions"].reverse(); j["time"] = "2026-03-02T09:14:20Z")");
  succeed("fedq solve swapped.json --format json | fedq diff s.json - --check");

  edit("busy.json", R"(j["partitions"][1]["subClusters"][0]["queues"][2]["pending"]["vcores"] = 35)");
  const Reply reply = run("fedq diff s.json busy.json --check");
  EXPECT_EQ(reply.exit_code, 1);
  EXPECT_THAT(reply.words(),
              AllOf(StartsWith("== The partition \"ssd\" =="), HasSubstr("\nroot.etl 30 -> 25 30 -> 35\n")));
  EXPECT_EQ(value("fedq diff s.json busy.json --format json",
                  R"(j["queues"], [p["partition"] for p in j["partitions"]])"),
            "[] ['ssd']\n");
  succeed("fedq diff s.json busy.json --check --partition gpu");
}

TEST_F(Partitions, DiffShowsOneThatOnlyOneSideHas) {
  edit("fewer.json", R"(del j["partitions"][0])");
  EXPECT_EQ(value("fedq diff s.json fewer.json --format json",
                  R"([(p["partition"], p["status"]) for p in j["partitions"]])"),
            "[('gpu', 'removed')]\n");
  for (const std::string pick : {"", " --partition gpu"}) {
    EXPECT_THAT(succeed("fedq diff fewer.json s.json" + pick).words(),
                AllOf(HasSubstr("\nroot.train 0 -> 4\n"), HasSubstr("This partition is added.")));
  }
  // A picked result has its label at the top level.
  succeed(
      "fedq solve s.json --partition gpu --format json -o gpu.json; fedq diff gpu.json s.json --partition "
      "gpu --check");
  EXPECT_EQ(value("fedq diff gpu.json s.json --format json",
                  R"(j["status"], [p["partition"] for p in j["partitions"]])"),
            "added ['ssd']\n");
  expect_refusal("fedq diff fewer.json s.json --partition gpx",
                 R"(is on neither side (did you mean "gpu"?))");
}

TEST_F(Partitions, ADamagedResultIsRefused) {
  succeed("fedq solve s.json --format json -o result.json");
  for (const auto& [change, cause] :
       {std::pair<std::string, std::string>{R"(s/"ssd"/"gpu"/)", "this partition is repeated"},
        {R"(s/"partition":"ssd",//)", "$.partitions[1]"},
        {R"(s/"ssd"/""/)", "goes at the top level"},
        {R"(1s/"fairness"/"partition":"ssd",&/)", R"(the partition "ssd" is repeated)"},
        {R"(s/"partition":"ssd",/&"partitions":[],/)", "only the top level"},
        {R"(/"ssd"/s/"queues"/"queue"/)", "a row for every queue"},
        {R"(s/"partitions":/&1,"_":/)", "$.partitions"}}) {
    expect_refusal("sed '" + change + "' result.json | fedq diff - s.json", cause);
  }
}

TEST_F(Partitions, AGoldenFileCoversThemAllAndAPickNeverCutsIt) {
  succeed("fedq batch s.json --golden g --update; cp g/s.json whole");
  edit(
      "t",
      R"(j["partitions"][0]["subClusters"][0]["queues"][0]["pending"]["yarn.io/gpu"] = 7; j["partitions"][0]["fairness"] = "dominant")");
  const Reply changed = run("mv t s.json; fedq batch s.json --golden g");
  EXPECT_EQ(changed.exit_code, 1);
  EXPECT_THAT(changed.words(),
              AllOf(HasSubstr("in the partition \"gpu\": expected fairness each; found fairness dominant"),
                    HasSubstr("root.train (all) yarn.io/gpu pending 6 7")));
  succeed("fedq batch s.json --golden g --partition ssd --update");
  const Reply refused = run("fedq batch s.json --golden g --partition gpu --update");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.out, HasSubstr("holds other partitions"));
  EXPECT_EQ(folder.read("g/s.json"), folder.read("whole"));

  EXPECT_EQ(run("echo '<<<<' >>g/s.json; fedq batch s.json --golden g --partition gpu --update").exit_code,
            2);
  EXPECT_EQ(folder.read("g/s.json"), folder.read("whole") + "<<<<\n");

  edit("one.json", R"(j = j["partitions"][0])");
  succeed(
      "fedq batch one.json --golden g --update; sed -i 's/\"partition\":\"gpu\"/\"partition\":\"ssd\"/' "
      "g/one.json");
  EXPECT_THAT(run("fedq batch one.json --golden g").out,
              HasSubstr(R"(expected the partition "ssd"; found the partition "gpu")"));

  succeed("fedq batch s.json --golden top --partition '' --update");
  EXPECT_THAT(run("fedq batch s.json --golden top").out,
              HasSubstr("the partition \"ssd\" is not in the golden file"));
}

TEST_F(Partitions, ExplainCoversThoseWithAGuaranteeALoadOrTheDefaultLabel) {
  const auto sections = [&](const std::string& arguments) {
    return succeed("fedq explain " + arguments + " | sed -n 's/^== The \\(.*\\) ==/\\1/p' | tr '\\n' ';'")
        .out;
  };
  EXPECT_EQ(sections("s.json infer"), "default partition;partition \"gpu\";");
  EXPECT_EQ(sections("s.json etl"), "default partition;partition \"ssd\";");
  EXPECT_EQ(sections("s.json root --resource yarn.io/gpu"), "partition \"gpu\";");
  edit("idle.json", R"(q = {"name": "new", "defaultLabel": "ssd"}; j["subClusters"][0]["queues"].append(q); )"
                    R"([p["subClusters"][0]["queues"].append({"name": "new"}) for p in j["partitions"]])");
  EXPECT_EQ(sections("idle.json new"), "partition \"ssd\";");
  EXPECT_EQ(value("fedq explain idle.json new --format json",
                  R"(len(j["resources"]), [p["partition"] for p in j["partitions"]])"),
            "1 ['ssd']\n");
  EXPECT_THAT(succeed("fedq explain s.json etl --partition gpu").out,
              StartsWith("root.etl, fairness each\n\nyarn.io/gpu: ideal 0\n"));
  expect_refusal("fedq explain s.json etl --resource fpga", "fpga");
}

TEST_F(Partitions, RebalancingOneKeepsTheOthersAndWritesNothingInheritedIntoIt) {
  // infer wants all its 8 GPUs in east. Alone, east lends some of idle train's part to etl instead.
  edit(
      "t",
      R"(j["subClusters"][0]["placementRules"] = True; e, w = j["partitions"][0]["subClusters"]; )"
      R"(e["queues"][0].update(used={}, pending={}); e["queues"][1]["pending"] = {"yarn.io/gpu": 4}; w["queues"][1]["used"] = {}; )"
      R"(e["queues"][3] = {"name": "etl", "pending": {"yarn.io/gpu": 8}}; e["queues"][0]["guaranteed"] = "25%"; e["queues"][3]["guaranteed"] = "25%")");
  const Reply all = succeed("fedq rebalance t --floor 0 -o all.json");
  EXPECT_THAT(all.err,
              AllOf(StartsWith("== The default partition =="), HasSubstr("== The partition \"ssd\" ==")));
  const Reply one = succeed("cp t one.json; fedq rebalance one.json --floor 0 --partition gpu -o one.json");
  EXPECT_THAT(one.err, AllOf(HasSubstr("root.infer"), EndsWith("the others keep their guarantees\n")));
  EXPECT_EQ(
      value("cat one.json",
            R"([("applied" in str(p), "placementRules" in str(p)) for p in j.pop("partitions") + [j]])"),
      "[(True, False), (False, False), (False, True)]\n");
  succeed("fedq diff t one.json --check && fedq diff all.json one.json --partition gpu --isolated --check");
  EXPECT_EQ(run("fedq diff t one.json --isolated --check").exit_code, 1);
  EXPECT_EQ(
      value("fedq rebalance t --partition ''", R"(["applied" in str(p) for p in j.pop("partitions") + [j]])"),
      "[False, False, True]\n");
}

TEST_F(Partitions, WeightsFollowTheDefaultLabelAndAPickIsMadeLast) {
  EXPECT_EQ(
      value(
          "fedq weights s.json --format json",
          R"([p["partition"] for p in j["partitions"]], j["queues"]["root.train"] == j["partitions"][1]["queues"]["root.train"], )"
          R"(j["queues"]["root.train"]["west"] > 0.9, j["partitions"][1]["unroutable"])"),
      "['', 'gpu', 'ssd'] True True ['root.db', 'root.etl']\n");
  const Reply table = succeed("fedq weights s.json");
  EXPECT_THAT(table.words(), AllOf(HasSubstr("\nroot.train gpu "), HasSubstr("\nroot.etl (default) "),
                                   HasSubstr("ask for the partition \"gpu\" ==\nLeft out: 2 queues")));
  EXPECT_EQ(table.err, "");

  // West's idle SSD nodes are room for etl, which the default partition alone does not know.
  const std::string of_etl = R"(j["queues"]["root.etl"]["west"])";
  const std::string picked = value("fedq weights s.json --partition '' --format json", of_etl);
  EXPECT_EQ(picked, value("fedq weights s.json --format json", of_etl));
  edit("bare.json", R"(del j["partitions"])");
  EXPECT_GT(std::stod(picked), std::stod(value("fedq weights bare.json --format json", of_etl)));
  EXPECT_EQ(
      value("fedq weights s.json --format policy-json --hadoop 3.5", R"(j["train"]["routerPolicyWeights"])"),
      value("fedq weights s.json --partition gpu --format json", R"(j["queues"]["root.train"])"));
}

TEST_F(Partitions, AReportOfOneLeavesOutTheOthers) {
  EXPECT_THAT(succeed("fedq report s.json --partition gpu").out,
              AllOf(HasSubstr(R"("partition":"gpu")"), Not(HasSubstr(R"("partition":"ssd")"))));
  expect_refusal("fedq report s.json --partition nope", "is not there");
}

}  // namespace
}  // namespace fedq::test
