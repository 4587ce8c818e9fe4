// The library as a guest in a program that has threads of its own. ThreadSanitizer runs these too.
#include <latch>
#include <thread>
#include <tuple>

#include <gtest/gtest.h>
#include <omp.h>

#include "fedq/engine/rebalance.h"
#include "fedq/engine/solver.h"
#include "fedq/model/error.h"

#include "support/random_federation.h"

namespace fedq {
namespace {

auto openmp_settings() {
  omp_sched_t schedule = omp_sched_auto;
  int chunk = 0;
  omp_get_schedule(&schedule, &chunk);
  return std::tuple(omp_get_max_threads(), omp_get_dynamic(), omp_get_max_active_levels(), schedule, chunk);
}

void expect_same_ideal(const Solution& left, const Solution& right) {
  for (const ResourceId resource : left.federation().resources()) {
    for (const QueueId queue : left.federation().queues())
      EXPECT_EQ(left.ideal(queue, resource), right.ideal(queue, resource));
  }
}

TEST(Threads, TheHostsOpenMpSettingsAreLeftAlone) {
  // Settings belong to a thread, so these end with it.
  std::jthread([] {
    omp_set_num_threads(7);
    omp_set_dynamic(1);
    omp_set_max_active_levels(3);
    omp_set_schedule(omp_sched_guided, 5);
    const auto before = openmp_settings();
    const Federation federation = testing::random_federation(1);
    for (const Fairness fairness : {Fairness::kEach, Fairness::kMemory, Fairness::kDominant}) {
      solve(federation, {.fairness = fairness});
      Solver(federation, {.fairness = fairness, .threads = 2}).solve();
    }
    rebalance(federation, {.solve = {.threads = 2}});
    EXPECT_EQ(openmp_settings(), before);
  }).join();
}

TEST(Threads, AStopEndsItsOwnSolveAndNoLaterOne) {
  const Federation federation = testing::random_federation(1);
  for (const Fairness fairness : {Fairness::kEach, Fairness::kMemory, Fairness::kDominant}) {
    std::stop_source source;
    const SolveOptions options{.fairness = fairness, .threads = 2, .stop = source.get_token()};
    const Solution before = solve(federation, options);
    source.request_stop();
    EXPECT_THROW(solve(federation, options), SolverError);
    expect_same_ideal(solve(federation, {.fairness = fairness, .threads = 2}), before);
  }
}

TEST(Threads, ManyThreadsSolveOneFederationWithTeamsOfTheirOwn) {
  constexpr unsigned kSeeds = 9;
  std::vector<Solution> alone;
  alone.reserve(kSeeds);
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    alone.push_back(
        solve(testing::random_federation(seed), {.fairness = static_cast<Fairness>(seed % 3), .threads = 1}));
  }
  // LLVM's OpenMP runtime can crash on tasks once a thread that made some has ended, so none ends early.
  std::latch finished(2);
  std::vector<std::jthread> hosts(2);
  for (std::jthread& host : hosts) {
    host = std::jthread([&] {
      for (const Solution& expected : alone)
        expect_same_ideal(solve(expected.federation(), {.fairness = expected.fairness(), .threads = 3}),
                          expected);
      finished.arrive_and_wait();
    });
  }
}

TEST(Threads, ASolveWorksInsideTheHostsParallelRegion) {
  const Federation federation = testing::random_federation(2);
  const Solution alone = solve(federation, {.threads = 1});
#pragma omp parallel num_threads(2) default(none) shared(federation, alone)
  expect_same_ideal(solve(federation, {.threads = 2}), alone);
}

}  // namespace
}  // namespace fedq
