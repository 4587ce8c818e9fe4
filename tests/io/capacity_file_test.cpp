// A Capacity Scheduler's file. tests/cluster/test_capacity_files.py holds the same reader to a real
// scheduler.
#include "queues/capacity/capacity_file.h"

#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fedq/engine/solve.h"
#include "fedq/io/queues.h"
#include "fedq/io/scenario.h"
#include "fedq/model/partitions.h"

#include "queues/scheduler_file.h"
#include "refusal.h"

namespace fedq {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kDominant =
    "resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;";
const std::string kMixed = "legacy-queue-mode.enabled=false;";
const std::string kHalves = "root.queues=a,b;root.a.capacity=50;root.b.capacity=50;";

/// From `name=value;…`, with one property on each line from the second on. `~` is `accessible-node-labels`,
/// and `^` is `auto-queue-creation-v2`.
QueueFile file_of(const std::string& settings) {
  std::string text = "<configuration>\n";
  std::istringstream entries(settings);
  for (std::string entry; std::getline(entries, entry, ';');) {
    if (const auto at = entry.find('~'); at != std::string::npos)
      entry.replace(at, 1, "accessible-node-labels");
    if (const auto at = entry.find('^'); at != std::string::npos)
      entry.replace(at, 1, "auto-queue-creation-v2");
    const std::size_t equals = entry.find('=');
    text += fmt::format("<property><name>yarn.scheduler.capacity.{}</name><value>{}</value></property>\n",
                        entry.substr(0, equals), entry.substr(equals + 1));
  }
  return parse_queue_file(text + "</configuration>", "cs.xml");
}

/// The default partition and the label `x` both have 1,000 MB and 100 vcores.
Federation site(const std::string& queues = "", const std::string& on_label = R"("queues": [])") {
  const std::string start = R"("subClusters": [{"id": "s", "capacity": {"memory-mb": 1000, "vcores": 100}, )";
  return parse_scenario(
      fmt::format(R"({{{0} "queues": [{1}]}}], "partitions": [{{"partition": "x", {0} {2}}}]}}]}})", start,
                  queues, on_label));
}

Federation planned(const std::string& settings, const std::string& queues = "") {
  return with_queues(site(queues), "s", file_of(settings));
}

/// Such as `a=300/1000 b=700/800`: each queue's guarantee and max.
std::string shares(const Federation& federation, std::string_view resource = "memory-mb") {
  const Solution solution = solve(federation);
  std::vector<std::string> parts;
  for (const QueueId queue : federation.queues()) {
    const ResourceId id = federation.resource(resource);
    if (queue == kRoot) continue;
    parts.push_back(fmt::format("{}={}/{}", federation.path(queue).substr(5), solution.guaranteed(queue, id),
                                solution.max(queue, id)));
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

const CellSettings& cell(const Federation& federation, std::string_view path) {
  return federation.settings(federation.queue(path), SubClusterId{0});
}

std::vector<std::string> warnings_of(const std::string& settings) {
  return file_of(settings)->configure(site(), SubClusterId{0}).warnings;
}

TEST(CapacityFile, PropertiesAreHadoops) {
  const queues::XmlDocument document = queues::parse_xml(R"(<configuration>
      <property name="attribute" value="1"/>
      <property><name> last </name><value>1</value></property>
      <configuration><property><value> 2 </value><name>last</name></property></configuration>
      <property><name>last</name><value/></property>
      <property><name>fixed</name><value>1</value><final>true</final></property>
      <property><name>fixed</name><value>2</value></property>
      <property name="barred" final="true"/><property name="barred" value="1"/>
      <property name="uses" value="${fixed}${attribute} ${env.HOME} ${fixed}"/>
      <property name="loop" value="${loop}"/></configuration>)",
                                                         "cs.xml", std::nullopt);
  const queues::XmlProperties found = queues::xml_properties(document);
  const yarn::Properties wanted{{"attribute", "1"},
                                {"last", " 2 "},
                                {"fixed", "1"},
                                {"uses", "11 ${env.HOME} ${fixed}"},
                                {"loop", "${loop}"}};
  EXPECT_EQ(queues::with_variables_replaced(found.values), wanted);
  EXPECT_EQ(found.elements.at("last").value->line, 4);
  EXPECT_EQ(found.elements.at("attribute").value, nullptr);
}

TEST(CapacityFile, GivesTheSchedulersShares) {
  struct Row {
    std::string rule, settings, memory, vcores;
  };
  const std::string two = "root.queues=a,b;";
  const std::vector<Row> rows{
      {"Java's numbers",
       "root.queues= a,,\n b;root.a.capacity= 3e1 ;root.b.capacity=70f;root.b.maximum-capacity=0x5p4",
       "a=300/1000 b=700/800", "a=30/100 b=70/80"},
      {"weights", two + "root.a.capacity=1w;root.b.capacity=3w;root.a.maximum-capacity=-1",
       "a=250/1000 b=750/1000", "a=25/100 b=75/100"},
      {"the root's max counts, and 40% of 200% is 80%",
       kHalves + "root.maximum-capacity=50;root.a.maximum-capacity=400;root.a.queues=c;root.a.c.capacity=100;"
                 "root.a.c.maximum-capacity=40",
       "a=500/1000 a.c=500/800 b=500/500", "a=50/100 a.c=50/80 b=50/50"},
      {"1.9% of 100 is 1, and 90% of that is still 1",
       "root.queues=a,b;root.b.capacity=100;root.a.maximum-capacity=1.9;root.a.queues=c;root.a.c.maximum-"
       "capacity=90",
       "a=0/19 a.c=0/17 b=1000/1000", "a=0/1 a.c=0/1 b=100/100"},
      {"a max without vcores holds none back under the default calculator",
       two + "root.a.capacity=[memory=102400Ki, vcores=10];root.a.maximum-capacity=[memory=400]",
       "a=100/400 b=0/1000", "a=10/100 b=0/100"},
      {"but does under the dominant one",
       kDominant + two + "root.a.capacity=[memory=100];root.a.maximum-capacity=[memory=400]",
       "a=100/400 b=0/1000", "a=0/0 b=0/100"},
      {"memory is short, so vcores are scaled up: 100 × 10 ÷ 20",
       two + "root.a.capacity=[memory=1500,vcores=10];root.b.capacity=[memory=500,vcores=10]",
       "a=750/1000 b=250/1000", "a=50/100 b=50/100"},
      {"a max above the cluster is replaced whole",
       two + "root.a.capacity=[memory=100,vcores=1];root.a.maximum-capacity=[memory=1Gi,vcores=5]",
       "a=100/1000 b=0/1000", "a=1/100 b=0/100"},
      {"25% of what 200 leaves, and weights share the other 600",
       kMixed + "root.queues=a,b,c,d;root.a.capacity=[memory=200,vcores=20%];root.b.capacity=25;"
                "root.c.capacity=1w;root.d.capacity=[memory=2w,vcores=0w]",
       "a=200/1000 b=200/1000 c=200/1000 d=400/1000", "a=20/100 b=25/100 c=55/100 d=0/100"},
      {"the last percentage gets what is left", kMixed + two + "root.a.capacity=70;root.b.capacity=70",
       "a=700/1000 b=300/1000", "a=70/100 b=30/100"},
      {"a weight gets what a max holds back, and a max of 0 is none",
       kMixed + two + "root.a.capacity=70;root.a.maximum-capacity=[memory=40%];root.b.capacity=1w",
       "a=400/400 b=600/1000", "a=70/100 b=30/100"},
      {"without a capacity there is no max", kMixed + two + "root.a.capacity=60", "a=600/1000 b=0/0",
       "a=60/100 b=0/0"},
      {"Hadoop overlooks a percentage that comes before amounts",
       "root.queues=p;root.p.capacity=[memory=400,vcores=40];root.p.queues=a,b;root.p.a.capacity=50;"
       "root.p.b.capacity=[memory=200,vcores=20]",
       "p=400/1000 p.a=200/1000 p.b=200/1000", "p=40/100 p.a=20/100 p.b=20/100"},
      {"a reservable queue has a child", kHalves + "root.a.reservable=true",
       "a=500/1000 a.a-default=500/1000 b=500/1000", "a=50/100 a.a-default=50/100 b=50/100"}};
  for (const Row& row : rows) {
    EXPECT_EQ(shares(planned(row.settings)), row.memory) << row.rule;
    EXPECT_EQ(shares(planned(row.settings), "vcores"), row.vcores) << row.rule;
  }
}

TEST(CapacityFile, FormsFollowAnOverlayOfCapacity) {
  const Federation mixed = planned(kMixed +
                                   "root.queues=a,b,c;root.a.capacity=[memory=200];root.b.capacity=50;"
                                   "root.c.capacity=1w");
  EXPECT_FALSE(mixed.details(SubClusterId{0}).tied);
  EXPECT_TRUE(planned(kHalves).details(SubClusterId{0}).tied);
  EXPECT_EQ(
      shares(parse_overlay(mixed, R"({"subClusters": [{"id": "s", "capacity": {"memory-mb": 2000}}]})")),
      "a=200/2000 b=900/2000 c=900/2000");
}

TEST(CapacityFile, ALabelNeedsAccessAndAKey) {
  const QueueFile file = file_of(
      "root.queues=a,b,c,d;root.a.capacity=100;root.a.~=x;root.a.~.x.capacity=60;root.a.~.x.maximum-capacity="
      "80;"
      "root.a.default-node-label-expression=x;root.a.queues=e,f;root.a.e.capacity=100;root.a.e.~.x.capacity="
      "100;"
      "root.a.f.~= ;root.b.~.x.capacity=30;root.c.~= ;root.c.~.x.capacity=10");
  const Federation both = with_queues(site("", R"("shareable": true)"), "s", file);
  const Federation label = only_partition(both, "x");
  EXPECT_THAT(file->labels(), ElementsAre("x"));
  EXPECT_EQ(shares(only_partition(with_queues(site(), "s", file), "x")),
            "a=600/800 a.e=600/800 a.f=0/0 b=300/1000 c=0/0 d=0/0");
  EXPECT_FALSE(cell(label, "root.b").unlabelled);
  EXPECT_TRUE(cell(label, "root.c").unlabelled);
  EXPECT_EQ(both.default_label(both.queue("root.a.e"), SubClusterId{0}), "x");
  EXPECT_EQ(both.default_label(both.queue("root.a.f"), SubClusterId{0}), "");
}

TEST(CapacityFile, StatesTheRulesOfEachCell) {
  const Federation read = planned(
      "user-limit-factor=2;root.queues=a,b,c,d;root.ordering-policy=priority-utilization;root.a.capacity=50;"
      "root.a.priority=0x10;root.b.capacity=30;root.b.user-limit-factor=-1;root.b.disable_preemption=true;"
      "root.c.capacity=20;root.c.state=stopped;root.c.ordering-policy=utilization;root.c.queues=e;"
      "root.c.e.capacity=100;root.c.e.priority=5",
      R"({"name": "a", "users": 3}, {"name": "b"}, {"name": "d", "preemptable": false})");
  EXPECT_EQ(cell(read, "root.a"), (CellSettings{.priority = 16, .user_limit = 2 * 3, .users = 3}));
  EXPECT_EQ(cell(read, "root.b"), CellSettings{.preemptable = false});
  EXPECT_EQ(cell(read, "root.c.e"), (CellSettings{.closed = true, .user_limit = 2}));
  // Without a capacity its limit on applications is 0. The file no longer disables its preemption.
  EXPECT_EQ(cell(read, "root.d"), CellSettings{.closed = true});
  EXPECT_TRUE(cell(planned(kHalves + "root.a.queues=c;root.a.c.capacity=100",
                           R"({"name": "a", "preemptable": false}, {"name": "b"})"),
                   "root.a")
                  .preemptable);
  EXPECT_FALSE(cell(planned(kHalves, R"({"name": "a", "preemptable": false})"), "root.b").preemptable);
  EXPECT_EQ(planned(kDominant + kHalves).fairness(), Fairness::kDominant);
  EXPECT_THAT(file_of(kHalves +
                      "maximum-applications=9;root.a.maximum-applications=5;root.a.acl_submit_applications=*;"
                      "root.b.user-settings.ada.weight=0.5;root.b.maximum-application-lifetime=-1")
                  ->unmodelled_limits(),
              ElementsAre("maximum-applications", "user-settings"));
}

TEST(CapacityFile, TemplatesGivePresentQueuesTheirShares) {
  const std::string busy = R"("pending": {"memory-mb": 1})";
  const Federation flexible = planned(
      "root.queues=a;root.a.capacity=100;root.a.^.enabled=true;root.a.^.template.capacity=2w;"
      "root.a.^.parent-template.capacity=3w;root.a.*.^.template.maximum-capacity=50;"
      "root.*.^.leaf-template.user-limit-factor=4",
      R"({"name": "a", "autoCreate": true, "children": [{"name": "u"},
          {"name": "p", "children": [{"name": "v"}, {"name": "deep", "children": [{"name": "w"}]}]}]})");
  EXPECT_EQ(shares(flexible), "a=1000/1000 a.u=400/1000 a.p=600/1000 a.p.v=500/500");
  EXPECT_EQ(cell(flexible, "root.a.u").user_limit, 4);
  EXPECT_EQ(cell(flexible, "root.a.p.v").user_limit, std::nullopt);
  EXPECT_TRUE(cell(flexible, "root.a.p").auto_create);

  // Two fit. Those with work come first.
  const std::string managed =
      "root.queues=a;root.a.capacity=100;root.a.auto-create-child-queue.enabled=true;"
      "root.a.leaf-queue-template.capacity=40;root.a.leaf-queue-template.maximum-capacity=70";
  EXPECT_EQ(shares(planned(managed, fmt::format(R"({{"name": "a", "autoCreate": true, "children": [
                {{"name": "u", "guaranteed": "10%"}}, {{"name": "v", {0}}}, {{"name": "w", {0}}}]}})",
                                                busy))),
            "a=1000/1000 a.u=0/700 a.v=400/700 a.w=400/700");
}

TEST(CapacityFile, ARewrittenFileReadsAsItsBaseline) {
  const std::string rewritten =
      "root.queues=a,b;root.a.capacity=60;root.a.user-limit-factor=3;root.b.capacity=40;root.b.maximum-"
      "capacity=45;"
      R"(root.a.fedq-baseline={"capacity":{"was":"20","set":"60"},"user-limit-factor":{"was":"","set":"3"}};)"
      R"(root.b.fedq-baseline={"capacity":{"was":"80","set":"40"},"maximum-capacity":{"was":"","set":"45"}};)";
  EXPECT_EQ(shares(planned(rewritten)), "a=200/1000 b=800/1000");
  const queues::ConfiguredQueues configured = file_of(rewritten)->configure(site(), SubClusterId{0});
  const std::vector<CellChange>& cells = configured.change.cells;
  EXPECT_EQ(cells[0].applied, (AmountMap{{"memory-mb", 600}, {"vcores", 60}}));
  EXPECT_EQ(cells[0].applied_max, std::nullopt);
  EXPECT_EQ(cells[1].applied_max, (AmountMap{{"memory-mb", 450}, {"vcores", 45}}));
  EXPECT_EQ(*cells[0].user_limit, 1);
  EXPECT_EQ(*cells[0].applied_user_limit, 3);
  EXPECT_THAT(configured.warnings, IsEmpty());
  EXPECT_THAT(warnings_of(rewritten + "root.b.maximum-capacity=50"),
              ElementsAre(HasSubstr("someone has changed")));
}

TEST(CapacityFile, AMaxThatWasKeptBelowALoweredOneIsInForce) {
  const QueueFile file =
      file_of(kHalves +
              "root.a.maximum-capacity=50;root.a.queues=c;root.a.c.capacity=100;root.a.c.maximum-capacity=60;"
              R"(root.a.fedq-baseline={"maximum-capacity":{"was":"","set":"50"}};)"
              R"(root.a.c.fedq-baseline={"maximum-capacity":{"was":"30","set":"60"}})");
  const std::vector<CellChange> cells = file->configure(site(), SubClusterId{0}).change.cells;
  const auto child = std::ranges::find(cells, "root.a.c", &CellChange::queue);
  ASSERT_NE(child, cells.end());
  EXPECT_EQ(child->applied_max, (AmountMap{{"memory-mb", 300}, {"vcores", 30}}));
}

TEST(CapacityFile, WhatHadoopRefusesIsRefusedAtItsProperty) {
  EXPECT_EQ(
      refusal([] { planned(kHalves + "root.b.capacity=40"); }),
      "cs.xml:5: yarn.scheduler.capacity.root.b.capacity is \"40\": the capacities of the children of root "
      "add up to 90, but must add up to 100");
  const std::string amounts =
      "root.queues=a;root.a.capacity=[memory=500];root.a.queues=c;root.a.c.capacity=[memory=1];";
  std::string deep;
  for (std::string path = "root"; path.size() < 4 + 2 * 65; path += ".a") deep += path + ".queues=a;";
  const std::vector<std::pair<std::string, std::string>> rows{
      {"root.a.capacity=100", "root.queues is not set: the root must list"},
      {kHalves + "root.a.capacity=50%", "expected a percentage such as 40"},
      {kHalves + "root.a.capacity=NaN", "expected a percentage such as 40"},
      {kHalves + "root.a.capacity=101", "from 0 to 100"},
      {kHalves + "root.a.capacity=10001w", "from 0w to 10000w"},
      {kHalves + "root.a.capacity=1w", "all percentages, all weights or all amounts"},
      {kHalves + "root.a.capacity=${share}", "does not define the variable \"share\""},
      {kHalves + "root.a.capacity=${env.X:-50}", "write the value itself"},
      // 3.4 refuses the mixture, and 3.3 the capacity above the max.
      {kHalves + "root.a.capacity=[memory=1];root.b.maximum-capacity=30", "all weights or all amounts"},
      {kHalves + "root.a.queues=c", "children of root.a add up to 0"},
      {kHalves + "root.queues=a,b,c;root.c.queues=d;root.c.d.capacity=100",
       "their parent has a capacity of 0"},
      {kHalves + "root.queues=a,a,b", "listed twice"},
      {kHalves + "root.queues=a,b.c", "has a dot"},
      {kHalves + "root.a.queues=c;root.a.c.capacity=[memory=1]", "must both state amounts"},
      {kHalves + "root.~.x.capacity=100;root.a.~.x.capacity=7", "on the label \"x\" add up to 7"},
      {kHalves + "root.a.~.x.maximum-capacity=-1", "on a label, a max must be from 0 to 100"},
      {kHalves + "root.a.~=x;root.a.queues=c;root.a.c.~=*", "must be among its parent's"},
      {kHalves + "root.a.~=x;root.a.default-node-label-expression=y", "may not use the label \"y\""},
      {kHalves + "root.a.state= RUNNING", "expected RUNNING or STOPPED"},
      {kHalves + "root.state=STOPPED;root.a.state=RUNNING", "its parent root is STOPPED"},
      {kHalves + "root.ordering-policy=fair", "a parent orders its children"},
      {kHalves + "root.a.maximum-applications=1e3", "expected a whole number"},
      {kHalves + "root.a.user-settings.ada.weight=2", "a user's weight"},
      {kHalves + "queue-mappings=u:ada:a, u:bob:gone", "\"gone\" is not a leaf"},
      {kHalves + "resource-calculator=DominantResourceCalculator", "there is no such class"},
      {kHalves + "root.a.auto-create-child-queue.enabled=true;root.a.leaf-queue-template.capacity=[memory=1]",
       "a template may state amounts only if"},
      {kHalves + "root.a.fedq-baseline={", "cs.xml: "},
      {kMixed + kHalves + "root.a.maximum-capacity=[memory=1w]", "a max cannot be a weight"},
      {amounts + "root.a.c.capacity=[memory=1.5Gi]", "must be a whole number"},
      {amounts + "root.a.c.capacity=[memory=501]", "less than the sum of its children's, [memory-mb=501]"},
      {amounts + "root.a.maximum-capacity=[memory=499]", "exceeds the queue's max"},
      {amounts + "root.a.maximum-capacity=[memory=600];root.a.c.maximum-capacity=[memory=601]",
       "exceeds the max of root.a"},
      {amounts + "root.a.~.x.capacity=100", "must state amounts in the default partition and on each label"},
      // 60% of the vcores is more than 50% of the memory.
      {kDominant + amounts + "root.a.c.capacity=[memory=1,vcores=60]", "less than the sum of its children's"},
      {deep, "at most 64 levels"}};
  for (const auto& row : rows)
    EXPECT_THAT(refusal([&] { planned(row.first); }), HasSubstr(row.second)) << row.first;
}

TEST(CapacityFile, WhatHadoopIgnoresDrawsAWarning) {
  EXPECT_THAT(
      warnings_of(kHalves + "root.go.state=STOPPED;root.a.acl_application_max_priority=*;root.a.acl_"
                            "administer_queue=${admins};root.a.priority=0;"
                            "root.a.maximum-applications=${env.APPS};root.a.maximum-allocation=memory=1"),
      IsEmpty());
  EXPECT_THAT(warnings_of(kHalves + "root.b.capacity=[memory=1]"), IsEmpty());
  const std::vector<std::pair<std::string, std::string>> rows{
      {"root.c.capacity=10", "root.queues does not list \"c\""},
      {"a.capacity=10", "a queue's path begins with root"},
      {"root.a.maximum_capacity=60", "did you mean \"maximum-capacity\""},
      {"root.a.priority=1", "priority-utilization"},
      {"root.a.maximum-capacity=[memory=600]", "ignores a max in amounts"},
      {"root.a.capacity=[memory=10GB];root.b.capacity=[memory=1]", "units such as Mi and Gi"},
      {"root.a.capacity=[memory=1,vcore=1];root.b.capacity=[memory=1]", "no resource \"vcore\""},
      {"root.a.capacity=[memory=1]", "Hadoop 3.4 would refuse this, so the file is read as 3.3 reads it"},
      {"root.gone.~.x.capacity=100", "Hadoop 3.4 would refuse this"},
      {kMixed + "root.a.capacity=5e1", "it can run nothing"}};
  for (const auto& [settings, warning] : rows)
    EXPECT_THAT(warnings_of(kHalves + settings), Contains(HasSubstr(warning))) << settings;
}

}  // namespace
}  // namespace fedq
