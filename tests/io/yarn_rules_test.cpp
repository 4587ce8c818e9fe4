// The schedulers' own rules, as the feed reads them. yarn_versions_test.cpp has real replies.
#include <algorithm>
#include <array>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fedq/engine/snapshot.h"
#include "fedq/model/scheduler_rules.h"

#include "support/local_quotas.h"
#include "support/yarn_sources.h"

namespace fedq::yarn {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// In the JSON of this file, ' stands for ".
std::string with_quotes(std::string text) {
  std::ranges::replace(text, '\'', '"');
  return text;
}

std::string resource(Amount memory, Amount vcores) {
  return fmt::format("{{'memory':{},'vCores':{}}}", memory, vcores);
}

/// A cluster has 100,000 MiB and 100 vcores.
std::string percent(Amount memory, Amount vcores) { return resource(memory * 1000, vcores); }

std::string capacity_queue(const std::string& name, const std::string& guarantee, const std::string& more) {
  return fmt::format(
      "{{'queueName':'{}','capacities':{{'queueCapacitiesByPartition':{{'effectiveMinResource':{},"
      "'effectiveMaxResource':{}}}}},{}}}",
      name, guarantee, percent(100, 100), more);
}

std::string capacity_tree(const std::string& children, const std::string& of_root = "'state':''") {
  return with_quotes(fmt::format(
      "{{'scheduler':{{'schedulerInfo':{}}}}}",
      capacity_queue(
          "root", percent(100, 100),
          fmt::format("'type':'capacityScheduler',{},'queues':{{'queue':[{}]}}", of_root, children))));
}

std::string user(bool asks, const std::string& used = percent(0, 0), double weight = 1) {
  return fmt::format(
      "{{'isActive':{},'userWeight':{},'resources':{{'resourceUsagesByPartition':[{{'partitionName':'','used'"
      ":{}}},"
      "{{'partitionName':'other','used':{}}}]}}}}",
      asks, weight, used, percent(70, 70));
}

std::string users(double factor, const std::vector<std::string>& users) {
  return fmt::format("'userLimitFactor':{},'userLimit':25,'users':{{'user':[{}]}}", factor,
                     fmt::join(users, ","));
}

/// An AM limit of more than one vcore shows the dominant resource calculator.
std::string dominant_pending(const std::string& pending) {
  return fmt::format(",'resources':{{'resourceUsagesByPartition':{{'pending':{},'amLimit':{}}}}}", pending,
                     percent(10, 10));
}

std::string fair_queue(const std::string& path, const std::string& more) {
  return fmt::format(
      "{{'queueName':'{0}','clusterResources':{1},'maxResources':{1},'usedResources':{2},'demandResources':{"
      "2},{3}}}",
      path, percent(100, 100), percent(0, 0), more);
}

std::string fair_tree(const std::string& children, const std::string& of_root = "'schedulingPolicy':'fair'") {
  return with_quotes(
      fmt::format("{{'scheduler':{{'schedulerInfo':{{'type':'fairScheduler','rootQueue':{}}}}}}}",
                  fair_queue("root", fmt::format("'steadyFairResources':{},{},'childQueues':{{'queue':[{}]}}",
                                                 percent(100, 100), of_root, children))));
}

class YarnRules : public testing::Test {
 protected:
  /// Polls once more, and lays the change over what the earlier polls gave.
  void poll(const std::string& tree) {
    rm->bodies[Topic::kScheduler] = tree;
    last = feed_->poll({});
    const Delta delta{.sub_clusters = {last.change}};
    federation_ = federation_ ? apply_delta(*federation_, delta) : make_federation(delta);
  }
  void start_again() {
    feed_ = make_feeds(std::array{SubClusterSource{"here", rm}}).front();
    federation_.reset();
  }
  CellSettings of(const std::string& path) const {
    return federation_->settings(federation_->queue("root." + path), SubClusterId{0});
  }
  void set_bean(const std::string& attributes) {
    rm->bodies[Topic::kQueueBeans] =
        with_quotes(fmt::format("{{'beans':[{{'name':'Hadoop:service=ResourceManager,name=QueueMetrics,q0="
                                "root,q1=a','tag.Queue':'root.a',"
                                "'AllocatedMB':0,'AllocatedVCores':0,'PendingMB':0,'PendingVCores':0,{}}}]}}",
                                attributes));
  }

  std::shared_ptr<CannedSource> rm = std::make_shared<CannedSource>();
  Poll last;

 private:
  std::shared_ptr<Feed> feed_ = make_feeds(std::array{SubClusterSource{"here", rm}}).front();
  std::optional<Federation> federation_;
};

TEST_F(YarnRules, AUserLimitIsWhatThePresentUsersMayHoldTogether) {
  struct Case {
    std::string name;
    std::string fields;
    std::optional<double> limit;
    std::optional<double> users;
    std::string guarantee = percent(20, 20);
  };
  const std::string vcore_heavy = dominant_pending(percent(10, 40));
  const std::vector<Case> cases{
      {"no user yet: the first to come", users(2, {}), 2, {}},
      {"one user", users(1, {user(true, percent(21, 21))}), 1, {}},
      {"switched off", users(-1, {user(true), user(true)}), std::nullopt, 2},
      {"three who ask: 3 × 0.5", users(0.5, {user(true), user(true), user(true)}), 1.5, 3},
      {"no guarantee", users(1, {user(true), user(true)}), std::nullopt, 2, percent(0, 0)},
      {"weights: 2 × (1 + 0.25)", users(2, {user(true), user(true, percent(0, 0), 0.25)}), 2.5, 1.25},
      {"one has all that it wants: 1 + 5 ÷ 20", users(1, {user(true), user(false, percent(5, 50))}), 1.25,
       1.25},
      {"none asks, but each may", users(1, {user(false, percent(5, 5)), user(false, percent(5, 5))}), 2, 2},
      {"by the dominant resource: 20 vcores + 5, and 5% of memory + 20%",
       users(1, {user(true), user(false, percent(20, 5))}) + vcore_heavy, 1.25, 1.25},
      {"the guarantee's largest part is 40%, so 40 vcores of its 10", users(1, {user(true)}) + vcore_heavy, 4,
       4, percent(40, 10)},
      {"vcores that were only rounded down", users(1, {user(true)}) + vcore_heavy, 1, {}, resource(2900, 2)},
  };
  for (const Case& each : cases) {
    poll(capacity_tree(capacity_queue("a", each.guarantee, each.fields)));
    EXPECT_EQ(of("a").user_limit, each.limit) << each.name;
    EXPECT_EQ(of("a").users, each.users) << each.name;
  }
}

TEST_F(YarnRules, AUserWhoArrivesBetweenTwoTreesRaisesTheLimit) {
  const std::string tree =
      capacity_tree(capacity_queue("a", percent(20, 20), users(2, {user(true), user(true)})));
  // The first bean is older than the tree.
  for (const auto& [asking, limit] : {std::pair{1, 4}, {2, 4}, {3, 6}, {2, 4}}) {
    set_bean(fmt::format("'ActiveUsers':{}", asking));
    poll(tree);
    EXPECT_EQ(of("a").user_limit, limit) << asking;
    EXPECT_EQ(of("a").users, limit / 2) << asking;
    EXPECT_EQ(changes_only_load_and_rules(last.change), asking > 1);
  }
  EXPECT_EQ(rm->reads[Topic::kScheduler], 1);
}

TEST_F(YarnRules, AFactorThatApplyHasRaisedIsStatedBesideThePromisedOne) {
  const auto read = [&](double factor, const std::string& was) {
    rm->bodies[Topic::kConfiguration] = with_quotes(fmt::format(
        R"({{'property':[{{'name':'yarn.scheduler.capacity.root.a.user-limit-factor','value':'{}'}},)"
        R"({{'name':'yarn.scheduler.capacity.root.a.fedq-baseline',)"
        R"('value':'{{\'user-limit-factor\':{{\'was\':\'{}\',\'set\':\'8\'}}}}'}}]}})",
        factor, was));
    poll(capacity_tree(capacity_queue("a", percent(5, 5), users(factor, {user(true), user(true)}))));
    EXPECT_EQ(of("a").users, 2);
    return std::pair(of("a").user_limit, of("a").applied_user_limit);
  };
  EXPECT_THAT(read(8, "2"), testing::Pair(2 * 2, 2 * 8));
  EXPECT_THAT(read(8, ""), testing::Pair(2 * 1, 2 * 8));
  EXPECT_THAT(read(3, "2"), testing::Pair(2 * 3, std::nullopt)) << "an operator has set it since";
}

TEST_F(YarnRules, APriorityCountsOnlyUnderItsParentsOrdering) {
  const std::string child = capacity_queue("a", percent(20, 20), "'queuePriority':-3");
  const auto parent = [&](const std::string& ordering) {
    return capacity_queue(
        "p", percent(20, 20),
        fmt::format("'queuePriority':5,'orderingPolicyInfo':'{}','queues':{{'queue':{}}}", ordering, child));
  };
  poll(capacity_tree(parent("utilization"), "'orderingPolicyInfo':'priority-utilization'"));
  EXPECT_EQ(std::pair(of("p").priority, of("p.a").priority), std::pair(5, 0));
  poll(capacity_tree(parent("priority-utilization"), "'orderingPolicyInfo':'utilization'"));
  EXPECT_EQ(std::pair(of("p").priority, of("p.a").priority), std::pair(0, -3));
}

TEST_F(YarnRules, WhereTheTreeHasNoPrioritiesTheStoreHas) {
  const std::string child = capacity_queue("a", percent(20, 20), "'state':''");
  rm->bodies[Topic::kConfiguration] = with_quotes(
      "{'property':[{'name':'yarn.scheduler.capacity.root.ordering-policy','value':'priority-utilization'},"
      "{'name':'yarn.scheduler.capacity.root.p.a.priority','value':' 7'},"
      "{'name':'yarn.scheduler.capacity.root.q.ordering-policy','value':'utilization'},"
      "{'name':'yarn.scheduler.capacity.root.q.a.priority','value':'7'}]}");
  const auto parent = [&](const std::string& name) {
    return capacity_queue(name, percent(20, 20), fmt::format("'queues':{{'queue':{}}}", child));
  };
  poll(capacity_tree(parent("p") + "," + parent("q")));
  EXPECT_EQ(of("p.a").priority, 7) << "its parent inherits the root's ordering";
  EXPECT_EQ(of("q.a").priority, 0);
  const auto says_unknown = Contains(HasSubstr("priorities are unknown"));
  EXPECT_THAT(last.warnings, testing::Not(says_unknown));

  rm->bodies.erase(Topic::kConfiguration);
  start_again();
  poll(capacity_tree(parent("p") + "," + parent("q")));
  EXPECT_THAT(last.warnings, says_unknown);
}

TEST_F(YarnRules, TheCapacitySchedulerSaysWhatHoldsApplicationsBack) {
  const auto read = [&](int accepted, int active, int pending) {
    poll(capacity_tree(capacity_queue(
        "a", percent(20, 20),
        fmt::format("'numApplications':{},'numActiveApplications':{},'numPendingApplications':{}", accepted,
                    active, pending))));
    return std::pair(of("a").at_am_limit, of("a").at_application_limit);
  };
  EXPECT_EQ(read(3, 1, 2), std::pair(true, false));
  EXPECT_EQ(read(3, 2, 0), std::pair(false, true));
  EXPECT_EQ(read(3, 3, 0), std::pair(false, false));
  EXPECT_EQ(read(1, 0, 1), std::pair(false, false)) << "the first always starts, once there are nodes";
  set_bean("'AppsRunning':1,'AppsPending':2");
  EXPECT_EQ(read(3, 1, 1), std::pair(true, true));
  set_bean("'AppsRunning':3,'AppsPending':0");
  EXPECT_EQ(read(3, 1, 1), std::pair(false, false)) << "the bean is newer than the tree";
}

TEST_F(YarnRules, TheFairSchedulerShowsItByItsCounts) {
  const auto read = [&](const std::string& leaf, int most_of_root = 100) {
    poll(fair_tree(
        fair_queue("root.a", "'numActiveApps':2," + leaf) + "," + fair_queue("root.b", "'numActiveApps':1"),
        fmt::format("'maxApps':{}", most_of_root)));
    EXPECT_FALSE(of("b").at_am_limit || of("b").at_application_limit) << "nothing waits in it";
    return std::pair(of("a").at_am_limit, of("a").at_application_limit);
  };
  const auto masters = [](Amount share) {
    return fmt::format(",'amUsedResources':{},'amMaxResources':{}", percent(4, 2), percent(share, share));
  };
  EXPECT_EQ(read("'numPendingApps':1" + masters(5)), std::pair(true, false));
  EXPECT_EQ(read("'numPendingApps':1" + masters(6)), std::pair(false, false)) << "a third master of 2% fits";
  EXPECT_EQ(read("'numPendingApps':1" + masters(0)), std::pair(false, false)) << "maxAMShare is -1";
  EXPECT_EQ(read("'numPendingApps':0" + masters(4)), std::pair(false, false));
  EXPECT_EQ(read("'numPendingApps':1,'maxApps':2" + masters(4)), std::pair(false, true));
  EXPECT_EQ(read("'numPendingApps':1,'maxApps':3"), std::pair(false, false)) << "it waits for room";
  EXPECT_EQ(read("'numPendingApps':1", 3), std::pair(false, true));
}

TEST_F(YarnRules, ALeafIsPreemptableOnlyWhilePreemptionIsOn) {
  for (const bool is_off : {true, false}) {
    poll(capacity_tree(capacity_queue("a", percent(20, 20), fmt::format("'preemptionDisabled':{}", is_off))));
    EXPECT_EQ(of("a").preemptable, !is_off);
  }
  const auto read = [&](const std::optional<std::string>& settings) {
    if (settings) rm->bodies[Topic::kAllSettings] = with_quotes(*settings);
    start_again();
    poll(fair_tree(fair_queue("root.a", "'preemptable':true") + "," +
                   fair_queue("root.b", "'preemptable':false")));
    return std::pair(of("a").preemptable, of("b").preemptable);
  };
  EXPECT_EQ(read(std::nullopt), std::pair(false, false));
  EXPECT_THAT(last.warnings, ElementsAre(HasSubstr("taken as off: the saved replies have no /conf")));
  EXPECT_EQ(read("{'properties':[{'key':'other','value':'true'}]}"), std::pair(false, false));
  EXPECT_EQ(read("{'properties':[{'key':'yarn.scheduler.fair.preemption','value':'TRUE '}]}"),
            std::pair(true, false));
  EXPECT_THAT(last.warnings, IsEmpty());
  EXPECT_EQ(read("<html>"), std::pair(false, false));
  EXPECT_THAT(last.warnings, ElementsAre(HasSubstr("whether preemption is on is unknown")));
}

struct FairChild {
  double weight = 1;
  Amount min = 0;
  Amount max = 100'000;
  bool is_active = true;
};

/// Each child's ⌊clamp(weight × R, min, max)⌋, at the least R that hands out `total`.
std::vector<Amount> fair_shares(const std::vector<FairChild>& children, Amount total, bool is_steady) {
  std::vector<Amount> shares(children.size());
  const auto hand_out = [&](double ratio) {
    Amount sum = 0;
    for (std::size_t at = 0; at < children.size(); ++at) {
      const FairChild& child = children[at];
      shares[at] = is_steady || child.is_active
                       ? std::clamp(static_cast<Amount>(child.weight * ratio), child.min, child.max)
                       : 0;
      sum += shares[at];
    }
    return sum;
  };
  double low = 0;
  double high = 1e7;
  for (int step = 0; step < 50; ++step) {
    const double middle = (low + high) / 2;
    (hand_out(middle) < total ? low : high) = middle;
  }
  hand_out(high);
  return shares;
}

class FairWeights : public YarnRules {
 protected:
  FairWeights() { rm->bodies[Topic::kAllSettings] = R"({"properties":[]})"; }

  std::vector<double> infer(const std::vector<FairChild>& children, Amount total = 100'000) {
    const std::vector<Amount> steady = fair_shares(children, total, /*is_steady=*/true);
    const std::vector<Amount> now = fair_shares(children, total, /*is_steady=*/false);
    std::vector<std::string> queues;
    for (std::size_t at = 0; at < children.size(); ++at) {
      const FairChild& child = children[at];
      queues.push_back(fair_queue(
          fmt::format("root.q{}", at),
          fmt::format("'minResources':{},'maxResources':{},'steadyFairResources':{},'fairResources':{},"
                      "'demandResources':{},'pendingContainers':0",
                      resource(child.min, 0), resource(child.max, 100), resource(steady[at], 0),
                      resource(now[at], 0), resource(child.is_active ? child.max : 0, 0))));
    }
    poll(fair_tree(fmt::to_string(fmt::join(queues, ",")), "'steadyFairResources':" + resource(total, 100)));
    std::vector<double> weights;
    weights.reserve(children.size());
    for (std::size_t at = 0; at < children.size(); ++at)
      weights.push_back(of(fmt::format("q{}", at)).weight.value());
    return weights;
  }
};

TEST_F(FairWeights, AreExactWhereTheSharesShowThem) {
  const std::vector<std::tuple<std::string, std::vector<FairChild>, std::vector<double>>> cases{
      {"the least is 1", {{2}, {3}, {7, 0, 100'000, false}}, {1, 1.5, 3.5}},
      {"the most common is 1", {{1}, {4}, {4}}, {0.25, 1, 1}},
      {"a min that hides it only while all are active",
       {{2, 40'000}, {1}, {4, 0, 100'000, false}},
       {2, 1, 4}},
      {"nothing earned", {{0}, {1}}, {0, 1}},
      {"room left over", {{0, 10'000}, {1, 0, 20'000}}, {0, 1}},
      {"minima that take everything", {{1, 80'000}, {1, 80'000}, {1}}, {1, 1, 1}},
  };
  for (const auto& [name, children, weights] : cases) {
    start_again();
    EXPECT_EQ(infer(children), weights) << name;
    EXPECT_EQ(last.warnings.empty(), name != "minima that take everything") << name;
  }
}

TEST_F(FairWeights, AHiddenOneIsTheDefaultIfItCanBeAndIsLearntOnceItShows) {
  std::vector<FairChild> children{{3, 70'000}, {1}, {1}};
  EXPECT_THAT(infer(children), ElementsAre(1, 1, 1));
  EXPECT_THAT(last.warnings, ElementsAre(HasSubstr("minResources hide the weight of root.q0")));
  children[2].is_active = false;
  EXPECT_THAT(infer(children), ElementsAre(3, 1, 1));
  children[2].is_active = true;
  EXPECT_THAT(infer(children), ElementsAre(3, 1, 1));
}

TEST_F(FairWeights, AShareBesideOnlyClampedOnesIsOnlyABound) {
  // Among all, it is at its min: at most 50 ÷ 25. Beside a sibling at its max: at most 70 ÷ 30.
  EXPECT_THAT(infer({{1, 50'000}, {1, 0, 30'000}, {1, 0, 100'000, false}}), ElementsAre(1, 1, 1));
  EXPECT_THAT(last.warnings, ElementsAre(HasSubstr("minResources hide the weight of root.q0")));
}

TEST_F(FairWeights, GiveTheSchedulersOwnSharesAndHoldStillAsTheClusterChanges) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](unsigned bound) { return static_cast<Amount>(random() % bound); };
    const bool is_clamped = seed % 2 == 1;
    std::vector<FairChild> children(2 + below(6));
    for (FairChild& child : children) {
      child.weight = static_cast<double>(1 + below(40)) / 4;
      if (is_clamped && below(3) == 0) child.min = below(20'000);
      if (is_clamped && below(3) == 0) child.max = 20'000 + below(20'000);
    }
    start_again();
    const std::vector<double> first = infer(children);
    for (int polls = 0; polls < 4; ++polls) {
      const Amount total = 60'000 + below(40'000);
      for (FairChild& child : children) child.is_active = below(3) > 0;
      const std::vector<double> weights = infer(children, total);
      if (!is_clamped) {
        EXPECT_EQ(weights, first) << seed;
      }
      std::vector<FairChild> inferred = children;
      for (std::size_t at = 0; at < children.size(); ++at) inferred[at].weight = weights[at];
      for (const bool is_steady : {true, false}) {
        const std::vector<Amount> real = fair_shares(children, total, is_steady);
        const std::vector<Amount> ours = fair_shares(inferred, total, is_steady);
        for (std::size_t at = 0; at < real.size(); ++at) EXPECT_NEAR(ours[at], real[at], 100) << seed;
      }
    }
  }
}

TEST_F(YarnRules, UnderTheFairPolicyOtherGuaranteesFollowMemory) {
  const std::string child =
      fair_queue("root.a", "'steadyFairResources':" + percent(30, 0) + ",'minResources':" + percent(0, 70));
  const auto vcores = [&](const std::string& policy) {
    start_again();
    poll(fair_tree(child, fmt::format("'schedulingPolicy':'{}'", policy)));
    EXPECT_EQ(last.fairness, Fairness::kDominant);
    return LocalQuotas(last.change, "root.a").guaranteed[1];
  };
  EXPECT_EQ(vcores("fair"), 30);
  EXPECT_EQ(vcores("DRF"), 70);
}

TEST_F(YarnRules, TheFairPolicyRanksByMemoryAfterTheMinShares) {
  const std::string child =
      fair_queue("root.a", "'steadyFairResources':" + percent(40, 0) + ",'minResources':" + percent(10, 70));
  poll(fair_tree(child, "'schedulingPolicy':'fair'"));
  EXPECT_EQ(last.change.ranks_by, SchedulesBy::kMemory);
  EXPECT_EQ(of("a").steady_share, SchedulesBy::kMemory);
  EXPECT_EQ(last.change.cells.at(0).min, (AmountMap{{"memory-mb", 10'000}, {"vcores", 70}}));
  EXPECT_EQ(last.change.cells.at(0).max, std::nullopt);
  poll(fair_tree(child, "'schedulingPolicy':'DRF'"));
  EXPECT_EQ(last.change.ranks_by, SchedulesBy::kAll);
  EXPECT_EQ(of("a").steady_share, SchedulesBy::kAll);
  // A whole change may follow an outage, over which the policy has changed.
  start_again();
  poll(fair_tree(child, "'schedulingPolicy':'DRF'"));
  EXPECT_EQ(last.change.ranks_by, SchedulesBy::kAll);
}

TEST(YarnCalculators, OnlyInAMixedFleetDoesASubClusterScheduleByMemory) {
  const auto source = [](const std::string& more) {
    const auto rm = std::make_shared<CannedSource>();
    rm->bodies[Topic::kScheduler] = capacity_tree(capacity_queue("a", percent(20, 20), "'state':''" + more));
    return rm;
  };
  const auto read = [&](const std::string& of_second) {
    const std::array sources{SubClusterSource{"old", source("")}, SubClusterSource{"new", source(of_second)}};
    const Federation federation = take_snapshot(make_feeds(sources)).federation.value();
    return std::tuple(federation.fairness(), federation.details(SubClusterId{0}).schedules_by,
                      federation.details(SubClusterId{1}).schedules_by);
  };
  EXPECT_EQ(read(""), std::tuple(Fairness::kMemory, SchedulesBy::kAll, SchedulesBy::kAll));
  EXPECT_EQ(read(dominant_pending(percent(0, 0))),
            std::tuple(Fairness::kDominant, SchedulesBy::kMemory, SchedulesBy::kAll));
}

TEST_F(YarnRules, NoQueueIsLostInSilence) {
  const auto failure = [&](const std::string& tree) -> std::string {
    try {
      start_again();
      poll(tree);
    } catch (const InputError& error) {
      return std::string("input: ") + error.what();
    } catch (const ClusterError& error) {
      return std::string("cluster: ") + error.what();
    }
    return "";
  };
  const std::string child = fair_queue("root.b", "'maxApps':1");
  EXPECT_THAT(failure(fair_tree(fair_queue("root.a", "'childQueues':[" + child + "]"))),
              testing::AllOf(testing::StartsWith("input: "), HasSubstr("Hadoop 2.7 or older")));
  EXPECT_THAT(failure(capacity_tree("{'queueName':'a','absoluteCapacity':100,'absoluteMaxCapacity':100}")),
              testing::AllOf(testing::StartsWith("input: "), HasSubstr("Hadoop 2.7 or older")));
  for (const std::string& shape : {"'children':[" + child + "]", "'childQueues':{'item':" + child + "}"})
    EXPECT_THAT(failure(fair_tree(fair_queue("root.a", shape))), HasSubstr("names 3 queues, but only 2"));
  EXPECT_EQ(failure(capacity_tree(capacity_queue("queueName", percent(1, 1), "'state':''"))), "");

  set_bean("'AllocatedMB':1024");
  EXPECT_EQ(failure(fair_tree(child)), "");
  EXPECT_THAT(last.warnings,
              Contains(HasSubstr("root.a holds containers by its bean, but is not in the queue tree")));
}

}  // namespace
}  // namespace fedq::yarn
