#include <chrono>
#include <iostream>
#include <utility>

#include <fmt/core.h>

#include "fedq/io/output.h"
#include "fedq/io/solution.h"
#include "fedq/model/error.h"
#include "fedq/model/partitions.h"

#include "commands/commands.h"
#include "shared_options.h"
#include "text/partition_text.h"
#include "text/section.h"
#include "text/solution_text.h"
#include "text/stranding_note.h"
#include "text/terminal.h"

namespace fedq::cli {
namespace {

struct SolveArguments {
  ScenarioOptions scenario;
  SolverOptions solver;
  OutputOptions output;
  QueueSelection selection;
  bool timings = false;
};

void declare_solve(Arguments& arguments, SolveArguments& options) {
  options.output.declare(arguments, {"table", "json", "csv", "csv-all"});
  options.selection.declare(arguments, "table, csv");
  options.scenario.declare(arguments);
  options.solver.declare(arguments);
  options.solver.declare_isolated(arguments);
  arguments.flag("--timings", "End standard error with the seconds per phase, as JSON", options.timings);
}

class Stopwatch {
 public:
  /// Seconds since the last lap.
  double lap() {
    const Clock::time_point now = Clock::now();
    return std::chrono::duration<double>(now - std::exchange(start_, now)).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

std::vector<SelectedQueues> selected_by_partition(const Solution& solution, const QueueSelection& selection) {
  std::vector<SelectedQueues> all;
  for (const Solution& partition : solutions_by_partition(solution))
    all.push_back({partition, selection.if_any_in(partition.federation())});
  return all;
}

void write_in_format(const Solution& solution, const SolveArguments& options, std::ostream& out) {
  if (options.output.format == "json") {
    write_result(solution, out);
  } else if (options.output.format == "csv") {
    write_result_csv(solution, options.selection.if_any_in(solution.federation()), out);
  } else if (options.output.format == "csv-all") {
    write_partitions_csv(selected_by_partition(solution, options.selection), out);
  } else {
    SolveOptions counterpart = options.solver.for_engine();
    counterpart.isolated = !counterpart.isolated;
    print_solution(solution, solve(solution.federation(), counterpart), options.selection, out);
  }
}

void print_notes(const Solution& solution, const SolveArguments& options) {
  std::vector<PartitionSentences> notes;
  for (const Solution& partition : solutions_by_partition(solution)) {
    notes.push_back({partition.federation().partition()});
    if (auto note = stranding_note(partition)) notes.back().sentences.push_back(std::move(*note));
  }
  for (const std::string& note : named_by_partition(notes)) print_note(note);
  // More rows under the same columns would add to the sums of a script that knows nothing of labels.
  if (options.output.format == "csv" && !solution.partitions().empty()) {
    print_note(fmt::format("this is {} alone; --format csv-all has all {}, and --partition picks one",
                           describe_partition(solution.federation().partition()), notes.size()));
  }
}

ExitCode run_solve(const SolveArguments& options) {
  if (options.output.format == "json" && !options.selection.is_all()) {
    throw InputError("--queue and --depth need --format table or csv, since a JSON result has every queue");
  }
  Stopwatch stopwatch;
  const Federation federation = options.scenario.read();
  options.selection.check(federation);
  const double read_seconds = stopwatch.lap();

  const Solution solution = solve(federation, options.solver.for_engine());
  const double solve_seconds = stopwatch.lap();

  print_warnings(all_warnings(solution));
  write_output(options.output.path, [&](std::ostream& out) { write_in_format(solution, options, out); });
  print_notes(solution, options);
  if (options.timings) {
    std::cerr << fmt::format("{{\"read_s\":{:.6f},\"solve_s\":{:.6f},\"write_s\":{:.6f}}}\n", read_seconds,
                             solve_seconds, stopwatch.lap());
  }
  return ExitCode::kSuccess;
}

}  // namespace

Command solve_command() {
  return make_command("solve", "Compute every queue's global capacity and fair allocation",
                      "  fedq solve fleet.json --queue root.ml --depth 1\n"
                      "  fedq solve fleet.json --partition gpu --fairness dominant\n"
                      "  fedq solve fleet.json --without east --format json -o east-lost.json",
                      declare_solve, run_solve);
}

}  // namespace fedq::cli
