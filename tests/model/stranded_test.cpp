#include "fedq/model/stranded.h"

#include <array>
#include <random>

#include <gmock/gmock.h>

#include "fedq/model/federation_builder.h"
#include "fedq/model/matrices.h"

namespace fedq {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

struct Resource {
  Amount capacity, used, pending, ideal;
};

/// One leaf in one sub-cluster.
Solution one_cell(const std::vector<Resource>& resources, Containers containers = {}) {
  FederationBuilder builder;
  const SubClusterEditor sub_cluster = builder.add_sub_cluster("s");
  std::vector<std::shared_ptr<const Allocation>> allocations;
  for (const auto& [capacity, used, pending, ideal] : resources) {
    const ResourceKey key = builder.resource("r" + std::to_string(allocations.size()));
    sub_cluster.capacity(key, capacity).queue("q").used(key, used).pending(key, pending);
    allocations.push_back(std::make_shared<Allocation>(Allocation{AmountMatrix::Constant(2, 1, ideal)}));
  }
  sub_cluster.queue("q").used_containers(containers.used).pending_containers(containers.pending);
  return Solution({.federation = builder.build(), .allocations = allocations});
}

TEST(Stranded, AScarceResourceStrandsOnlyTheContainersThatHoldIt) {
  // Two of 40 containers hold a GPU, and each has 10 memory.
  const auto stranded_with = [](Amount gpus, Amount containers) {
    return stranded(one_cell({{1000, 400, 0, 400}, {8, 2, 0, gpus}}, {.used = containers}));
  };
  EXPECT_THAT(stranded_with(0, 0), Pointwise(DoubleNear(1e-9), {400, 0}));
  EXPECT_THAT(stranded_with(0, 40), Pointwise(DoubleNear(1e-9), {20, 0}));
  EXPECT_THAT(stranded_with(1, 40), Pointwise(DoubleNear(1e-9), {10, 0}));
}

TEST(Stranded, IsTheIdealLessTheLargestMixThatFits) {
  constexpr Amount kHuge = Amount{1} << 61;
  const struct {
    const char* rule;
    std::vector<Resource> resources;
    std::vector<double> stranded;
  } cases[] = {
      {"all is granted", {{100, 10, 20, 30}, {8, 1, 2, 3}}, {0, 0}},
      {"one resource strands nothing", {{100, 30, 70, 41}}, {0}},
      {"no GPU strands all memory", {{100, 0, 40, 40}, {8, 0, 4, 0}}, {40, 0}},
      {"a quarter of the GPUs", {{100, 0, 40, 40}, {8, 0, 4, 1}}, {30, 0}},
      {"running work needs no GPU", {{100, 10, 40, 50}, {0, 0, 4, 0}}, {40, 0}},
      {"pending work is the larger", {{100, 40, 40, 40}, {10, 1, 8, 8}}, {0, 0}},
      {"half of each fills both", {{100, 60, 20, 40}, {100, 20, 60, 40}}, {0, 0}},
      {"a tie goes to running work", {{100, 50, 50, 50}, {100, 10, 20, 20}}, {0, 10}},
      {"the largest amounts", {{kHuge, kHuge, kHuge - 1, kHuge}, {8, 4, 0, 4}, {8, 0, 2, 2}}, {0, 0, 2}},
  };
  for (const auto& each : cases) {
    const Solution solution = one_cell(each.resources);
    EXPECT_THAT(stranded(solution), Pointwise(DoubleNear(1e-9), each.stranded)) << each.rule;
    EXPECT_NEAR(stranded(solution, ResourceId{0}), each.stranded[0], 1e-9) << each.rule;
  }
}

/// Tries every crossing of two limits.
std::vector<double> stranded_at_best_corner(const std::vector<Resource>& resources) {
  const auto real = [](Amount amount) { return static_cast<double>(amount); };
  std::vector<std::array<double, 3>> lines{{1, 0, 1}, {0, 1, 1}, {-1, 0, 0}, {0, -1, 0}};
  double running = 0;
  double pending = 0;
  for (const Resource& each : resources) {
    lines.push_back({real(each.used), real(each.pending), real(each.ideal)});
    running = std::max(running, real(each.used) / real(each.capacity));
    pending = std::max(pending, real(each.pending) / real(each.capacity));
  }
  std::array<double, 3> best{};
  for (const auto& a : lines) {
    for (const auto& b : lines) {
      const double determinant = a[0] * b[1] - a[1] * b[0];
      if (determinant == 0) continue;
      const double x = (a[2] * b[1] - a[1] * b[2]) / determinant;
      const double y = (a[0] * b[2] - a[2] * b[0]) / determinant;
      const auto holds = [&](const auto& line) { return line[0] * x + line[1] * y <= line[2] + 1e-9; };
      const double size = running * x + pending * y;
      const bool better = size > best[0] + 1e-12 || (size > best[0] - 1e-12 && x > best[1]);
      if (better && std::ranges::all_of(lines, holds)) best = {size, x, y};
    }
  }
  std::vector<double> left;
  left.reserve(resources.size());
  for (const Resource& each : resources) {
    left.push_back(real(each.ideal) - real(each.used) * best[1] - real(each.pending) * best[2]);
  }
  return left;
}

TEST(Stranded, AgreesWithTryingEveryCorner) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    const auto up_to = [&](Amount most) { return static_cast<Amount>(random() % (most + 1)); };
    const Amount most = seed % 2 == 0 ? 4 : 60;
    std::vector<Resource> resources(1 + up_to(4));
    for (Resource& each : resources) {
      each = {1 + up_to(most), up_to(most), up_to(most), 0};
      each.ideal = up_to(each.used + each.pending);
    }
    ASSERT_THAT(stranded(one_cell(resources)),
                Pointwise(DoubleNear(1e-7), stranded_at_best_corner(resources)))
        << seed;
  }
}

}  // namespace
}  // namespace fedq
