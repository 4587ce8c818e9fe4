#include <atomic>
#include <cmath>
#include <thread>
#include <utility>
#include <vector>

#include "bindings/c_handles.h"

namespace fedq::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<std::string> listed(const SolutionHandle& solution, fedq_list list) {
  const char* const* entries = nullptr;
  std::size_t count = 0;
  EXPECT_EQ(fedq_solution_list(solution.get(), list, &entries, &count), FEDQ_OK);
  return {entries, entries + count};
}

void expect_failure(fedq_status status, fedq_status expected, const std::string& reason) {
  EXPECT_EQ(status, expected) << reason;
  EXPECT_THAT(fedq_last_error(), HasSubstr(reason));
}

fedq_status overlay(const SolverHandle& solver, std::string_view text) {
  return fedq_solver_overlay(solver.get(), text.data(), text.size());
}

TEST(CApi, APartitionHasItsOwnLoadAmountsAndWeights) {
  const std::string_view gpu = R"({"partitions": [{"partition": "gpu", "subClusters": [
      {"id": "west", "capacity": {"memory-mb": 40}, "queues": [{"name": "a", "guaranteed": "100%"}]}]}]})";
  const SolverHandle solver = solver_of(kTwoSubClusters);
  ASSERT_EQ(overlay(solver, gpu), FEDQ_OK) << fedq_last_error();
  const fedq_load load{"west", "root.a", "memory-mb", 10, 50};
  ASSERT_EQ(fedq_solver_set_partition_loads(solver.get(), "gpu", &load, 1), FEDQ_OK);
  expect_failure(fedq_solver_set_partition_loads(solver.get(), "ssd", &load, 1), FEDQ_NOT_FOUND, "ssd");
  const SolutionHandle whole = solved(solver);
  EXPECT_THAT(listed(whole, FEDQ_PARTITIONS), ElementsAre("", "gpu"));
  EXPECT_EQ(amounts_of(whole, "root.a").ideal, 80);

  fedq_solution* picked = nullptr;
  expect_failure(fedq_solution_partition(whole.get(), "ssd", &picked), FEDQ_NOT_FOUND, "ssd");
  ASSERT_EQ(fedq_solution_partition(whole.get(), "gpu", &picked), FEDQ_OK);
  const SolutionHandle partition(picked);
  EXPECT_EQ(amounts_of(partition, "root.a").ideal, 40);
  const char* home = nullptr;
  ASSERT_EQ(fedq_solution_pick(partition.get(), "root.a", 0, &home), FEDQ_OK);
  EXPECT_STREQ(home, "west");
}

TEST(CApi, ASolutionOutlivesItsSolverAndHoldsEveryAmount) {
  const SolutionHandle solution = solved(solver_of(kTwoSubClusters));
  const fedq_amounts a = amounts_of(solution, "root.a");
  EXPECT_THAT((std::vector{a.guaranteed, a.max, a.used, a.pending, a.ideal, a.preempt}),
              ElementsAre(100, 200, 90, 60, 80, 10));
  fedq_cell cell{};
  ASSERT_EQ(fedq_solution_cell(solution.get(), "root.a", "east", "memory-mb", &cell), FEDQ_OK);
  EXPECT_THAT((std::vector{cell.used, cell.pending, cell.ideal, cell.preempt}), ElementsAre(90, 60, 80, 10));
  EXPECT_THAT(listed(solution, FEDQ_QUEUES),
              ElementsAre("root", "root.a", "root.b", "root.team", "root.team.x"));
  EXPECT_THAT(listed(solution, FEDQ_SUB_CLUSTERS), ElementsAre("east", "west"));
  EXPECT_THAT(listed(solution, FEDQ_RESOURCES), ElementsAre("memory-mb", "vcores"));
  EXPECT_THAT(listed(solution, FEDQ_WARNINGS), ElementsAre());
}

TEST(CApi, OptionsReachTheSolve) {
  fedq_options options = FEDQ_OPTIONS_INIT;
  options.isolated = true;
  const SolverHandle solver = solver_of(kTwoSubClusters, &options);
  const fedq_load loads[] = {{"east", "root.b", "memory-mb", 0, 100},
                             {"west", "root.b", "memory-mb", 0, 100}};
  ASSERT_EQ(fedq_solver_set_loads(solver.get(), loads, 2), FEDQ_OK);
  // Acting alone, east halves itself although b has all of west.
  EXPECT_EQ(amounts_of(solved(solver), "root.b").ideal, 150);
}

TEST(CApi, ALoadLeavesOtherResourcesAloneAndTheLaterOfTwoCounts) {
  const SolverHandle solver = solver_of(kTwoSubClusters);
  const SolutionHandle before = solved(solver);
  const fedq_load loads[] = {{"east", "root.a", "memory-mb", 1, 1}, {"east", "root.a", "memory-mb", 30, 5}};
  ASSERT_EQ(fedq_solver_set_loads(solver.get(), loads, 2), FEDQ_OK);
  ASSERT_EQ(fedq_solver_set_loads(solver.get(), nullptr, 0), FEDQ_OK);
  const SolutionHandle after = solved(solver);
  EXPECT_EQ(amounts_of(after, "root.a").ideal, 35);
  EXPECT_EQ(amounts_of(after, "root.a", "vcores").used, 3);
  EXPECT_EQ(amounts_of(before, "root.a").ideal, 80);
}

TEST(CApi, AQueueThatIsAParentElsewhereTakesLoadAndRoutesWhereItIsALeaf) {
  const SolverHandle solver = solver_of(kTwoSubClusters);
  ASSERT_EQ(overlay(solver, R"({"subClusters": [{"id": "east", "queues": [{"name": "team"}]}]})"), FEDQ_OK);
  fedq_load load{"east", "root.team", "vcores", 2, 0};
  ASSERT_EQ(fedq_solver_set_loads(solver.get(), &load, 1), FEDQ_OK) << fedq_last_error();
  const SolutionHandle solution = solved(solver);
  EXPECT_EQ(amounts_of(solution, "root.team", "vcores").used, 2);
  const char* home = nullptr;
  ASSERT_EQ(fedq_solution_pick(solution.get(), "root.team", 0.99, &home), FEDQ_OK);
  EXPECT_STREQ(home, "east");
  load.sub_cluster = "west";
  expect_failure(fedq_solver_set_loads(solver.get(), &load, 1), FEDQ_BAD_INPUT,
                 "root.team is not a leaf in west");
}

TEST(CApi, OneBadLoadChangesNothing) {
  const SolverHandle solver = solver_of(kTwoSubClusters);
  const struct {
    fedq_load load;
    fedq_status status;
    const char* reason;
  } cases[] = {{{"north", "root.a", "vcores", 0, 0}, FEDQ_NOT_FOUND, "no sub-cluster \"north\""},
               {{"east", "root.c", "vcores", 0, 0}, FEDQ_NOT_FOUND, "no queue \"root.c\""},
               {{"east", "root.a", "gpu", 0, 0}, FEDQ_NOT_FOUND, "no resource \"gpu\""},
               {{"east", "root.team.x", "vcores", 0, 0}, FEDQ_BAD_INPUT, "not a leaf in east"},
               {{"east", "root", "vcores", 0, 0}, FEDQ_BAD_INPUT, "not a leaf in east"},
               {{"east", "root.b", "vcores", -1, 0}, FEDQ_BAD_INPUT, "negative"},
               {{"east", "root.b", "vcores", INT64_MAX, INT64_MAX}, FEDQ_BAD_INPUT, "2^62"},
               {{"east", nullptr, "vcores", 0, 0}, FEDQ_BAD_INPUT, "NULL"}};
  for (const auto& [bad, status, reason] : cases) {
    const fedq_load loads[] = {{"east", "root.a", "memory-mb", 0, 0}, bad};
    expect_failure(fedq_solver_set_loads(solver.get(), loads, 2), status, reason);
    EXPECT_EQ(amounts_of(solved(solver), "root.a").used, 90);
  }
}

TEST(CApi, SettingsReachTheSolveAndCanBeTakenBack) {
  const SolverHandle solver = solver_of(R"({"subClusters": [{"id": "east", "capacity": {"memory-mb": 100},
    "queues": [{"name": "a", "guaranteed": "20%", "pending": {"memory-mb": 100}},
               {"name": "b", "guaranteed": "20%", "pending": {"memory-mb": 100}}]}]})");
  const auto after = [&](const fedq_setting& setting) {
    EXPECT_EQ(fedq_solver_set_settings(solver.get(), &setting, 1), FEDQ_OK) << fedq_last_error();
    return amounts_of(solved(solver), "root.a").ideal;
  };
  EXPECT_EQ(after({"east", "root.a", "weight", 3}), 75);
  EXPECT_EQ(after({"east", "root.a", "priority", 1}), 80);
  EXPECT_EQ(after({"east", "root.a", "userLimit", 1.1}), 22);
  EXPECT_EQ(after({"east", "root.a", "preemptable", 0}), 22);
  EXPECT_EQ(after({"east", "root.a", "userLimit", NAN, true}), 80);
  EXPECT_EQ(after({nullptr, "root.b", "priority", 2}), 20);
  EXPECT_EQ(after({nullptr, "root.b", "priority", 0, true}), 80);
  EXPECT_EQ(fedq_solver_set_settings(solver.get(), nullptr, 0), FEDQ_OK);
}

TEST(CApi, OneBadSettingChangesNothing) {
  const SolverHandle solver = solver_of(kTwoSubClusters);
  const struct {
    fedq_setting setting;
    fedq_status status;
    const char* reason;
  } cases[] = {{{"east", "root.b", "userLimit", -1},
                FEDQ_BAD_INPUT,
                R"(settings[1], "userLimit", is -1: a user limit of)"},
               {{"east", "root.b", "userLimit", NAN}, FEDQ_BAD_INPUT, "a user limit is a finite number"},
               {{"east", "root.b", "weight", INFINITY}, FEDQ_BAD_INPUT, "a weight is 0, or between"},
               {{"east", "root.b", "priority", 0.5}, FEDQ_BAD_INPUT, "a priority is a whole number"},
               {{nullptr, "root.b", "priority", 0x1p31}, FEDQ_BAD_INPUT, "to 2147483647"},
               {{nullptr, "root.b", "priority", NAN}, FEDQ_BAD_INPUT, "a priority is a whole number"},
               {{"east", "root.b", "atAmLimit", 2}, FEDQ_BAD_INPUT, "a flag is 0 or 1"},
               {{"east", nullptr, "schedulesBy", 2}, FEDQ_BAD_INPUT, "FEDQ_SCHEDULES_BY_MEMORY"},
               {{"east", "root.b", "userLimits", 1}, FEDQ_BAD_INPUT, R"(did you mean "userLimit")"},
               {{"east", "root", "priority", 1}, FEDQ_BAD_INPUT, "the root queue takes no rules"},
               {{"east", "root.team", "priority", 1}, FEDQ_NOT_FOUND, R"(no queue "root.team" in east)"},
               {{"north", nullptr, "tied", 1}, FEDQ_NOT_FOUND, R"(no sub-cluster "north")"},
               {{nullptr, nullptr, "tied", 1}, FEDQ_BAD_INPUT, "NULL"}};
  for (const auto& [bad, status, reason] : cases) {
    const fedq_setting settings[] = {{"east", "root.b", "userLimit", 0}, bad};
    expect_failure(fedq_solver_set_settings(solver.get(), settings, 2), status, reason);
    EXPECT_EQ(amounts_of(solved(solver), "root.b").ideal, 20);
  }
}

TEST(CApi, ReadersKeepTheLatestSolutionUntilTheNextSolve) {
  const SolverHandle solver = solver_of(kTwoSubClusters);
  fedq_solution* latest = nullptr;
  expect_failure(fedq_solver_latest(solver.get(), &latest), FEDQ_NOT_SOLVED, "nothing has been solved");
  ASSERT_EQ(fedq_solver_solve(solver.get(), nullptr), FEDQ_OK);

  const std::string other =
      R"({"subClusters": [{"id": "lab", "capacity": {"cpu": 1}, "queues": [{"name": "a"}]}]})";
  expect_failure(fedq_solver_replace(solver.get(), other.data(), 20), FEDQ_BAD_INPUT, "not valid JSON");
  ASSERT_EQ(fedq_solver_replace(solver.get(), other.data(), other.size()), FEDQ_OK);
  ASSERT_EQ(fedq_solver_latest(solver.get(), &latest), FEDQ_OK);
  EXPECT_THAT(listed(SolutionHandle(latest), FEDQ_SUB_CLUSTERS), ElementsAre("east", "west"));
  EXPECT_THAT(listed(solved(solver), FEDQ_SUB_CLUSTERS), ElementsAre("lab"));
}

TEST(CApi, RoutesByWeightOrSaysWhyNot) {
  const SolverHandle solver = solver_of(kTwoSubClusters);
  const SolutionHandle solution = solved(solver);
  double east = 0;
  ASSERT_EQ(fedq_solution_weight(solution.get(), "root.a", "east", &east), FEDQ_OK);
  ASSERT_TRUE(east > 0 && east < 0.5) << east;
  const char* home = nullptr;
  ASSERT_EQ(fedq_solution_pick(solution.get(), "root.a", east * 0.99, &home), FEDQ_OK);
  EXPECT_STREQ(home, "east");
  ASSERT_EQ(fedq_solution_pick(solution.get(), "root.a", east * 1.01, &home), FEDQ_OK);
  EXPECT_STREQ(home, "west");
  EXPECT_EQ(fedq_solution_pick(solution.get(), "root", 0, &home), FEDQ_OK);

  home = nullptr;
  for (const double draw : {-0.1, 1.0, std::nan("")})
    expect_failure(fedq_solution_pick(solution.get(), "root.a", draw, &home), FEDQ_BAD_INPUT, "[0, 1)");
  expect_failure(fedq_solution_pick(solution.get(), "root.team", 0, &home), FEDQ_BAD_INPUT, "is a parent");
  expect_failure(fedq_solution_pick(solution.get(), "root.c", 0, &home), FEDQ_NOT_FOUND, "root.c");
  ASSERT_EQ(overlay(solver, R"({"subClusters": [{"id": "west", "draining": true}]})"), FEDQ_OK);
  expect_failure(fedq_solution_pick(solved(solver).get(), "root.team.x", 0, &home), FEDQ_NOWHERE_TO_GO,
                 "root.team.x");
  EXPECT_EQ(home, nullptr);
}

TEST(CApi, RefusesBadFilesAndOptions) {
  fedq_solver* solver = nullptr;
  expect_failure(fedq_solver_read("no-such-file.json", nullptr, &solver), FEDQ_BAD_INPUT, "cannot be opened");
  expect_failure(fedq_solver_parse("", 0, nullptr, &solver), FEDQ_BAD_INPUT, "is empty");
  const std::pair<fedq_options, const char*> cases[] = {
      {{}, "FEDQ_OPTIONS_INIT"},
      {{sizeof(fedq_options), "fair"}, "fairness is \"fair\""},
      {{sizeof(fedq_options), nullptr, -1}, "threads is -1"}};
  for (const auto& [options, reason] : cases) {
    expect_failure(fedq_solver_parse(kTwoSubClusters.data(), kTwoSubClusters.size(), &options, &solver),
                   FEDQ_BAD_INPUT, reason);
  }
  EXPECT_EQ(solver, nullptr);
  const char* const* entries = nullptr;
  std::size_t count = 0;
  for (const int list : {-1, FEDQ_PARTITIONS + 1}) {
    expect_failure(fedq_solution_list(solved(solver_of(kTwoSubClusters)).get(), list, &entries, &count),
                   FEDQ_BAD_INPUT, "is not a fedq_list");
  }
}

/// Calls `function` once for each of the pointers among `arguments`, with that one null.
template <typename... Arguments>
void expect_null_refused(fedq_status (*function)(Arguments...),
                         std::type_identity_t<Arguments>... arguments) {
  const auto try_without = [&]<typename Argument>(Argument& argument) {
    if constexpr (std::is_pointer_v<Argument> && !std::is_same_v<Argument, const fedq_options*>) {
      const Argument kept = std::exchange(argument, nullptr);
      expect_failure(function(arguments...), FEDQ_BAD_INPUT, "an argument is NULL");
      argument = kept;
    }
  };
  (try_without(arguments), ...);
}

TEST(CApi, EveryPointerThatIsNeededMayBeNullWithoutACrash) {
  const SolverHandle solver = solver_of(kTwoSubClusters);
  const SolutionHandle solution = solved(solver);
  const fedq_load load{"east", "root.a", "vcores", 0, 0};
  fedq_solver* new_solver = nullptr;
  fedq_solution* new_solution = nullptr;
  const char* const* entries = nullptr;
  std::size_t count = 0;
  fedq_amounts amounts{};
  fedq_cell cell{};
  double weight = 0;
  const char* home = nullptr;
  expect_null_refused(fedq_solver_read, "x.json", nullptr, &new_solver);
  expect_null_refused(fedq_solver_parse, "{}", 2, nullptr, &new_solver);
  expect_null_refused(fedq_solver_set_loads, solver.get(), &load, 1);
  expect_null_refused(fedq_solver_overlay, solver.get(), "{}", 2);
  expect_null_refused(fedq_solver_replace, solver.get(), "{}", 2);
  expect_null_refused(fedq_solver_latest, solver.get(), &new_solution);
  expect_null_refused(fedq_solution_list, solution.get(), FEDQ_QUEUES, &entries, &count);
  expect_null_refused(fedq_solution_amounts, solution.get(), "root", "vcores", &amounts);
  expect_null_refused(fedq_solution_cell, solution.get(), "root", "east", "vcores", &cell);
  expect_null_refused(fedq_solution_weight, solution.get(), "root", "east", &weight);
  expect_null_refused(fedq_solution_pick, solution.get(), "root", 0, &home);
  expect_failure(fedq_solver_solve(nullptr, &new_solution), FEDQ_BAD_INPUT, "NULL");
  fedq_solver_free(nullptr);
  fedq_solution_free(nullptr);
}

TEST(CApi, EachThreadHasItsOwnLastError) {
  fedq_solver* solver = nullptr;
  fedq_solver_read("mine.json", nullptr, &solver);
  std::jthread([&] {
    EXPECT_STREQ(fedq_last_error(), "");
    fedq_solver_read("theirs.json", nullptr, &solver);
  }).join();
  EXPECT_THAT(fedq_last_error(), HasSubstr("mine.json"));
}

TEST(CApi, ReadersSeeWholeSolutionsWhileItSolves) {
  fedq_options options = FEDQ_OPTIONS_INIT;
  options.threads = 2;
  const SolverHandle solver = solver_of(kTwoSubClusters, &options);
  const auto publish = [&](std::int64_t amount) {
    const fedq_load loads[] = {{"west", "root.b", "memory-mb", amount, 0},
                               {"west", "root.b", "vcores", 0, amount}};
    EXPECT_EQ(fedq_solver_set_loads(solver.get(), loads, 2), FEDQ_OK);
    EXPECT_EQ(fedq_solver_solve(solver.get(), nullptr), FEDQ_OK);
  };
  publish(0);
  std::atomic<int> reads = 0;
  std::vector<std::jthread> readers(3);
  for (std::jthread& reader : readers) {
    reader = std::jthread([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++reads) {
        fedq_solution* latest = nullptr;
        EXPECT_EQ(fedq_solver_latest(solver.get(), &latest), FEDQ_OK);
        const SolutionHandle solution(latest);
        EXPECT_EQ(amounts_of(solution, "root.b").used, amounts_of(solution, "root.b", "vcores").pending);
        EXPECT_EQ(listed(solution, FEDQ_QUEUES).size(), 5U);
        const char* home = nullptr;
        EXPECT_EQ(fedq_solution_pick(latest, "root.b", 0.5, &home), FEDQ_OK);
        std::this_thread::yield();
      }
    });
  }
  for (int step = 1; step <= 30 || reads < 100; ++step) publish(step % 100);
}

}  // namespace
}  // namespace fedq::testing
