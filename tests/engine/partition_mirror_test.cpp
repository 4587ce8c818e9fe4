// Partitions come and go in the feeds' polls.
#include <gmock/gmock.h>

#include "fedq/model/partitions.h"

#include "coordinator/mirror.h"
#include "refusal.h"

namespace fedq {
namespace {

class SilentFeed final : public Feed {
 public:
  explicit SilentFeed(std::string id) : id_(std::move(id)) {}
  std::string sub_cluster() const override { return id_; }
  Poll poll(const std::stop_token& /*stop*/) override { return {}; }
  void reset() override {}

 private:
  std::string id_;
};

class PartitionMirrorTest : public ::testing::Test {
 protected:
  static SubClusterChange load(const std::string& id, Amount used) {
    return {.id = id, .cells = {{.queue = "root.a", .used = AmountMap{{"vcores", used}}}}};
  }
  static SubClusterChange whole(const std::string& id, Amount capacity) {
    SubClusterChange change = load(id, 1);
    change.whole = true;
    change.capacity = AmountMap{{"vcores", capacity}};
    return change;
  }

  /// Such as `gpu: east 1/8 west 0/0`, for used and capacity.
  std::string others() const {
    std::string text;
    for (const Federation& other : mirror_.federation().value().partitions()) {
      text += other.partition() + ":";
      for (const SubClusterId id : other.sub_clusters()) {
        text += " " + other.name(id) + " " + std::to_string(other.used(kRoot, id, ResourceId{0})) + "/" +
                std::to_string(other.capacity(id, ResourceId{0}));
      }
    }
    return text;
  }

  void SetUp() override {
    mirror_.take(1, {whole("west", 20)});
    mirror_.take(0, {.change = whole("east", 10), .partitions = {{"gpu", {whole("east", 8)}}}});
  }

  std::vector<std::shared_ptr<Feed>> feeds_{std::make_shared<SilentFeed>("east"),
                                            std::make_shared<SilentFeed>("west")};
  detail::Mirror mirror_{feeds_,
                         {.finish = [](FederationBuilder& builder) { builder.warn("top"); },
                          .finish_partition = [](FederationBuilder& builder,
                                                 const std::string& label) { builder.name(label); }}};
};

TEST_F(PartitionMirrorTest, APartitionListsEverySubClusterAndIsFinishedOnItsOwn) {
  EXPECT_EQ(others(), "gpu: east 1/8 west 0/0");
  const Federation gpu = only_partition(mirror_.federation().value(), "gpu");
  EXPECT_EQ(gpu.name(), "gpu");
  EXPECT_THAT(gpu.warnings(), ::testing::IsEmpty());
}

TEST_F(PartitionMirrorTest, LoadInALabelIsNewsAndSilenceIsNot) {
  EXPECT_FALSE(mirror_.take(0, {.change = {"east"}, .partitions = {{"gpu", {{"east"}}}}}));
  EXPECT_FALSE(mirror_.take(1, {{"west"}}));
  EXPECT_TRUE(mirror_.take(0, {.change = {"east"}, .partitions = {{"gpu", {load("east", 5)}}}}));
  EXPECT_EQ(others(), "gpu: east 5/8 west 0/0");
}

TEST_F(PartitionMirrorTest, APartitionGoesWithItsLastNodesButNotWithAnOutage) {
  mirror_.leave_out(0, "it is down");
  EXPECT_EQ(others(), "gpu: west 0/0");
  EXPECT_THAT(mirror_.federation()->partitions()[0].warnings(),
              ::testing::ElementsAre("east is left out: it is down"));
  mirror_.take(1, {.change = {"west"}, .partitions = {{"gpu", {whole("west", 4)}}}});
  mirror_.take(0, {whole("east", 10)});
  EXPECT_EQ(others(), "gpu: east 0/0 west 1/4");
  EXPECT_TRUE(mirror_.take(1, {{"west"}}));
  EXPECT_EQ(others(), "");
}

TEST_F(PartitionMirrorTest, APollThatIsRefusedInOnePartitionChangesNone) {
  const Poll poll{.change = load("east", 9),
                  .partitions = {{"gpu", {load("east", 5)}}, {"ssd", {load("east", 5)}}}};
  EXPECT_EQ(refusal([&] { mirror_.take(0, poll); }), "the feed sent a change before a whole state");
  EXPECT_EQ(others(), "gpu: east 1/8 west 0/0");
  EXPECT_EQ(mirror_.federation()->used(kRoot, SubClusterId{0}, ResourceId{0}), 1);
}

}  // namespace
}  // namespace fedq
