// The engine and the encoder together, over many runs.
#include "plans/moves.h"

#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fedq/engine/rebalance.h"
#include "fedq/model/federation_builder.h"

#include "apply/sub_clusters.h"
#include "plans/max_moves.h"
#include "settings/baseline_rules.h"

namespace fedq::yarn {
namespace {

using testing::Contains;
using testing::HasSubstr;

struct Member {
  std::string id;
  Amounts capacity;
  Properties properties;
  /// Memory, by leaf. Each 1,000 MiB come with a vcore.
  std::map<std::string, Amount> pending;
};

AmountMap named(const Amounts& amounts) {
  return {{"memory-mb", amounts[0]}, {"vcores", amounts[1]}, {"gpu", amounts[2]}};
}

QuotaMap quotas(const Amounts& amounts) {
  QuotaMap map;
  for (const auto& [name, amount] : named(amounts)) map[name] = Quota::of(amount);
  return map;
}

struct Fleet {
  std::vector<Member> members;
  std::vector<std::string> notes;
  /// Of root.a.
  std::optional<Percentage> global_max;

  /// Returns whether it wrote anything.
  bool apply(double step) {
    std::vector<SubClusterState> states;
    Delta delta;
    for (const Member& member : members) {
      const SubClusterState& state = states.emplace_back(state_with(member.properties, member.capacity));
      EXPECT_EQ(state.frozen, std::nullopt);
      EXPECT_EQ(broken_rule(state), std::nullopt);
      SubClusterChange change{
          .id = member.id, .capacity = named(member.capacity), .tied = !state.is_absolute};
      for (std::size_t queue = 1; queue < state.baseline.size(); ++queue) {
        change.cells.push_back({.queue = state.path(queue),
                                .guaranteed = quotas(state.baseline[queue]),
                                .applied = named(state.in_force[queue])});
        if (const auto load = member.pending.find(state.path(queue)); load != member.pending.end())
          change.cells.back().pending = named({load->second, load->second / 1'000, 0});
      }
      delta.sub_clusters.push_back(std::move(change));
    }
    FederationBuilder builder(make_federation(delta));
    if (global_max) builder.global_root().queue("a").max(*global_max);
    const Federation federation = std::move(builder).build();
    std::vector<SubClusterMapping> mappings;
    mappings.reserve(members.size());
    for (const Member& member : members)
      mappings.emplace_back(federation, member.id, states[mappings.size()]);
    const RebalanceOptions options{.max_step = step, .solve = {.threads = 1}};
    Moves moves = find_moves(federation, mappings, options);
    add_maxima(federation, mappings, options, moves.encodings);
    bool has_written = false;
    for (std::size_t position = 0; position < states.size(); ++position) {
      ApplyPlan::SubCluster part{.properties = members[position].properties};
      plan_changes(states[position], moves.encodings[position], part);
      put(members[position].properties, part.changes);
      has_written |= !part.changes.empty();
      notes.insert(notes.end(), moves.notes[position].begin(), moves.notes[position].end());
    }
    return has_written;
  }

  /// By position, which is the same in all.
  std::vector<Amounts> sums() const {
    std::vector<Amounts> sums;
    for (const Member& member : members) {
      const SubClusterState state = state_with(member.properties, member.capacity);
      sums.resize(state.in_force.size(), Amounts(3));
      for (std::size_t queue = 0; queue < sums.size(); ++queue) {
        for (std::size_t resource = 0; resource < 3; ++resource)
          sums[queue][resource] += state.in_force[queue][resource];
      }
    }
    return sums;
  }
};

enum class Mode { kPercentage, kWeight, kAbsolute, kScaled, kNotLegacy };

/// Three levels of two siblings each, in random proportions.
Member random_member(std::string id, Mode mode, bool has_gpus, std::mt19937& random) {
  const auto nodes = static_cast<Amount>(8 + random() % 30);
  Member member{std::move(id), {nodes * 65'536, nodes * 16, has_gpus ? nodes * 2 : 0}};
  Stated stated = {{"legacy-queue-mode.enabled", mode == Mode::kNotLegacy ? "false" : "true"}};
  std::vector<std::pair<std::string, Amounts>> open = {{"root", member.capacity}};
  for (std::size_t next = 0; next < 7; ++next) {
    const auto [parent, whole] = open[next];
    const auto first = static_cast<Amount>(20 + random() % 60);
    for (const auto& [name, share] :
         {std::pair(".a", first), {".b", (mode == Mode::kNotLegacy ? 90 : 100) - first}}) {
      const Amounts part = {whole[0] * share / 100, whole[1] * share / 100, whole[2] * share / 100};
      open.emplace_back(parent + name, part);
      stated[parent + name + " capacity"] =
          mode == Mode::kAbsolute || mode == Mode::kScaled
              ? fmt::format("[memory={},vcores={},gpu={}]", part[0], part[1], part[2])
              : fmt::format("{}{}", share, mode == Mode::kWeight ? "w" : "");
      if (next >= 3 && random() % 2 == 0) member.pending[parent + name] = member.capacity[0];
    }
  }
  member.properties = properties_of(stated);
  for (Amount& amount : member.capacity) amount -= mode == Mode::kScaled ? amount / nodes * 3 : 0;
  return member;
}

class ManyRuns : public testing::TestWithParam<std::array<Mode, 3>> {};

TEST_P(ManyRuns, CostNoQueueItsPromiseAndEndAtHome) {
  int moving = 0;
  constexpr int kFleets = 8;
  for (int seed = 0; seed < kFleets; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Fleet fleet;
    for (const Mode mode : GetParam()) {
      const std::size_t count = fleet.members.size();
      fleet.members.push_back(random_member(fmt::format("sc{}", count), mode, count < 2, random));
    }
    const std::vector<Member> original = fleet.members;
    const std::vector<Amounts> promised = fleet.sums();
    // Only on the way home may a scheduler that rounds at each of the three levels cost a unit at each.
    const bool nests =
        std::ranges::count(GetParam(), Mode::kScaled) + std::ranges::count(GetParam(), Mode::kNotLegacy) > 0;
    const auto settle = [&](bool is_homeward) {
      const Amount levels = is_homeward && nests ? 3 : 1;
      const Amount rounding = levels * (3 - std::ranges::count(GetParam(), Mode::kAbsolute));
      for (int run = 0; run < 40; ++run) {
        if (!fleet.apply(0.05)) return run;
        const std::vector<Amounts> sums = fleet.sums();
        for (std::size_t queue = 0; queue < sums.size(); ++queue) {
          EXPECT_GE(sums[queue][0], promised[queue][0] - 16 * rounding) << queue;
          EXPECT_GE(sums[queue][1], promised[queue][1] - rounding) << queue;
          EXPECT_GE(sums[queue][2], promised[queue][2] - std::min<Amount>(rounding, 2 * levels)) << queue;
        }
      }
      ADD_FAILURE() << "it never comes to rest";
      return 0;
    };
    moving += settle(/*is_homeward=*/false) > 0 ? 1 : 0;
    for (Member& member : fleet.members) member.pending.clear();
    settle(/*is_homeward=*/true);
    for (std::size_t position = 0; position < original.size(); ++position)
      EXPECT_EQ(fleet.members[position].properties, original[position].properties);
  }
  EXPECT_GE(moving, kFleets / 2);
}

INSTANTIATE_TEST_SUITE_P(Modes, ManyRuns,
                         testing::Values(std::array{Mode::kPercentage, Mode::kWeight, Mode::kPercentage},
                                         std::array{Mode::kNotLegacy, Mode::kNotLegacy, Mode::kNotLegacy},
                                         std::array{Mode::kAbsolute, Mode::kAbsolute, Mode::kAbsolute},
                                         std::array{Mode::kScaled, Mode::kAbsolute, Mode::kScaled},
                                         std::array{Mode::kPercentage, Mode::kAbsolute, Mode::kNotLegacy}));

TEST(Moves, AGlobalMaxBelowPercentagesLowersThemUntilItIsLifted) {
  const Properties properties = two_queues("50", "50");
  Fleet fleet{{{"east", kWholeSubCluster, properties, {{"root.a", 100'000}}},
               {"west", {200'000, 100, 0}, properties, {{"root.a", 200'000}}}}};
  const auto settle = [&](std::optional<Percentage> max) {
    fleet.global_max = max;
    for (int run = 0; run < 10; ++run) {
      if (!fleet.apply(0.2)) return;
    }
    ADD_FAILURE() << "it still writes";
  };
  settle(Percentage{20});
  for (const Member& member : fleet.members) {
    EXPECT_EQ(setting(member.properties, "root.a", "capacity"), "20");
    EXPECT_EQ(setting(member.properties, "root.a", "maximum-capacity"), "20");
    EXPECT_EQ(setting(member.properties, "root.b", "capacity"), "80");
  }
  settle(std::nullopt);
  for (const Member& member : fleet.members) EXPECT_EQ(member.properties, properties);
}

TEST(Moves, WhatAUnitCannotGiveIsNotTakenFromItsSibling) {
  const Properties properties = two_queues("50", "50", {{"root.a auto-queue-creation-v2.enabled", "true"}});
  Fleet fleet{{{"east", kWholeSubCluster, properties, {{"root.a", 100'000}, {"root.b", 100'000}}},
               {"west", kWholeSubCluster, properties, {{"root.a", 100'000}}}}};
  EXPECT_FALSE(fleet.apply(1));
  EXPECT_THAT(fleet.notes, Contains(HasSubstr("root.a keeps its guarantee")));
  for (Member& member : fleet.members) member.properties = two_queues("50", "50");
  EXPECT_TRUE(fleet.apply(1));
}

}  // namespace
}  // namespace fedq::yarn
