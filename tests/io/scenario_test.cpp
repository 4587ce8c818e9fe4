#include "fedq/io/scenario.h"

#include <fstream>
#include <random>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "fedq/model/federation_builder.h"
#include "fedq/model/limits.h"
#include "fedq/model/matrices.h"

#include "refusal.h"

namespace fedq {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

constexpr ResourceId kMemory{0};
constexpr SubClusterId kEast{0};
constexpr QueueId kFirstQueue{1};

/// One sub-cluster with these queues, and then these top-level members.
std::string with_queues(std::string_view queues, std::string_view more = "") {
  return fmt::format(
      R"({{"subClusters": [{{"id": "east", "capacity": {{"memory-mb": 100, "vcores": 8}}, "queues": [{}]}}]{}}})",
      queues, more);
}
std::string with_fields(std::string_view fields) {
  return with_queues(fmt::format(R"({{"name": "a", {}}})", fields));
}
std::string with_memory(std::string_view amount) {
  return with_fields(fmt::format(R"("max": {{"memory-mb": {}}})", amount));
}
std::string with_global(std::string_view queues) {
  return with_queues(R"({"name": "a"})", fmt::format(R"(, "global": {{"queues": [{}]}})", queues));
}

std::string written(const Federation& federation) {
  std::ostringstream out;
  write_scenario(federation, out);
  return out.str();
}

std::string refusal_of(const std::string& text) {
  return refusal([&] { parse_scenario(text, "s.json"); });
}

template <typename Matrix>
bool same(const Matrix& left, const Matrix& right) {
  return left.rows() == right.rows() && left.cols() == right.cols() &&
         std::equal(left.data(), left.data() + left.size(), right.data());
}

void expect_same(const Federation& left, const Federation& right) {
  ASSERT_EQ(left.queues().size(), right.queues().size());
  ASSERT_EQ(left.sub_clusters().size(), right.sub_clusters().size());
  ASSERT_EQ(left.resources().size(), right.resources().size());
  EXPECT_TRUE(left.name() == right.name() && left.partition() == right.partition() &&
              left.fairness() == right.fairness());
  for (const QueueId queue : left.queues()) {
    EXPECT_EQ(left.path(queue), right.path(queue));
    EXPECT_EQ(left.policy(queue), right.policy(queue));
    for (const SubClusterId id : left.sub_clusters()) {
      EXPECT_EQ(left.exists(queue, id), right.exists(queue, id));
      EXPECT_EQ(left.settings(queue, id), right.settings(queue, id));
      EXPECT_EQ(left.containers(queue, id), right.containers(queue, id));
    }
  }
  for (const SubClusterId id : left.sub_clusters()) EXPECT_EQ(left.details(id), right.details(id));
  for (const ResourceId resource : left.resources()) {
    const Quotas &one = left.quotas(resource), &other = right.quotas(resource);
    EXPECT_EQ(left.name(resource), right.name(resource));
    EXPECT_EQ(one.capacity, other.capacity);
    EXPECT_TRUE(same(one.guaranteed, other.guaranteed) && same(one.max, other.max) &&
                same(one.applied, other.applied));
    EXPECT_TRUE(one.global_guaranteed == other.global_guaranteed && one.global_max == other.global_max);
    EXPECT_TRUE(same(left.load(resource).used, right.load(resource).used));
    EXPECT_TRUE(same(left.load(resource).pending, right.load(resource).pending));
  }
}

TEST(Scenario, ReadsEveryKey) {
  const Federation federation = parse_scenario(R"({
    "version": 1, "name": "two sites", "partition": "ssd", "fairness": "dominant",
    "subClusters": [
      {"id": "east", "capacity": {"memory": 100, "GPU": 8}, "frozen": true, "queues": [
        {"name": "ml", "guaranteed": "40%", "max": {"GPU": 6}, "applied": {"GPU": 2}, "frozen": true,
         "children": [{"name": "train", "used": {"memory-mb": 64}, "pending": {"GPU": 4}}]}]},
      {"id": "west", "capacity": {"vCores": 3}, "draining": true}],
    "global": {"queues": [{"name": "ml", "guaranteed": {"GPU": "50%"}, "max": "80%", "pooled": true,
                           "allowed": ["west"], "needs": ["GPU"], "children": [{"name": "train", "weight": 2.5}]}]}})");
  const ResourceId gpu = federation.resource("GPU");
  const Quotas& quotas = federation.quotas(gpu);
  EXPECT_EQ(federation.name(), "two sites");
  EXPECT_EQ(federation.partition(), "ssd");
  EXPECT_EQ(federation.fairness(), Fairness::kDominant);
  EXPECT_EQ(federation.name(kMemory), "memory-mb");
  EXPECT_EQ(federation.name(ResourceId{2}), "vcores");
  EXPECT_TRUE(federation.details(kEast).frozen && federation.details(SubClusterId{1}).draining);
  EXPECT_THAT(quotas.capacity, ElementsAre(8, 0));
  EXPECT_EQ(quotas.guaranteed(1, 0), Quota::of(Percentage{40}).word());
  EXPECT_EQ(quotas.max(1, 0), 6);
  EXPECT_EQ(quotas.applied(1, 0), 2);
  EXPECT_TRUE(federation.settings(QueueId{1}, SubClusterId{0}).frozen);
  EXPECT_EQ(federation.used(kRoot, kEast, kMemory), 64);
  EXPECT_EQ(federation.pending(kFirstQueue, kEast, gpu), 4);
  EXPECT_EQ(quotas.global_guaranteed[1], Quota::of(Percentage{50}));
  EXPECT_EQ(quotas.global_max[1], Quota::of(Percentage{80}));
  EXPECT_TRUE(federation.policy(kFirstQueue).pooled);
  EXPECT_THAT(federation.policy(kFirstQueue).allowed, Optional(ElementsAre(SubClusterId{1})));
  EXPECT_THAT(federation.policy(kFirstQueue).needs, Optional(ElementsAre(gpu)));
  EXPECT_EQ(federation.policy(QueueId{2}).weight, 2.5);
  EXPECT_THAT(federation.warnings(), IsEmpty());
}

constexpr std::string_view kSteering = R"({"subClusters": [
  {"id": "east", "capacity": {"memory": 100}, "tied": true, "queues": [
    {"name": "p", "closed": true, "used": {"memory": 8}, "containers": {"used": 4, "pending": 2}}, {"name": "b"}]},
  {"id": "west", "capacity": {"memory": 100}, "closed": true, "queues": [
    {"name": "p", "children": [{"name": "c", "containers": {"Pending": "7"}}]}, {"name": "b"}]}],
  "global": {"queues": [{"name": "p", "needs": ["gpu", "memory"]}, {"name": "b", "hasNeeded": ["fpga"]}]}})";

TEST(Scenario, WhatSteersRoutingSurvivesWritingAndRebuilding) {
  const Federation federation = parse_scenario(kSteering);
  const QueueId self = federation.queue("root.p.(self)");
  const QueueId b = federation.queue("root.b");
  EXPECT_TRUE(federation.details(kEast).tied);
  EXPECT_TRUE(federation.is_closed(self, kEast) && federation.is_closed(b, SubClusterId{1}));
  EXPECT_FALSE(federation.is_closed(b, kEast));
  EXPECT_EQ(federation.containers(self, kEast), (Containers{4, 2}));
  EXPECT_EQ(federation.containers(federation.queue("root.p.c"), SubClusterId{1}), (Containers{0, 7}));
  EXPECT_THAT(federation.absent_needs(self), ElementsAre("gpu"));
  EXPECT_THAT(federation.policy(b).has_needed, ElementsAre("fpga"));
  expect_same(federation, parse_scenario(written(federation)));
  expect_same(federation, FederationBuilder(federation).build());
}

TEST(Scenario, AnOverlayChangesOneCountOfContainersOrTakesBothBack) {
  const auto after = [](std::string_view counts) {
    const Federation changed = parse_overlay(
        parse_scenario(kSteering),
        fmt::format(R"({{"subClusters": [{{"id": "east", "queues": [{{"name": "p", "containers": {}}}]}}]}})",
                    counts));
    return changed.containers(changed.queue("root.p.(self)"), kEast);
  };
  EXPECT_EQ(after(R"({"pending": 9})"), (Containers{4, 9}));
  EXPECT_EQ(after("null"), Containers());
  EXPECT_THAT(refusal([&] { after("5"); }), HasSubstr("expected counts"));
  EXPECT_THAT(refusal([&] { after(R"({"usd": 1})"); }), HasSubstr("did you mean"));
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 0xff);
    bytes += static_cast<char>(big_endian ? unit & 0xff : unit >> 8);
  }
  return bytes;
}

TEST(Scenario, ReadsTheSameHoweverItIsTyped) {
  const std::string clean = with_queues(
      R"({"name": "é😀", "max": {"vcores": 4}, "children": [{"name": "7", "used": {"vcores": 2}}]})");
  const std::u16string wide =
      uR"({"subClusters": [{"id": "east", "capacity": {"memory-mb": 100, "vcores": 8}, "queues": [
      {"name": "é😀", "max": {"vcores": 4}, "children": [{"name": "7", "used": {"vcores": 2}}]}]}]})";
  const std::string hadoop_root =
      R"({"scope": {"id": "east"}, "totCap": {"memory": "100", "VCORES": "8"}, "other": [1],
      "children": [{"queueName": "é😀", "maxCap": {"vCores": "4"}, "testExpectedIdealAlloc": {"memory": -1},
                    "children": [{"queueName": "7", "usedCap": {"vCores": "2"}, "demandCap": {"vCores": 0}}]}],
      "guarCap": {"memory": "100"}, "usedCap": {"vCores": 2}, "queueName": "root"})";
  const std::pair<const char*, std::string> rows[] = {
      {"a BOM", "\xef\xbb\xbf" + clean},
      {"UTF-16 LE", utf16(u"\ufeff" + wide, false)},
      {"UTF-16 BE", utf16(u"\ufeff" + wide, true)},
      {"UTF-16 without a BOM", utf16(wide, false)},
      {"comments", "// caf\xe9\r\n/* { */" + clean + " // no line end"},
      {"Hadoop's single root", hadoop_root},
      {"Hadoop's list", R"({"other": 1, "subClusters": [)" + hadoop_root + "]}"},
      {"trailing commas, escapes, nulls and a number for a name",
       with_queues(R"({"name": "\u00e9\ud83d\ude00", "guaranteed": null, "max": {"vcores": 4,},
                       "children": [{"name": 7, "used": {"vcores": 2}, "children": null,},],},)",
                   ",")},
      {"case, spaces and quoted values",
       with_queues(R"({"NAME": " é😀\u00a0", " Max ": {" vcores ": " 4 "}, "frozen": "False",
                       "Children": [{"name": "7\t", "used": {"vCores": 2}, "children": []}]})",
                   R"(, "Version": "1.0", "fairness": " Each")")},
      {"remarks", with_queues(R"({"name": "é😀", "_why": {"name": []}, "max": {"vcores": 4, "_": "x"},
                       "children": [{"name": "7", "used": {"vcores": 2}, "Description": "y"}]})",
                              R"(, "$schema": "s")")},
      {"keys in reverse", R"({"SUBCLUSTERS": [{"queues": [{"children": [{"used": {"vcores": 2}, "name": "7"}],
          "max": {"vcores": 4}, "name": "é😀"}], "capacity": {"memory-mb": 100, "vcores": 8}, "id": "east"}], "version": 1})"},
  };
  for (const auto& [spelling, text] : rows) {
    SCOPED_TRACE(spelling);
    const Federation federation = parse_scenario(text);
    expect_same(federation, parse_scenario(clean));
    EXPECT_THAT(federation.warnings(), IsEmpty());
  }
}

TEST(Scenario, ReadsNumbersExactly) {
  const std::pair<const char*, Quota> rows[] = {
      {"12.0", Quota::of(12)},
      {"1e3", Quota::of(1000)},
      {"1.2050E+3", Quota::of(1205)},
      {"1200e-2", Quota::of(12)},
      {"-0.0", Quota::of(0)},
      {"1.000000000000000000000000", Quota::of(1)},
      {"9007199254740993.0", Quota::of(9'007'199'254'740'993)},  // 2^53 + 1
      {"9223372036854775807", Quota::of(9'223'372'036'854'775'807)},
      {"9.223372036854775807e18", Quota::of(9'223'372'036'854'775'807)},
      {R"("+012")", Quota::of(12)},
      {R"("64Gi")", Quota::of(65'536)},
      {R"("1.5 GiB")", Quota::of(1536)},
      {R"("2048Ki")", Quota::of(2)},
      {R"("3Pi")", Quota::of(Amount{3} << 30)},
      {R"("64G")", Quota::of(61'035)},  // 64e9 ÷ 2^20
      {R"("57%")", Quota::of(Percentage{57})},
      {R"(" 33.30 % ")", Quota::of(Percentage{333, 1})},
      {R"(".05%")", Quota::of(Percentage{5, 2})},
      {R"("1.5e2%")", Quota::of(Percentage{150})},
      {R"("33.333333333333336%")", Quota::of(Percentage{33'333'333'333'333'336, 15})},
  };
  for (const auto& [text, quota] : rows) {
    EXPECT_EQ(parse_scenario(with_memory(text)).quotas(kMemory).max(1, 0), quota.word()) << text;
  }
}

TEST(Scenario, RefusesABadAmountWithFilePathValueAndRule) {
  const std::pair<std::string, const char*> rows[] = {
      {"-5", "cannot be negative"},
      {"1.5", "cannot be fractional"},
      {"1e-300", "cannot be fractional"},
      {"1.00000000000000000000001", "cannot be fractional"},
      {"9223372036854775808", "at most 2^63 - 1"},
      {"18446744073709551617", "at most 2^63 - 1"},
      {"1e300", "at most 2^63 - 1"},
      {R"("1e99999999999999999999")", "at most 2^63 - 1"},
      {R"("9999999999Pi")", "at most 2^63 - 1"},
      {"NaN", "expected a whole number"},
      {"-Infinity", "expected a whole number"},
      {"true", "expected a whole number"},
      {R"("")", "expected a whole number"},
      {R"("1,024")", "expected a whole number"},
      {R"("64GB")", "Gi"},
      {R"("512m")", "Mi"},
      {R"("512Ki")", "cannot be fractional"},
      {R"("-1Gi")", "cannot be negative"},
      {R"("-1%")", "cannot be negative"},
      {R"("33,3%")", "is written like"},
      {R"("1e17%")", "17 digits"},
      {R"("1e-32%")", "31 decimals"},
  };
  for (const auto& [value, rule] : rows) {
    EXPECT_THAT(refusal_of(with_memory(value)),
                AllOf(testing::StartsWith(
                          fmt::format("s.json:1: $.subClusters[0].queues[0].max.memory-mb is {}: ", value)),
                      HasSubstr(rule)));
  }
}

std::string numbered(int count, std::string_view pattern) {
  std::string list;
  for (int number = 0; number < count; ++number) list += fmt::format(fmt::runtime(pattern), number);
  return list;
}

std::string nested(int levels) {
  return with_queues(numbered(levels, R"({{"name": "q", "children": [)") + numbered(levels, "]}}"));
}

TEST(Scenario, RefusesWhatBreaksARule) {
  const std::string sub_cluster = R"({"id": "x", "capacity": {"r": 1}})";
  const std::pair<std::string, const char*> rows[] = {
      {"", "s.json: is empty"},
      {"[]", "$ is []: a scenario is an object"},
      {"{}", R"("subClusters" is missing)"},
      {R"({"subClusters": []})", "at least one sub-cluster"},
      {R"({"subClusters": {"id": "x"}})", "$.subClusters is {…}: expected a list"},
      {R"({"subClusters": [7]})", "$.subClusters[0] is 7: expected an object"},
      {R"({"subClusters": [{"id": "x"}]})", R"("capacity" is missing)"},
      {R"({"subClusters": [{"id": "x", "capacity": {}}]})", "nothing to divide"},
      {R"({"subClusters": [)" + sub_cluster + "," + sub_cluster + "]}",
       R"($.subClusters[1].id is "x": this sub-cluster id is repeated)"},
      {R"({"version": 2, "subClusters": [{"future": 1}]})", "$.version is 2: unknown version"},
      {with_queues("", R"(, "version": 1.1)"), "$.version is 1.1: unknown version"},
      {with_queues("", R"(, "fairness": "drf")"),
       R"($.fairness is "drf": fairness is each, memory or dominant)"},
      {with_queues("", R"(, "globals": {})"), R"(unknown key "globals" (did you mean "global"?))"},
      {with_queues("", R"(, "subclusters": [])"), "$.subclusters is []: this key is repeated"},
      {with_queues("null"), "queues[0] is null: expected an object"},
      {with_queues("{}"), R"(queues[0] is {}: "name" is missing)"},
      {with_queues(R"({"name": "a"}, {"name": " a"})"),
       R"(queues[1].name is " a": the queue root.a is repeated)"},
      {with_queues(R"({"name": "a.b"})"), "cannot contain a dot"},
      {with_queues("{\"name\": \"caf\xe9\"}"),
       R"(name is "caf\xe9": the queue name "caf\xe9" is not valid UTF-8)"},
      {with_fields(R"("gauranteed": "1%")"),
       R"(gauranteed is "1%": unknown key "gauranteed" (did you mean "guaranteed"?))"},
      {with_fields(R"("\u001b[2J": 1)"), R"(unknown key "\u001b[2J")"},
      {with_fields(R"("max": "1%", "MAX": "2%")"), R"(MAX is "2%": this key is repeated)"},
      {with_fields(R"("used": {"memory": 1, "memory-mb": 1})"),
       "used.memory-mb is 1: this resource is repeated"},
      {with_fields(R"("guaranteed": 40)"), "guaranteed is 40: expected a percentage"},
      {with_fields(R"("max": "40")"), R"(max is "40": expected a percentage)"},
      {with_fields(R"("used": 40)"), "used is 40: expected a map"},
      {with_fields(R"("used": {"yarn.io/gpu": null})"),
       R"(used["yarn.io/gpu"] is null: expected a whole number)"},
      {with_fields(R"("applied": {"vcores": "5%"})"), "only guaranteed and max take a percentage"},
      {with_fields(R"("used": {"vcores": "5Gi"})"), "only memory-mb takes a unit"},
      {with_fields(R"("frozen": 1)"), "frozen is 1: expected true or false"},
      {with_fields(R"("userLimit": -1)"), "userLimit is -1: a user limit of -1 cannot be negative"},
      {with_fields(R"("userLimit": Infinity)"), "userLimit is Infinity: expected a number"},
      {with_fields(R"("userLimit": "200%")"), R"(userLimit is "200%": expected a number)"},
      {with_fields(R"("weight": -1)"), "weight is -1: a weight of -1 cannot be negative"},
      {with_fields(R"("weight": 1e19)"), "weight is 1e19: a weight is 0, or between"},
      {with_fields(R"("priority": 1.5)"), "priority is 1.5: a priority is a whole number"},
      {with_fields(R"("priority": 2147483648)"), "from -2147483648 to 2147483647"},
      {with_global(R"({"name": "b"})"),
       R"($.global.queues[0].name is "b": the global queue root.b exists in no)"},
      {with_global(R"({"name": "a"}, {"name": "a"})"), R"(queues[1].name is "a": this queue is repeated)"},
      {with_global(R"({"name": "a", "weight": -1})"), "weight is -1: a weight of -1 cannot be negative"},
      {with_global(R"({"name": "a", "weight": NaN})"), "weight is NaN: expected a number"},
      {with_global(R"({"name": "a", "allowed": ["eas"]})"),
       R"(allowed[0] is "eas": there is no sub-cluster)"},
      {R"({"queueName": "root", "totCap": {"memory": 1}})", R"("scope" is missing)"},
      {with_memory("1e999"), R"(max.memory-mb: not valid JSON at "1e999)"},
      {with_queues("").substr(0, 40), "not valid JSON"},
      {with_queues("") + "{}", R"(not valid JSON at "{}")"},
      {with_queues("") + "\0{}"s, "zero byte"},
      {"\xff\xfe{\0\0\xd8}\0"s, "not valid UTF-16"},
      {"{\"name\": \"a\\nb\",\n\n\"version\": 3}", "s.json:3: $.version"},
      {nested(65), "at most 64 levels"},
      {std::string(100'000, '['), "nested too deeply"},
      {R"({"subClusters": [)" + numbered(1001, R"({{"id": {}, "capacity": {{}}}},)") + "]}",
       "$.subClusters[1000].id is 1000: a federation has at most 1000 sub-clusters"},
      {R"({"subClusters": [{"id": "x", "capacity": {)" + numbered(65, R"("r{}": 1,)") + "}}]}",
       "capacity.r64 is 1: a federation has at most 64 resources"},
      {R"({"subClusters": [{"id": "x", "capacity": {"r": 4611686018427387905}}]})",
       "capacity of r is past the limit of 2^62"},
      {with_fields(R"("used": {"vcores": 4611686018427387904}, "pending": {"vcores": 1})"),
       "2^62 at root.a in east"},
  };
  for (const auto& [text, message] : rows) {
    EXPECT_THAT(refusal_of(text), AllOf(testing::StartsWith("s.json:"), HasSubstr(message)));
  }
  EXPECT_EQ(parse_scenario(nested(64)).queues().size(), 65);
}

TEST(Scenario, WarnsOfWhatIsOdd) {
  const std::pair<std::string, const char*> rows[] = {
      {with_queues(R"({"name": "etl"}, {"name": "ETL"})"), "root.etl and root.ETL differ only by case"},
      {with_queues(R"({"name": "\u00e9t\u00e9"}, {"name": "\u00c9t\u00e9"})"), "differ only by case"},
      {with_queues(R"({"name": "caf\u00e9"}, {"name": "cafe\u0301"})"),
       "root.caf<U+00E9> and root.cafe<U+0301> differ only in their Unicode form"},
      {with_queues(R"({"name": "etl"}, {"name": "et\u200bl"})"), "differ only in their Unicode form"},
      {with_queues(R"({"name": "root"})"), "root.root"},
      {with_fields(R"("used": {"vcore": 1}, "max": {"vcore": 2})"),
       R"(no sub-cluster has the resource "vcore", which root.a names; it is ignored (did you mean "vcores"?))"},
      {with_global(R"({"name": "a", "needs": ["fpga"]})"), R"(no sub-cluster has the resource "fpga")"},
      {with_fields(
           R"("used": {"vcores": 5, "memory": 0}, "children": [{"name": "b", "used": {"vcores": 3}}])"),
       "root.a in east states 5 vcores used, but its children add up to 3"},
      {with_memory(R"("64G")"),
       R"("64G", which is 61035 MiB: as in YARN, G is a power of 1000 and Gi is one of 1024)"},
  };
  for (const auto& [text, warning] : rows) {
    const Federation federation = parse_scenario(text);
    EXPECT_THAT(federation.warnings(), ElementsAre(HasSubstr(warning)));
    EXPECT_EQ(parse_overlay(federation, "{}").warnings(), federation.warnings());
  }
}

TEST(Scenario, ReadsFilesUpToTheLimit) {
  const std::filesystem::path file = testing::TempDir() + fmt::format("fedq-scenario-{}.json", getpid());
  const auto read = [&] { return refusal([&] { read_scenario(file); }); };
  EXPECT_EQ(read(), file.string() + ": cannot be opened: No such file or directory");
  std::ofstream(file) << std::string(200'000, ' ') << with_queues("");
  EXPECT_EQ(read_scenario(file).capacity(kMemory), 100);
  std::filesystem::resize_file(file, limits::kInputBytes + 1);
  EXPECT_EQ(read(), file.string() + ": is larger than the limit of 1 GiB");
  std::filesystem::remove(file);
  EXPECT_THAT(refusal([&] { read_scenario(file.parent_path()); }), HasSubstr("Is a directory"));
}

TEST(Overlay, GivesWhatEditingTheScenarioWould) {
  const std::string load = R"({"name": "a", "max": "50%", "used": {"memory-mb": 5, "vcores": 1}})";
  const auto overlay = [](std::string_view queues) {
    return fmt::format(R"({{"subClusters": [{{"id": "east", "queues": [{}]}}]}})", queues);
  };
  const std::string raised = R"("applied": {"vcores": 1}, "userLimit": 1, "appliedUserLimit": 4)";
  const std::array<std::string, 3> rows[] = {
      {with_queues(load), overlay(R"({"name": "a", "max": {"vcores": 2}, "used": {"vcores": 3}})"),
       with_fields(R"("max": {"memory-mb": "50%", "vcores": 2}, "used": {"memory-mb": 5, "vcores": 3})")},
      {with_queues(load), overlay(R"({"name": "a", "max": null, "used": null})"),
       with_queues(R"({"name": "a"})")},
      {with_memory("7"), overlay(R"({"name": "a", "max": "9%"})"), with_fields(R"("max": "9%")")},
      {with_fields(raised), overlay(R"({"name": "a", "max": "9%"})"),
       with_fields(raised + R"(, "max": "9%")")},
      {with_fields(raised), overlay(R"({"name": "a", "userLimit": 8})"),
       with_fields(R"("applied": {"vcores": 1}, "userLimit": 8)")},
      {with_fields(raised), overlay(R"({"name": "a", "applied": null})"), with_fields(R"("userLimit": 1)")},
      {with_fields(raised), overlay(R"({"name": "a", "userLimit": 1, "appliedUserLimit": 4})"),
       with_fields(raised)},
      {with_queues(load), overlay(R"({"name": "b"})"), with_queues(load + R"(, {"name": "b"})")},
      {with_global(R"({"name": "a", "weight": 2, "pooled": true, "max": "5%"})"),
       R"({"global": {"queues": [{"name": "a", "weight": null, "pooled": false}]}})",
       with_global(R"({"name": "a", "max": "5%"})")},
      {with_fields(R"("userLimit": 2, "priority": 1, "weight": 3)"),
       overlay(R"({"name": "a", "userLimit": 0.5, "priority": null, "preemptable": false})"),
       with_fields(R"("userLimit": 0.5, "weight": 3, "preemptable": false)")},
      // A new resource wakes what was said about it.
      {with_fields(R"("max": "50%", "pending": {"gpu": 3})"),
       R"({"subClusters": [{"id": "east", "capacity": {"gpu": 4}}]})",
       R"({"subClusters": [{"id": "east", "capacity": {"memory-mb": 100, "vcores": 8, "gpu": 4},
                            "queues": [{"name": "a", "max": "50%", "pending": {"gpu": 3}}]}]})"},
      {with_queues(""), R"({"subClusters": [{"id": "new", "capacity": {"vcores": 4}}]})",
       R"({"subClusters": [{"id": "east", "capacity": {"memory-mb": 100, "vcores": 8}}, {"id": "new", "capacity": {"vcores": 4}}]})"},
  };
  for (const auto& [base, change, edited] : rows) {
    SCOPED_TRACE(change);
    expect_same(parse_overlay(parse_scenario(base), change), parse_scenario(edited));
  }

  const Federation base = parse_scenario(with_queues(R"({"name": "train"})"));
  EXPECT_THAT(parse_overlay(base, overlay(R"({"name": "trian"})")).warnings(),
              ElementsAre(HasSubstr(R"(adds the new queue root.trian (did you mean "train"?))")));
  EXPECT_THAT(refusal([&] { parse_overlay(base, overlay(R"({"name": "train"}, {"name": "train"})")); }),
              HasSubstr("repeated"));
  EXPECT_THAT(
      refusal([&] { parse_overlay(base, R"({"subClusters": [{"id": "eats"}]})"); }),
      HasSubstr(
          R"(overlay:1: $.subClusters[0].id is "eats": there is no sub-cluster "eats" (did you mean "east"?))"));
}

/// Uneven trees with awkward names and every kind of statement, added in no particular order.
Federation random_federation(unsigned seed) {
  std::mt19937_64 random(seed);
  const auto below = [&](std::int64_t end) { return static_cast<std::int64_t>(random() % end); };
  const auto percentage = [&] {
    return Percentage{below(below(2) ? 101 : Percentage::kMostDigits), static_cast<int>(below(32))};
  };
  const auto quota = [&] {
    return below(2) ? Quota::of(percentage()) : Quota::of(below(INT64_MAX) >> below(64));
  };
  const std::vector<std::string> names{"a", "B", "say \"\\é\n!", "\0zero"s};

  FederationBuilder builder;
  builder.name(names[below(4)]).partition(names[below(4)]).fairness(static_cast<Fairness>(below(3)));
  std::vector<ResourceKey> resources;
  for (const std::string& name : names) {
    resources.push_back(builder.resource(name));
    builder.add_sub_cluster(name).capacity(resources.back(), below(99)).frozen(below(2)).draining(below(2));
  }
  const auto resource = [&] { return resources[below(4)]; };
  const auto state_quotas = [&](auto editor) {
    if (below(2)) editor.guaranteed(percentage()).max(resource(), quota());
    if (below(2)) editor.max(percentage()).guaranteed(resource(), quota());
  };
  for (int step = 0; step < 20; ++step) {
    CellEditor cell = builder.sub_cluster(names[below(4)]).root();
    GlobalEditor global = builder.global_root();
    for (std::int64_t level = below(3); level >= 0; --level) {
      const std::string& name = names[below(4)];
      cell = cell.queue(name);
      global = global.queue(name);
    }
    state_quotas(cell.used(resource(), below(99)).pending(resource(), below(99)).frozen(below(2)));
    if (below(9) == 0) cell.applied(resource(), below(99));
    if (below(9) == 0) cell.remove();
    if (below(2)) continue;
    state_quotas(global.find_queue(QueueTree::kSelf).value_or(global));
    global.weight(static_cast<double>(below(99)) / 7).pooled(below(2));
    if (below(2)) global.allowed(std::span(names).first(below(4))).needs(std::span(resources).last(below(4)));
  }
  return builder.build();
}

TEST(Scenario, SurvivesWritingAndReopening) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    const Federation federation = random_federation(seed);
    expect_same(parse_scenario(written(federation)), federation);
    expect_same(FederationBuilder(federation).build(), federation);
    expect_same(parse_overlay(federation, written(federation)), federation);
  }
}

TEST(Scenario, IsWrittenWithOneLinePerQueue) {
  EXPECT_EQ(written(parse_scenario(
                with_fields(R"("max": "0.50%", "children": [{"name": "b", "used": {"vcores": 2}}])"))),
            R"({
  "version": 1,
  "fairness": "each",
  "subClusters": [
    {"id": "east", "capacity": {"memory-mb": 100, "vcores": 8}, "queues": [
      {"name": "a", "max": "0.5%", "children": [
        {"name": "b", "used": {"vcores": 2}}]}]}
  ]
}
)");
}

}  // namespace
}  // namespace fedq
