// Whole plans, as a program that links the library makes them, for a recording of the test cluster.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <regex>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "fedq/io/yarn/apply.h"
#include "fedq/io/yarn/saved.h"
#include "fedq/model/matrices.h"

#include "apply/earlier_run.h"
#include "apply/faulty_store.h"
#include "support/scratch_folder.h"

namespace fedq::yarn {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Saved replies, and the page /conf, which a recording does not keep.
struct SourceWithSettings final : Source {
  explicit SourceWithSettings(std::shared_ptr<Source> replies) : saved(std::move(replies)) {}

  Reply begin_poll(const std::stop_token& stop) override { return saved->begin_poll(stop); }
  bool has(Topic topic) const override { return topic == Topic::kSettings || saved->has(topic); }
  Reply get(Topic topic, std::string_view target, const std::stop_token& stop) override {
    if (topic == failing) throw ClusterError("HTTP 503");
    if (topic == Topic::kSettings)
      return {R"({"properties":[{"key":"yarn.scheduler.minimum-allocation-mb","value":"1024"}]})", "/conf"};
    Reply reply = saved->get(topic, target, stop);
    if (is_overloaded && topic == Topic::kQueueBeans) {
      reply.body =
          std::regex_replace(reply.body, std::regex(R"("PendingMB" *: *\d+)"), R"("PendingMB":204800)");
    }
    return reply;
  }

  std::shared_ptr<Source> saved;
  std::optional<Topic> failing;
  /// Every queue asks for 200 GiB.
  bool is_overloaded = false;
};

/// Both sub-clusters are the recording's west. Its east has the only GPUs, which keep its guarantees in
/// place.
class PlanningARebalancing : public testing::Test {
 protected:
  PlanningARebalancing() {
    for (const std::string id : {"east", "west"}) {
      const auto store = std::make_shared<FaultyStore>();
      store->properties = kept_in(kJournal, "west");
      sources.push_back(
          std::make_shared<SourceWithSettings>(saved_source(std::array{kFolder / "recording/west"})));
      targets.push_back({id, id, sources.back(), store});
    }
  }

  /// The most that a leaf's guarantee of memory moves, as a part of its sub-cluster.
  double largest_move() const {
    const ApplyPlan plan = plan_rebalancing(targets, options);
    const Federation& before = plan.before.value();
    const ResourceId memory = before.resource("memory-mb");
    double largest = 0;
    for (const SubClusterId sub_cluster : before.sub_clusters()) {
      for (const QueueId queue : before.queues()) {
        if (!before.tree().is_leaf(queue)) continue;
        Amount now = before.quotas(memory).applied(index(queue), index(sub_cluster));
        // Without an applied amount, the baseline is in force.
        if (now < 0) now = before.quotas(memory).guaranteed(index(queue), index(sub_cluster));
        const Amount then = plan.after.value().quotas(memory).applied(index(queue), index(sub_cluster));
        largest = std::max(largest, static_cast<double>(std::abs(then - now)) /
                                        static_cast<double>(before.capacity(sub_cluster, memory)));
      }
    }
    return largest;
  }

  test::ScratchFolder folder;
  // Neither wait applies to a recording.
  ApplyOptions options{.state_folder = folder / "state", .min_uptime = {}, .jmx_cache = {}};
  std::vector<std::shared_ptr<SourceWithSettings>> sources;
  std::vector<ApplyTarget> targets;
};

TEST_F(PlanningARebalancing, MovesATwentiethOfASubClusterUnlessTheLimitIsLifted) {
  sources.front()->is_overloaded = true;
  EXPECT_NEAR(largest_move(), 0.05, 0.001);
  options.rebalance = {.solve = {.threads = 1}};
  EXPECT_NEAR(largest_move(), 0.05, 0.001);
  options.rebalance.max_step = 1;
  EXPECT_GT(largest_move(), 0.06);
}

TEST_F(PlanningARebalancing, ItsOutcomeHasTheUserLimitsThatItWrites) {
  sources.front()->is_overloaded = true;
  const ApplyPlan plan = plan_rebalancing(targets, options);
  const Federation& after = plan.after.value();
  int raised = 0;
  for (const ApplyPlan::SubCluster& part : plan.sub_clusters) {
    for (const SettingChange& change : part.changes) {
      if (change.key != "user-limit-factor" || change.after.empty()) continue;
      const CellSettings& settings = after.settings(after.queue(change.queue), after.sub_cluster(part.id));
      const std::string promised =
          original(part.properties, read_records(part.properties), change.queue, change.key);
      EXPECT_NEAR(settings.user_limit_in_force().value() / settings.user_limit.value(),
                  std::stod(change.after) / (promised.empty() ? 1 : std::stod(promised)), 1e-9)
          << change.queue;
      raised += settings.applied_user_limit ? 1 : 0;
    }
  }
  EXPECT_GT(raised, 0);
}

TEST_F(PlanningARebalancing, ShowsTheCallerTheFederationThatItRead) {
  options.federation.name = "fleet";
  std::vector<std::string> names;
  plan_rebalancing(targets, options, [&](const Federation& read) { names.push_back(read.name()); });
  EXPECT_THAT(names, testing::ElementsAre("fleet"));
}

TEST_F(PlanningARebalancing, FailsIfASubClusterCannotBeRead) {
  sources.back()->failing = Topic::kQueueBeans;
  EXPECT_THAT([&] { plan_rebalancing(targets, options); },
              ThrowsMessage<ClusterError>(HasSubstr("cannot read sub-cluster west: HTTP 503")));
}

}  // namespace
}  // namespace fedq::yarn
