#include "fedq/engine/what_if.h"

#include <regex>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fedq/engine/capacity.h"
#include "fedq/engine/losses.h"
#include "fedq/engine/weights.h"
#include "fedq/model/editor_of.h"
#include "fedq/model/honoured.h"
#include "fedq/model/limits.h"
#include "fedq/model/partitions.h"
#include "fedq/model/unroutable_sums.h"

#include "refusal.h"
#include "support/random_federation.h"
#include "support/small_scenario.h"

namespace fedq {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::small_scenario;

/// Each entry is the members of one sub-cluster, spelled as for `small_scenario`. They are s0, s1 and so on.
std::string sites_text(const std::vector<std::string>& sites) {
  std::string text;
  for (std::size_t at = 0; at < sites.size(); ++at)
    text += fmt::format(R"({{id: "s{}", {}}},)", at, sites[at]);
  return "subClusters: [" + text + "]";
}

Federation fleet_of(const std::vector<std::string>& sites, const std::string& more = "") {
  // Counts of containers are no amounts of memory.
  const std::string text = std::regex_replace("{" + sites_text(sites) + "," + more + "}",
                                              std::regex(R"(containers: \{(\w+))"), R"(containers: {"$1")");
  return parse_scenario(testing::expand(text));
}

std::string written_scenario(const Federation& federation) {
  std::ostringstream out;
  write_scenario(federation, out);
  return out.str();
}

/// Such as "a s1 30/3 x2": the leaf, the sub-cluster, the pending amounts and their containers. Work with
/// nowhere to go has its reason in place of the sub-cluster.
std::string waiting_work(const Federation& whole) {
  std::vector<std::string> found;
  for (const Federation& federation : every_partition(whole)) {
    const auto add = [&](const std::string& path, const std::string& place, const auto& amount,
                         Amount count) {
      std::vector<Amount> amounts;
      for (const ResourceId resource : federation.resources()) amounts.push_back(amount(resource));
      if (std::ranges::max(amounts) == 0) return;
      found.push_back(fmt::format(
          "{}{} {} {}{}", federation.partition().empty() ? "" : federation.partition() + ":", path.substr(5),
          place, fmt::join(amounts, "/"), count > 0 ? fmt::format(" x{}", count) : ""));
    };
    for (const QueueId leaf : IdRange<QueueId>(1, federation.queues().size())) {
      for (const SubClusterId id : federation.sub_clusters()) {
        if (!federation.tree().is_leaf(leaf)) continue;
        add(
            federation.path(leaf), federation.name(id),
            [&](ResourceId resource) { return federation.pending(leaf, id, resource); },
            federation.containers(leaf, id).pending);
      }
    }
    for (const UnroutableWork& work : federation.unroutable_work()) {
      add(
          work.queue, "[" + work.reason + "]",
          [&](ResourceId resource) { return amount_in(work.want, federation.name(resource)); }, 0);
    }
  }
  return fmt::format("{}", fmt::join(found, ", "));
}

std::string cpu_site(const std::string& queues, const std::string& more = "") {
  return "capacity: {memory: 1000, vcores: 100}, queues: [" + queues + "]," + more;
}
std::string gpu_site(const std::string& queues, const std::string& more = "") {
  return "capacity: {memory: 1000, vcores: 100, gpu: 8}, queues: [" + queues + "]," + more;
}
std::string label_of(const std::vector<std::string>& sites) {
  return R"(partitions: [{partition: "x", )" + sites_text(sites) + "}]";
}

TEST(Without, SendsWorkWholeToWhereTheRouterCould) {
  struct Case {
    std::string rule;
    std::vector<std::string> sites;
    std::string waiting;
    std::string more;
  };
  const std::string idle = "{name: a}";
  const std::string busy = "{name: a, used: {memory: 400, vcores: 40}}";
  const std::string on_x = R"({name: a, defaultLabel: "x"})";
  const std::vector<Case> cases{
      {"Maxima of 57 and of 50% of 38 are 3 to 1. Of 30 + 11, that is 30.75 and 10.25.",
       {cpu_site("{name: p, children: [{name: a, used: 30, pending: 11}]}"),
        cpu_site("{name: p, children: [{name: a, max: 5.7%, used: 4, pending: 1}]}"),
        cpu_site("{name: p, max: 38, children: [{name: a, max: 50%}]}")},
       "p.a s1 32/0, p.a s2 10/0"},
      {"The scarcest resource weighs: the work fits 2.5 times in s1, and 25 / 40 times in s2.",
       {cpu_site(busy), cpu_site(idle), cpu_site("{name: a, max: {vcores: 25}}")},
       "a s1 320/32, a s2 80/8"},
      {"Containers are not broken: 5 of them are 3 and 2.",
       {cpu_site("{name: a, used: {memory: 400, vcores: 40}, containers: {used: 5}}"), cpu_site(idle),
        cpu_site(idle)},
       "a s1 240/24 x3, a s2 160/16 x2"},
      {"Lone containers take turns.",
       {cpu_site("{name: a, used: 9, containers: {used: 1}}, {name: b, used: 9, containers: {used: 1}}"),
        cpu_site("{name: a}, {name: b}"), cpu_site("{name: a}, {name: b}")},
       "a s1 9/0 x1, b s2 9/0 x1"},
      {"Without a count, one GPU keeps all its memory.",
       {gpu_site("{name: a, used: {memory: 400, gpu: 1}}"), gpu_site(idle), gpu_site(idle), cpu_site(idle)},
       "a s1 400/0/1"},
      {"One GPU container among 401 takes its own 2 MiB along, and no other.",
       {gpu_site("{name: a, used: {memory: 802, vcores: 401, gpu: 1}, containers: {used: 401}}"),
        gpu_site(idle), cpu_site(idle)},
       "a s1 402/201/1 x201, a s2 400/200/0 x200"},
      {"It alone is left over.",
       {gpu_site("{name: a, used: {memory: 802, vcores: 401, gpu: 1}, containers: {used: 401}}"),
        cpu_site(idle)},
       "a s1 800/400/0 x400, a [no gpu (s1)] 2/1/1"},
      {"A need that only the lost site showed holds for the queue's other work.",
       {gpu_site("{name: a, used: {memory: 8, gpu: 2}, pending: 5}"), cpu_site(idle)},
       "a [no gpu (s1)] 13/0/2"},
      {"Work that is not counted joins 2 containers as 40 pieces of 1 vcore.",
       {cpu_site(busy), cpu_site("{name: a, pending: {memory: 20, vcores: 2}, containers: {pending: 2}}")},
       "a s1 420/42 x42"},
      {"Every obstacle is named.",
       {cpu_site(busy), cpu_site(idle, "draining: true"), cpu_site("{name: a, closed: true}"),
        cpu_site("{name: b}"), cpu_site("{name: a, max: {vcores: 0}}"), "capacity: {}, queues: [{name: a}]",
        cpu_site(idle)},
       "a [a max of 0 (s4); accepts no application (s2); draining (s1); no capacity (s5); no such leaf queue "
       "(s3); not allowed (s6)] 400/40",
       R"(global: {queues: [{name: a, allowed: ["s0", "s1", "s2", "s3", "s4", "s5"]}]})"},
      {"A scheduler that looks at memory alone heeds no max of vcores.",
       {cpu_site(busy), cpu_site("{name: a, max: {vcores: 0}}", R"(schedulesBy: "memory")"), cpu_site(idle)},
       "a s1 200/20, a s2 200/20"},
      {"What apply has put in force changes nothing.",
       {cpu_site(busy), cpu_site("{name: a, applied: 0, appliedMax: {memory: 0}}"), cpu_site(idle)},
       "a s1 200/20, a s2 200/20"},
      {"A (self) leaf's work goes to where the queue is a leaf.",
       {cpu_site(busy), cpu_site(idle), cpu_site("{name: a, children: [{name: b}]}")},
       "a.(self) s1 400/40"},
      {"A queue that runs work itself creates no child.",
       {cpu_site("{name: p, children: [{name: a, used: 7}]}"),
        cpu_site("{name: p, autoCreate: true, pending: 3}")},
       "p s1 3/0, p.a [no such leaf queue (s1)] 7/0"},
      {"Work without a label follows each site's default label.",
       {cpu_site(busy), cpu_site(on_x), cpu_site(idle), cpu_site(on_x)},
       "a s2 200/20, x:a s1 200/20",
       label_of({cpu_site(idle), cpu_site(idle)})},
      {"So does work on the default label.",
       {cpu_site(on_x), cpu_site(on_x), cpu_site(idle)},
       "a s2 200/20, x:a s1 200/20",
       label_of({cpu_site(busy), cpu_site(idle), cpu_site(idle)})},
      {"Work that named a label stays on it, and the top level's draining holds there.",
       {cpu_site(idle), cpu_site(idle), cpu_site(idle, "draining: true")},
       "x:a s1 400/40",
       label_of({cpu_site(busy), cpu_site(idle), cpu_site(idle)})},
      {"A label creates a queue that only the top level had.",
       {cpu_site(busy), cpu_site(on_x)},
       "x:a s1 400/40",
       label_of({cpu_site(""), cpu_site("", "autoCreate: true")})},
      {"Unlabelled work waits in the default partition, where shareable nodes have its GPUs.",
       {cpu_site(idle), cpu_site(idle), cpu_site(idle)},
       "a s2 40/0/2",
       label_of({gpu_site("{name: a, unlabelled: true, used: {memory: 40, gpu: 2}}", "shareable: true"),
                 gpu_site(idle), gpu_site("{name: a, unlabelled: true}", "shareable: true")})},
  };
  for (const auto& [rule, sites, waiting, more] : cases)
    EXPECT_EQ(waiting_work(without(fleet_of(sites, more), "s0")), waiting) << rule;
}

TEST(Without, GivesANewQueueTheShareOfItsLike) {
  struct Case {
    std::string rule;
    std::string lost;
    std::string there;
    /// Of 120, by child. The new one is `n`.
    std::map<std::string, double> guarantees;
    Amount max = 120;
  };
  const std::vector<Case> cases{
      {"Shares that add up to 100% are weights.",
       "{name: n, guaranteed: 100%, used: 5}",
       "{name: a, guaranteed: 50%, max: 75%}, {name: b, guaranteed: 50%, max: 75%}",
       {{"a", 40}, {"b", 40}, {"n", 40}},
       90},
      {"It weighs a ninth of a, as it did before: 80, 20 and 80 / 9 of 108.9.",
       "{name: a, guaranteed: 90%}, {name: n, guaranteed: 10%, used: 5}",
       "{name: a, guaranteed: 80%, max: 90%}, {name: b, guaranteed: 20%}",
       {{"a", 88.16}, {"b", 22.04}, {"n", 9.8}}},
      {"A first child of weight 1 has all.",
       "{name: a, guaranteed: 75%}, {name: n, guaranteed: 25%, used: 5}",
       "",
       {{"n", 120}}},
      {"A managed parent gives the template's share, which an idle leaf does not show.",
       "{name: n, guaranteed: 10%, used: 5}",
       "{name: a}, {name: b}, {name: c, guaranteed: 25%}",
       {{"c", 30}, {"n", 30}}},
      {"Or nothing, if that no longer fits.",
       "{name: n, guaranteed: 10%, used: 5}",
       "{name: a, guaranteed: 50}, {name: b, guaranteed: 50}",
       {{"a", 50}, {"n", 0}}},
      {"The Fair Scheduler gives it weight 1.",
       "{name: n, used: 5}",
       R"({name: a, guaranteed: 100%, weight: 3, steadyShare: "memory"})",
       {{"a", 90}, {"n", 30}}},
  };
  for (const auto& [rule, lost, there, guarantees, max] : cases) {
    const auto parent = [](const std::string& children) {
      return "{name: p, guaranteed: 100%, autoCreate: true, children: [" + children + "]}";
    };
    const Federation after = without(small_scenario({{100, parent(lost)}, {120, parent(there)}}), "s0");
    const LocalCapacity local = local_capacity(after, ResourceId{0});
    for (const auto& [name, guarantee] : guarantees)
      EXPECT_NEAR(local.guaranteed(index(after.queue("root.p." + name)), 0), guarantee, 0.01)
          << rule << ' ' << name;
    EXPECT_EQ(local.max(index(after.queue("root.p.n")), 0), max) << rule;
    EXPECT_EQ(waiting_work(after), "p.n s1 5") << rule;
    EXPECT_THAT(solve(after).warnings(), IsEmpty()) << rule;
  }
}

TEST(Without, BringsTheUsersAlongUnderTheFactorOfWhereTheyGo) {
  const Federation after =
      without(small_scenario(
                  {{100, "{name: a, used: 90, userLimit: 3, users: 3}, {name: b, used: 5, userLimit: 1}"},
                   {100, "{name: a, userLimit: 2, appliedUserLimit: 4}, {name: b, userLimit: 4, users: 4}"}}),
              "s0");
  const CellSettings& a = after.settings(after.queue("root.a"), SubClusterId{0});
  EXPECT_EQ(a, (CellSettings{.user_limit = 2 * 3, .applied_user_limit = 4 * 3, .users = 3}));
  EXPECT_EQ(after.settings(after.queue("root.b"), SubClusterId{0}).user_limit, 4);
}

TEST(Without, KeepsTheLargestTotalExactly) {
  const std::string all = fmt::format("{{name: a, used: {}}}", limits::kTotal);
  EXPECT_EQ(waiting_work(without(small_scenario({{9, all}, {10, "{name: a}"}, {10, "{name: a}"}}), "s0")),
            fmt::format("a s1 {0}, a s2 {0}", limits::kTotal / 2));
}

TEST(Without, CountsWorkWithNowhereToGoAsNotHonoured) {
  // Before the loss `goes` is guaranteed 20, and `stays` 100, of which 50 remain.
  const Federation before = small_scenario(
      {{100, "{name: goes, guaranteed: 20%, used: 30}, {name: stays, guaranteed: 50%, used: 70}"},
       {100, "{name: stays, guaranteed: 50%, closed: true, used: 40}"}},
      "{name: goes, weight: 2}");
  const Federation after = without(before, "s0");
  EXPECT_THAT(after.warnings(),
              ElementsAre(HasSubstr("global queue root.goes no longer exists"),
                          "root.goes has nowhere to run 30 memory-mb from s0: no such leaf queue (s1)",
                          "root.stays has nowhere to run 70 memory-mb from s0: accepts no application (s1)"));
  const Federation read_back = parse_scenario(written_scenario(after));
  EXPECT_EQ(read_back.unroutable_work(), after.unroutable_work());
  const Solution solution = solve(read_back);
  EXPECT_EQ(honoured(solution, ResourceId{0}).delivered, 40);
  EXPECT_EQ(honoured(solution, ResourceId{0}).due, 20 + 100);
  EXPECT_EQ(honoured(solution, ResourceId{0}, read_back.queue("root.stays")).due, 100);
  EXPECT_THAT(parse_overlay(after, R"({"unroutableWork": null})").unroutable_work(), IsEmpty());

  EXPECT_THAT(refusal([&] { without(after, "s1"); }), HasSubstr("the only sub-cluster"));
  EXPECT_THAT(refusal([&] {
                without(before, std::vector<std::string>{"s1", "s0"});
              }),
              HasSubstr("one sub-cluster must remain"));
}

TEST(Without, LeavesAQueueItsNeedWhenNoWorkShowsItAnyMore) {
  const Federation after =
      without(fleet_of({gpu_site("{name: a, used: {memory: 8, gpu: 2}}"), cpu_site("{name: a}")}), "s0");
  EXPECT_FALSE(router_weights(after).routes(after.queue("root.a")));
}

constexpr Amount kContainerMemory = 7;

/// A random federation whose leaves run containers of one size, some of them with a GPU.
Federation with_containers_and_obstacles(unsigned seed) {
  const Federation plain = testing::random_federation(seed);
  std::mt19937 dice(seed);
  FederationBuilder builder(plain);
  for (const SubClusterId id : plain.sub_clusters()) {
    const SubClusterEditor site = builder.sub_cluster(plain.name(id)).draining(dice() % 8 == 0);
    for (const QueueId queue : plain.queues()) {
      if (!plain.exists(queue, id)) continue;
      const CellEditor cell = model::editor_of(plain.tree(), queue, site.root());
      if (!plain.tree().is_leaf(queue) || queue == kRoot) {
        cell.auto_create(dice() % 2 == 0);
        continue;
      }
      const auto count = static_cast<Amount>(dice() % 60);
      cell.closed(dice() % 10 == 0).clear_pending().used_containers(count);
      cell.used(builder.resource("memory-mb"), count * kContainerMemory);
      cell.used(builder.resource("yarn.io/gpu"), std::min(count, static_cast<Amount>(dice() % 3)));
    }
  }
  return builder.build();
}

Amount all_want_of(const Federation& federation, const std::string& path, ResourceId resource) {
  Amount sum = 0;
  for (const UnroutableWork& work : unroutable_work_of(federation, path))
    sum += amount_in(work.want, federation.name(resource));
  const std::optional<QueueId> queue = find_former_queue(federation, path);
  for (const SubClusterId id : federation.sub_clusters())
    sum += queue ? federation.used(*queue, id, resource) + federation.pending(*queue, id, resource) : 0;
  return sum;
}

/// Returns whether any work has arrived there.
bool check_arrival(const Weights& weights, const Federation& after, QueueId leaf, SubClusterId site) {
  const Federation& before = weights.federation();
  const std::optional<QueueId> same = find_former_queue(after, before.path(leaf));
  const std::optional<SubClusterId> there = after.find_sub_cluster(before.name(site));
  if (!same || !there) return false;
  const Amount count = after.containers(*same, *there).pending;
  const Amount gpus = after.pending(*same, *there, ResourceId{1});
  EXPECT_EQ(after.pending(*same, *there, ResourceId{0}), count * kContainerMemory);
  EXPECT_LE(gpus, count);
  EXPECT_TRUE(count == 0 || weights.of(leaf, site) > 0);
  EXPECT_TRUE(gpus == 0 || local_capacity(after, ResourceId{1}).max(index(*same), index(*there)) > 0);
  return count > 0;
}

TEST(Without, KeepsAllWorkWholeAndAdmissibleInAnyOrder) {
  int arrivals = 0;
  std::size_t unroutable = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Federation before = with_containers_and_obstacles(seed);
    if (before.sub_clusters().size() < 3) continue;
    const Federation after = without(before, std::vector<std::string>{"sc0", "sc2"});
    EXPECT_EQ(written_scenario(after),
              written_scenario(without(before, std::vector<std::string>{"sc2", "sc0", "sc2"})));
    unroutable += after.unroutable_work().size();
    const Weights weights = router_weights(before);
    for (const QueueId queue : before.queues()) {
      const std::string path = before.path(queue);
      SCOPED_TRACE(fmt::format("seed {}, {}", seed, path));
      for (const ResourceId resource : before.resources())
        EXPECT_EQ(all_want_of(after, path, resource), all_want_of(before, path, resource));
      for (const SubClusterId site : before.sub_clusters())
        arrivals += before.tree().is_leaf(queue) && check_arrival(weights, after, queue, site) ? 1 : 0;
    }
  }
  EXPECT_GT(arrivals, 100);
  EXPECT_GT(unroutable, 20);
}

TEST(Losses, AreOfTodaysGuaranteesAndLeaveOutWhatIsMissingAlready) {
  // Guarantees are a 200, p 100 and c 100. Its user limit holds c to 50 of the 80 that it wants.
  const std::string others = "{name: p, guaranteed: 25%, children: [{name: b, used: 30}]}";
  const Federation federation =
      small_scenario({{100, "{name: a, guaranteed: 50%, used: 50}, " + others +
                                ", {name: c, guaranteed: 25%, userLimit: 0.5}"},
                      {300, "{name: a, guaranteed: 50%, used: 150}, " + others +
                                ", {name: c, guaranteed: 25%, userLimit: 0.5, pending: 80}"}});
  const Losses found = try_losses(federation);
  const auto entry = [](const std::string& queue, Amount due, Amount gets, Amount missing) {
    return Shortfall{"", queue, "memory-mb", due, gets, missing};
  };
  EXPECT_THAT(found.today.shortfalls, ElementsAre(entry("root.c", 80, 50, 30)));
  ASSERT_EQ(found.losses.size(), 2);
  // Of 100, c may have 12. The other 88 go 2 to 1: 58.67 and 29.33, rounded so that nothing is preempted. The
  // holder p stands for b.
  EXPECT_EQ(found.losses[0].sub_cluster, "s1");
  EXPECT_THAT(found.losses[0].damage.shortfalls,
              ElementsAre(entry("root.a", 200, 58, 142), entry("root.p", 60, 30, 30),
                          entry("root.c", 80, 12, 68 - 30)));
  // Of 300, c may have 37, and the others get all that they want.
  EXPECT_THAT(found.losses[1].damage.shortfalls, ElementsAre(entry("root.c", 80, 37, 43 - 30)));
}

TEST(Without, SendsNoContainerWhereItCannotFit) {
  std::vector<std::string> sites{
      "capacity: {gpu: 8}, queues: [{name: a, used: {gpu: 8}, containers: {used: 1}}]",
      "capacity: {gpu: 4}, queues: [{name: a}]", "capacity: {gpu: 7}, queues: [{name: a}]"};
  EXPECT_THAT(waiting_work(without(fleet_of(sites), "s0")),
              HasSubstr("one container needs more gpu than its max"));
  sites.emplace_back("capacity: {gpu: 8}, queues: [{name: a}]");
  EXPECT_EQ(waiting_work(without(fleet_of(sites), "s0")), "a s3 8 x1");
}

}  // namespace
}  // namespace fedq
