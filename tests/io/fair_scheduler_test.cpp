// Allocation files and steady shares. The sub-cluster has 1000 memory, 100 vcores and 8 GPUs.
#include <sstream>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fedq/engine/capacity.h"
#include "fedq/io/queues.h"
#include "fedq/io/scenario.h"
#include "fedq/model/error.h"

namespace fedq {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Rows = std::vector<std::pair<std::string, std::string>>;

const std::string kDrf = "<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>";
const std::string kTwice = R"("capacity": {"memory": 2000, "vcores": 200, "gpu": 16})";

std::string tag(std::string_view name, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", name, text);
}
std::string pool(std::string_view name, std::string_view inside = "") {
  return fmt::format(R"(<queue name="{}">{}</queue>)", name, inside);
}
std::string rules(std::string_view inside) { return tag("queuePlacementPolicy", inside); }

Federation site_with(std::string_view queues) {
  return parse_scenario(fmt::format(
      R"({{"subClusters": [{{"id": "s", "capacity": {{"memory": 1000, "vcores": 100, "gpu": 8}}, "queues": [{}]}}]}})",
      queues));
}

Federation allocated(std::string_view inside, std::string_view present = "") {
  return with_queues(site_with(present), "s", parse_queue_file(tag("allocations", inside), "fair.xml"));
}

Federation overlaid(const Federation& base, std::string_view keys) {
  return parse_overlay(base, fmt::format(R"({{"subClusters": [{{"id": "s", {}}}]}})", keys));
}

/// Such as `a 250/25/2, b 750/75/6`.
std::string by_queue(const Federation& federation, bool of_max = false) {
  std::map<std::string, std::string> rows;
  for (const ResourceId resource : federation.resources()) {
    const LocalCapacity local = local_capacity(federation, resource);
    for (int queue = 1; queue < federation.tree().size(); ++queue) {
      std::string& row = rows[federation.path(QueueId{queue}).substr(5)];
      row += fmt::format("{}{:g}", row.empty() ? "" : "/",
                         of_max ? static_cast<double>(local.max(queue, 0)) : local.guaranteed(queue, 0));
    }
  }
  std::string text;
  for (const auto& [path, row] : rows) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", path, row);
  return text;
}

const CellSettings& rules_of(const Federation& federation, std::string_view path) {
  return federation.settings(federation.queue(path), SubClusterId{0});
}

TEST(AllocationFile, GuaranteesAreTheWeightedClamp) {
  const std::string heavy = pool("b", tag("weight", "3"));
  for (const auto& [file, shares] :
       Rows{{pool("a") + heavy, "a 250/25/2, b 750/75/6"},
            {pool("root", "<pool name=' a '/>" + pool("b", tag("weight", "<!-- was 2 --> 9f "))),
             "a 100/10/0.8, b 900/90/7.2"},
            // Under fair the other resources follow memory, and under drf each is divided apart.
            {pool("a", tag("minResources", "600 mb, 90 vcores")) + heavy, "a 600/60/4.8, b 400/40/3.2"},
            {kDrf + pool("a", tag("minResources", "600 mb, 90 vcores")).append(heavy),
             "a 600/90/2, b 400/10/6"},
            {kDrf + pool("a") + pool("b", tag("maxResources", "memory-mb=100, vcores=70, gpu=1")),
             "a 900/50/7, b 100/50/1"},
            {pool("a", tag("weight", "0") + tag("minResources", "memory-mb=100")) + heavy,
             "a 100/10/0.8, b 900/90/7.2"},
            {pool("a", tag("weight", "-1")) + heavy, "a 0/0/0, b 1000/100/8"},
            {pool("a", tag("minResources", "90%")) + heavy, "a 250/25/2, b 750/75/6"},
            {pool("a", tag("minResources", "memory-mb=1500")) +
                 pool("b", tag("minResources", "memory-mb=1000")),
             "a 500/50/4, b 500/50/4"},
            // The second element adds to the first.
            {pool("a", tag("weight", "9")) + heavy + pool("a", tag("weight", "1") + pool("c")),
             "a 250/25/2, a.c 250/25/2, b 750/75/6"},
            // Hadoop creates neither drf below fair nor a parent with fifo.
            {pool("a", tag("schedulingMode", "DRF")) + heavy +
                 pool("c", tag("schedulingPolicy", "fifo") + pool("d")),
             "b 1000/100/8"},
            {pool("Root", pool("a") + heavy), "Root 1000/100/8, Root.a 500/50/4, Root.b 500/50/4"}}) {
    EXPECT_EQ(by_queue(allocated(file)), shares) << file;
  }
}

TEST(AllocationFile, EverySpellingOfAMaxIsRead) {
  for (const auto& [text, max] : Rows{{"300 mb, 20 vcores", "300/20/0"},
                                      {"20VCores,300.9MB", "300/20/0"},
                                      {"20 vcores 300mb", "300/20/0"},
                                      {"30%", "300/30/2"},
                                      {"20.5% cpu, 30 % memory", "300/20/0"},
                                      {"vcores=20, gpu = 3,", "1000/20/3"},
                                      {"memory-mb=30%, gpu=50.0%", "300/100/4"},
                                      {"memory-mb=300", "300/0/8"},
                                      {"250%", "1000/100/8"}}) {
    EXPECT_EQ(by_queue(allocated(pool("a", tag("maxResources", text))), true), "a " + max) << text;
  }
}

TEST(AllocationFile, APercentageIsOfTheClusterAndGrowsWithIt) {
  const Federation nested =
      allocated(pool("a", tag("maxResources", "75%") + pool("b", tag("maxResources", "25%"))));
  EXPECT_EQ(by_queue(nested, true), "a 750/75/6, a.b 250/25/2");
  EXPECT_EQ(by_queue(overlaid(nested, kTwice), true), "a 1500/150/12, a.b 500/50/4");
  EXPECT_EQ(by_queue(allocated(pool("a", tag("maxResources", "memory-mb=500, vcores=100, gpu=3") +
                                             pool("b", tag("maxResources", "40%")))),
                     true),
            "a 500/100/3, a.b 400/40/3");
  // A min raises the max.
  EXPECT_EQ(
      by_queue(allocated(tag("queueMaxResourcesDefault", "25%") + pool("a", tag("minResources", "gpu=5"))),
               true),
      "a 250/25/5");
}

TEST(AllocationFile, APercentageDoesNotFollowAnOverlayOfItsParentsMax) {
  const auto at_most = [](std::string_view max) { return tag("maxResources", max); };
  const Federation base = allocated(pool("p", at_most("40%") + pool("a", at_most("20%")) +
                                                  pool("b", at_most("50%") + pool("c", at_most("30%")))));
  ASSERT_EQ(by_queue(base, true), "p 400/40/3, p.a 200/20/1, p.b 400/40/3, p.b.c 300/30/2");
  const auto with_p = [&](std::string_view keys) {
    return overlaid(base, fmt::format(R"("queues": [{{"name": "p", {}}}])", keys));
  };
  for (const auto& [keys, maxima] :
       Rows{{R"("max": "80%")", "p 800/80/6, p.a 200/20/1, p.b 500/50/4, p.b.c 300/30/2"},
            {R"("max": null)", "p 1000/100/8, p.a 200/20/1, p.b 500/50/4, p.b.c 300/30/2"},
            {R"("max": {"memory": 250})", "p 250/40/3, p.a 200/20/1, p.b 250/40/3, p.b.c 250/30/2"},
            // The overlay's own percentage is of the parent's.
            {R"("max": "80%", "children": [{"name": "a", "max": {"memory": "50%"}}])",
             "p 800/80/6, p.a 400/20/1, p.b 500/50/4, p.b.c 300/30/2"}}) {
    EXPECT_EQ(by_queue(with_p(keys), true), maxima) << keys;
  }
  // Guarantees follow memory: b has 500 ÷ 800 of 6 GPUs.
  EXPECT_THAT(by_queue(with_p(R"("max": "80%")")), HasSubstr("p.a 200/20/1, p.b 500/50/3.75"));
}

TEST(AllocationFile, ADefaultQueueThatNothingTellsOfDrawsAWarning) {
  EXPECT_THAT(allocated(pool("a")).warnings(), Contains(HasSubstr("does not name root.default")));
  EXPECT_THAT(allocated(pool("default")).warnings(), IsEmpty());
  EXPECT_THAT(allocated(pool("a"), R"({"name": "a"})").warnings(), IsEmpty());
}

TEST(AllocationFile, IncludesAndPrefixedElementsAreIgnored) {
  const Federation read = allocated("<xi:include href='none.xml'/><x:queue name='b'/>" + pool("a"));
  EXPECT_EQ(by_queue(read), "a 1000/100/8");
  EXPECT_THAT(read.warnings(), Contains(HasSubstr("follows no include")));
}

TEST(AllocationFile, QueuesThatItDoesNotNameStayIfTheSchedulerWouldHaveThem) {
  const std::string present =
      R"({"name": "default"}, {"name": "idle"}, {"name": "old", "used": {"memory": 1}},
      {"name": "users", "children": [{"name": "ann", "pending": {"memory": 1}}]})";
  const std::string users =
      "<queue name='users' type='parent'>" + tag("maxChildResources", "25%") + "</queue>";
  EXPECT_EQ(by_queue(allocated(users, present), true),
            "default 1000/100/8, old 1000/100/8, users 1000/100/8, users.ann 250/25/2");
  const Federation nested = allocated(users + rules(R"(<rule name="specified" create="false"/>
      <rule name="nestedUserQueue"><rule name="default" queue="users"/></rule>)"),
                                      present);
  EXPECT_EQ(by_queue(nested), "default 500/50/4, old 0/0/0, users 500/50/4, users.ann 250/25/2");
  EXPECT_THAT(nested.warnings(), Contains(HasSubstr("root.old")));
  EXPECT_TRUE(rules_of(nested, "root.users").auto_create);
  EXPECT_FALSE(rules_of(nested, "root").auto_create);
  EXPECT_TRUE(nested.details(SubClusterId{0}).placement_rules);

  const Federation plain =
      allocated(users + rules(R"(<rule name="specified" create="false"/><rule name="default"/>)"));
  EXPECT_TRUE(rules_of(plain, "root.users").closed);
  EXPECT_FALSE(plain.details(SubClusterId{0}).placement_rules);
}

TEST(AllocationFile, RulesAreInheritedAndOdditiesNamed) {
  const Federation federation = allocated(
      pool("a", tag("maxRunningApps", "0") + tag("allowPreemptionFrom", "no") + pool("b")) +
      pool("c", tag("maxResource", "5%") + tag("maxAMShare", "0.1") + tag("minResources", "fpga=1")) +
      pool("a") + tag("queueMaxResourcesDefault", "memory-mb=900"));
  EXPECT_TRUE(rules_of(federation, "root.a.b").closed && !rules_of(federation, "root.a.b").preemptable);
  EXPECT_TRUE(!rules_of(federation, "root.c").closed && rules_of(federation, "root.c").preemptable);
  EXPECT_EQ(federation.details(SubClusterId{0}).ranks_by, SchedulesBy::kMemory);
  for (const char* const warning : {R"(did you mean "maxResources"?)", "maxAMShare", R"(names "fpga")",
                                    "holds root", "leaves out vcores", "root.a is both a leaf and a parent"})
    EXPECT_THAT(federation.warnings(), Contains(HasSubstr(warning)));
}

TEST(AllocationFile, WhatHadoopRefusesIsRefusedByPlaceAndRule) {
  for (const auto& [file, message] : Rows{
           {"\n" + pool("a", tag("weight", "1,5")),
            R"(fair.xml:2: <weight> of root.a is "1,5": expected a finite number)"},
           {pool("a", tag("maxResources", "8 gb, 4 vcores")), "expected both mb and vcores"},
           {pool("a", tag("maxResources", "memory-mb=8Gi")), "memory-mb must be a whole number"},
           {pool("a", tag("maxResources", "memory=8")), R"(no resource "memory"; write memory-mb)"},
           {pool("a", tag("maxResources", "memory-mb=8, vcores=5%")), "expected only percentages"},
           {pool("a", tag("minResources", "-1 mb, 0 vcores")), "must be from 0"},
           {pool("a", tag("aclSubmitApps", "")), "for nobody, write one space"},
           {pool("a", tag("maxAMShare", "0.5") + pool("b")), "<maxAMShare> of root.a: a queue with children"},
           {pool("a.b"), "has a dot"},
           {pool("root") + pool("a"), "all other queues must be inside it"},
           {tag("defaultQueueSchedulingMode", "FIFO"), "may not be fifo"},
           {rules(R"(<rule name="user"/><rule name="default"/>)"), "it is never reached"},
           {rules(R"(<rule name="specified"/>)"), "the last rule must decide"}}) {
    EXPECT_THAT([text = file] { allocated(text); }, ::testing::ThrowsMessage<InputError>(HasSubstr(message)))
        << file;
  }
}

TEST(SteadyShares, FollowWhatAnOverlayChanges) {
  const Federation base =
      allocated(kDrf + pool("a", tag("minResources", "memory-mb=400")) +
                pool("b", tag("weight", "3") + pool("c") + pool("d", tag("minResources", "memory-mb=500"))));
  ASSERT_EQ(by_queue(base), "a 400/25/2, b 600/75/6, b.c 100/37.5/3, b.d 500/37.5/3");
  for (const auto& [overlay, shares] :
       Rows{{kTwice, "a 500/50/4, b 1500/150/12, b.c 750/75/6, b.d 750/75/6"},
            {R"("queues": [{"name": "a", "min": null}])",
             "a 250/25/2, b 750/75/6, b.c 250/37.5/3, b.d 500/37.5/3"},
            {R"("queues": [{"name": "a", "weight": 0}])",
             "a 400/0/0, b 600/100/8, b.c 100/50/4, b.d 500/50/4"},
            {R"("queues": [{"name": "b", "max": {"gpu": 1}}])",
             "a 400/25/7, b 600/75/1, b.c 100/37.5/0.5, b.d 500/37.5/0.5"},
            {R"("queues": [{"name": "a", "guaranteed": "10%"}])",
             "a 100/10/0.8, b 900/90/7.2, b.c 400/45/3.6, b.d 500/45/3.6"},
            {R"("queues": [{"name": "b", "guaranteed": "55%"}])",
             "a 450/45/3.6, b 550/55/4.4, b.c 50/27.5/2.2, b.d 500/27.5/2.2"},
            {R"("queues": [{"name": "b", "children": [{"name": "e"}]}])",
             "a 400/25/2, b 600/75/6, b.c 50/25/2, b.d 500/25/2, b.e 50/25/2"}}) {
    EXPECT_EQ(by_queue(overlaid(base, overlay)), shares) << overlay;
  }
}

TEST(SteadyShares, AreWorkedOutWhereAScenarioStatesNone) {
  EXPECT_EQ(by_queue(site_with(R"({"name": "a", "steadyShare": "all", "min": {"memory": 800}},
      {"name": "b", "steadyShare": "all", "weight": 2}, {"name": "c", "steadyShare": "all", "guaranteed": "10%"})")),
            "a 800/30/2.4, b 100/60/4.8, c 100/10/0.8");
}

TEST(SteadyShares, AGuaranteeThatWasTypedStaysAndOneThatWasRoundedDoesNot) {
  const auto with_a = [](std::string_view guaranteed) {
    return site_with(fmt::format(R"({{"name": "a", "steadyShare": "all", "guaranteed": {}}},
        {{"name": "b", "steadyShare": "all", "guaranteed": {{"memory": 334, "vcores": 34, "gpu": 3}}}},
        {{"name": "c", "steadyShare": "all", "guaranteed": "33.3333%"}})",
                                 guaranteed));
  };
  const std::string thrice = R"("capacity": {"memory": 3000, "vcores": 300, "gpu": 24})";
  EXPECT_EQ(by_queue(overlaid(with_a(R"({"memory": 333, "vcores": 33, "gpu": 2})"), thrice)),
            "a 1000/100/8, b 1000/100/8, c 1000/100/8");
  const Federation typed = with_a(R"("20%")");
  EXPECT_EQ(by_queue(overlaid(typed, thrice)), "a 600/60/4.8, b 1200/120/9.6, c 1200/120/9.6");
  EXPECT_EQ(by_queue(overlaid(overlaid(typed, thrice), kTwice)), "a 400/40/3.2, b 800/80/6.4, c 800/80/6.4");

  std::ostringstream before;
  std::ostringstream after;
  write_scenario(typed, before);
  write_scenario(overlaid(typed, R"("capacity": {"memory": 1000}, "queues": [{"name": "b", "max": null}])"),
                 after);
  EXPECT_EQ(after.str(), before.str());
}

}  // namespace
}  // namespace fedq
