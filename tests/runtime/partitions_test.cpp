// east has the label "fast" and west has none, as real ResourceManagers answered.
#include "fedq/model/partitions.h"

#include <filesystem>
#include <sstream>
#include <string>

#include <gmock/gmock.h>

#include "fedq/io/scenario.h"
#include "fedq/runtime/cluster.h"

#include "support/scratch_folder.h"

namespace fedq::runtime {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

const std::filesystem::path kRecordings = FEDQ_SOURCE_DIR "/tests/io/recordings";
const std::string kGlobal = R"("global": {"queues": [{"name": "ml", "max": "61%", "allowed": ["east"]}]})";
const std::string kListed = R"({"partitions": [{"partition": "fast", "fairness": "each",
  "global": {"queues": [{"name": "analytics", "max": "37%"}]}}], "fairness": "memory", )" +
                            kGlobal + "}";

Cluster recorded(const std::string& config, Overrides given = {}) {
  given.saved = {SavedSubCluster{"east", {kRecordings / "east"}},
                 SavedSubCluster{"west", {kRecordings / "west"}}};
  return Cluster(parse_config(config), {.overrides = given});
}

std::string text_of(const Federation& federation) {
  std::ostringstream text;
  write_scenario(federation, text);
  return text.str();
}

TEST(RuntimePartitions, GivesEachItsOwnGlobalSectionWhetherOrNotItIsPicked) {
  const Federation all = recorded(kListed).snapshot();
  EXPECT_THAT(text_of(only_partition(all, "")), AllOf(HasSubstr("61%"), Not(HasSubstr("37%"))));
  EXPECT_EQ(text_of(recorded(kListed, {.partition = ""}).snapshot()), text_of(only_partition(all, "")));
  EXPECT_EQ(all.fairness(), Fairness::kMemory);
  for (const Federation& fast :
       {only_partition(all, "fast"), recorded(kListed, {.partition = "fast"}).snapshot()}) {
    EXPECT_THAT(text_of(fast),
                AllOf(HasSubstr("37%"), HasSubstr(R"("allowed": ["east"])"), Not(HasSubstr("61%"))));
    EXPECT_EQ(fast.fairness(), Fairness::kEach);
  }
  const Federation overridden = recorded(kListed, {.fairness = Fairness::kDominant}).snapshot();
  EXPECT_EQ(only_partition(overridden, "fast").fairness(), Fairness::kDominant);
}

TEST(RuntimePartitions, GivesAPickedLabelTheTopLevelOfAConfigWithoutAList) {
  EXPECT_THAT(text_of(recorded('{' + kGlobal + '}', {.partition = "fast"}).snapshot()), HasSubstr("61%"));
  EXPECT_THAT(text_of(recorded(R"({"partition": "fast", )" + kGlobal + '}').snapshot()), HasSubstr("61%"));
  EXPECT_THAT(text_of(only_partition(recorded('{' + kGlobal + '}').snapshot(), "fast")),
              Not(HasSubstr("61%")));
}

TEST(RuntimePartitions, SaysWhatIsWrongWithALabel) {
  EXPECT_THAT(
      recorded(R"({"partitions": [{"partition": "fats"}, {"partition": "fast"}]})").snapshot().warnings(),
      AllOf(Contains(HasSubstr(R"x("fats", which no sub-cluster has (did you mean "fast"?))x")).Times(1),
            Contains(HasSubstr("the config lists")).Times(1)));
  const Cluster misnamed = recorded("{}", {.partition = "default"});
  EXPECT_THAT([&] { misnamed.snapshot(); }, ThrowsMessage<SnapshotError>(HasSubstr("--partition ''")));
  EXPECT_THAT([&] { misnamed.audit(); }, ThrowsMessage<InputError>(HasSubstr("--partition ''")));
}

TEST(RuntimePartitions, ReplaysAllOrAnyOfARecordingOfAllButOnlyTheOneOfOne) {
  const test::ScratchFolder folder;
  const auto replay = [&](const char* name, std::optional<std::string> label) {
    return text_of(
        Cluster({}, {.overrides = {.saved = {RecordingFolder{folder / name}}, .partition = std::move(label)}})
            .snapshot());
  };
  const std::string all = text_of(recorded("{}").snapshot({.record_folder = folder / "all"}));
  const std::string fast =
      text_of(recorded("{}", {.partition = "fast"}).snapshot({.record_folder = folder / "fast"}));
  EXPECT_EQ(replay("all", std::nullopt), all);
  EXPECT_EQ(replay("all", "fast"), fast);
  EXPECT_EQ(replay("fast", std::nullopt), fast);
  EXPECT_THAT([&] { replay("fast", ""); },
              ThrowsMessage<InputError>(HasSubstr(R"(of the partition "fast", not of "")")));
}

}  // namespace
}  // namespace fedq::runtime
