// A scenario's `partitions` and `time`.
#include <sstream>

#include <gmock/gmock.h>

#include "fedq/io/scenario.h"
#include "fedq/io/time.h"
#include "fedq/model/partitions.h"

#include "refusal.h"

namespace fedq {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string east_with(int vcores) {
  return R"("subClusters": [{"id": "east", "capacity": {"vcores": )" + std::to_string(vcores) +
         R"(}, "queues": [{"name": "a"}]}])";
}

std::string entry(const std::string& label, int vcores) {
  return "{" + east_with(vcores) + R"(, "partition": ")" + label + R"("})";
}

std::string with_list(const std::string& entries) {
  return R"({"partitions": [)" + entries + "], " + east_with(10) + "}";
}

/// Such as `=10 gpu=8`.
std::string sizes(const Federation& federation) {
  std::string text;
  for (const Federation& partition : every_partition(federation))
    text += (text.empty() ? "" : " ") + partition.partition() + "=" +
            std::to_string(partition.capacity(ResourceId{0}));
  return text;
}

std::string written(const Federation& federation) {
  std::ostringstream out;
  write_scenario(federation, out);
  return out.str();
}

TEST(ScenarioPartitions, AreReadInAnyOrderOfKeysAndWrittenBack) {
  const Federation read = parse_overlay(parse_scenario(with_list(entry("gpu", 8) + "," + entry(" ssd ", 4))),
                                        R"({"time": "2026-03-01T09:30:00.250Z"})");
  EXPECT_EQ(sizes(read), "=10 gpu=8 ssd=4");
  EXPECT_EQ(sizes(parse_scenario(written(read))), sizes(read));
  EXPECT_EQ(written(parse_scenario(written(read))), written(read));
  EXPECT_EQ(written(parse_overlay(read, written(read))), written(read));
  EXPECT_THAT(written(only_partition(read, "ssd")), HasSubstr(R"("time": "2026-03-01T09:30:00.250Z")"));
}

TEST(ScenarioPartitions, AFaultIsRefusedAtItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {with_list("{" + east_with(1) + "}"), "$.partitions[0]"},
      {with_list(entry("", 1)), "the default partition goes at the top level"},
      {with_list(entry("gpu", 1) + "," + entry("gpu", 2)),
       R"($.partitions[1].partition is "gpu": this partition is repeated)"},
      {with_list(entry("gpu", 1) + "," + entry("ssd", -2)),
       "$.partitions[1].subClusters[0].capacity.vcores is -2"},
      {with_list(R"({"partition": "gpu", "partitions": []})"), "only the top level has partitions"},
      {with_list(R"({"partition": "gpu"})"), "subClusters"},
      {with_list(R"("gpu")"), "$.partitions[0]"},
      {R"({"partitions": {"gpu": {}}, )" + east_with(1) + "}", "$.partitions"},
      {R"({"partition": "gpu", "partitions": [)" + entry("gpu", 1) + "], " + east_with(1) + "}",
       "is repeated"},
      {R"({"time": "2026-03-01 09:30", )" + east_with(1) + "}", "$.time"},
  };
  for (const auto& each : cases)
    EXPECT_THAT(refusal([&] { parse_scenario(each.first); }), HasSubstr(each.second)) << each.first;
}

TEST(ScenarioPartitions, OneThatLeavesOutTheTopLevelsFairnessDrawsAWarning) {
  const Federation read = parse_scenario(R"({"fairness": "dominant", "partitions": [)" + entry("gpu", 8) +
                                         "], " + east_with(10) + "}");
  EXPECT_EQ(read.partitions()[0].fairness(), Fairness::kEach);
  EXPECT_THAT(read.warnings(), ElementsAre(HasSubstr(R"(the partition "gpu" states no fairness)")));
}

TEST(ScenarioPartitions, ADefaultLabelThatIsNoneOfThemDrawsAWarning) {
  const Federation read = parse_scenario(R"({"partitions": [)" + entry("gpu", 8) + R"(], "subClusters": [
      {"id": "east", "capacity": {"vcores": 1}, "queues": [{"name": "a", "defaultLabel": "GPU"}, {"name": "b", "defaultLabel": "gpu"}]}]})");
  EXPECT_THAT(read.warnings(),
              ElementsAre(HasSubstr(R"("GPU" of root.a in east is no partition (did you mean "gpu"?))")));
}

TEST(ScenarioPartitions, AnOverlayWithAListNeverRenamesTheDefaultOne) {
  const std::string overlay = R"({"partition": "gpu", "partitions": [], )" + east_with(1) + "}";
  EXPECT_THAT(refusal([&] { parse_overlay(parse_scenario(entry("", 10)), overlay); }),
              HasSubstr("is not there"));
}

TEST(ScenarioPartitions, AnOverlayCannotTakeBackInOneWhatTheTopLevelSetsForAll) {
  const auto draining = [](const std::string& flag) {
    return R"("subClusters": [{"id": "east", "draining": )" + flag + "}]";
  };
  const Federation base =
      parse_overlay(parse_scenario(with_list(entry("gpu", 8))), "{" + draining("true") + "}");
  const std::string in_gpu = R"({"partition": "gpu", )" + draining("false") + "}";
  EXPECT_THAT(refusal([&] { parse_overlay(base, in_gpu); }), HasSubstr("take it back there too"));
  const Federation lifted =
      parse_overlay(base, R"({"partitions": [)" + in_gpu + "], " + draining("null") + "}");
  EXPECT_FALSE(only_partition(lifted, "gpu").details(SubClusterId{0}).draining);
}

TEST(ScenarioPartitions, AnOverlayChangesTheOneThatItNamesOrElseThePickedOne) {
  const Federation base = parse_scenario(with_list(entry("gpu", 8)));
  const auto laid = [&](const std::string& overlay, const std::optional<std::string>& picked = {}) {
    return sizes(parse_overlay(base, overlay, "overlay", {}, picked));
  };
  EXPECT_EQ(laid("{" + east_with(1) + "}"), "=1 gpu=8");
  EXPECT_EQ(laid("{" + east_with(1) + "}", "gpu"), "=10 gpu=1");
  EXPECT_EQ(laid(entry("gpu", 1)), "=10 gpu=1");
  EXPECT_EQ(laid(entry("", 1), "gpu"), "=1 gpu=8");
  EXPECT_EQ(laid(R"({"partitions": [)" + entry("gpu", 2) + "], " + east_with(1) + "}", "gpu"), "=1 gpu=2");
  EXPECT_EQ(laid(R"({"partitions": [)" + entry("ssd", 3) + "]}"), "=10 gpu=8 ssd=3");
  EXPECT_THAT(parse_overlay(base, entry("gpus", 3)).partitions()[1].warnings(),
              ElementsAre(HasSubstr(R"(did you mean "gpu")")));
  EXPECT_THAT(refusal([&] { laid(R"({"partition": "gpus", "subClusters": [{"id": "east"}]})"); }),
              HasSubstr(R"(the partition "gpus" is not there (did you mean "gpu"?))"));

  const Federation gpu = only_partition(base, "gpu");
  EXPECT_EQ(sizes(parse_overlay(gpu, R"({"partitions": [)" + entry("gpu", 2) + "]}")), "gpu=2");
  EXPECT_THAT(refusal([&] { parse_overlay(gpu, with_list(entry("gpu", 2))); }),
              HasSubstr("the default partition is not there"));
}

TEST(Time, IsReadInAnyZoneAndWrittenInUtc) {
  EXPECT_EQ(parse_time("1970-01-02T00:00:01.5Z").time_since_epoch().count(), 86'401'500);
  for (const char* text :
       {"2024-02-29T23:30:00Z", "2024-03-01t01:00:00.0009+01:30", "2024-02-29 18:30:00-05:00"})
    EXPECT_EQ(time_text(parse_time(text)), "2024-02-29T23:30:00Z") << text;
  for (const char* text : {"", "2024-02-29T23:30:00", "2023-02-29T00:00:00Z", "2024-02-29",
                           "2024-02-29T23:30:00Zx", "2024-02-29T23:30:00+99:00"})
    EXPECT_THAT(refusal([&] { parse_time(text); }), HasSubstr("expected a time")) << text;
}

}  // namespace
}  // namespace fedq
