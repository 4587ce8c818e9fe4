#include <fmt/core.h>

#include "fedq/io/comparison.h"
#include "fedq/io/output.h"
#include "fedq/model/error.h"
#include "fedq/model/partitions.h"

#include "commands/commands.h"
#include "shared_options.h"
#include "text/comparison_text.h"
#include "text/partition_text.h"
#include "text/terminal.h"

namespace fedq::cli {
namespace {

using DiffInput = std::variant<Federation, Result>;

struct DiffArguments {
  std::string before;
  std::optional<std::string> after;
  WhatIfs what_ifs;
  SolverOptions solver;
  OutputOptions output;
  bool check = false;
};

void declare_diff(Arguments& arguments, DiffArguments& options) {
  arguments.text({"A", "", "A scenario or a result, or - for standard input"}, options.before);
  arguments.text({"B", "", "Another, to which the what-ifs apply (default: A again)"}, options.after);
  options.output.declare(arguments, {"table", "json"});
  arguments.flag("--check", "Exit with 1 if they differ", options.check);
  options.what_ifs.declare(arguments);
  options.solver.declare(arguments);
  options.solver.declare_isolated(arguments);
}

Result only_labels(const Federation& federation) {
  Result result{.partition = federation.partition()};
  for (const Federation& other : federation.partitions()) result.partitions.push_back(only_labels(other));
  return result;
}

Result result_of(DiffInput input, const std::string& label, const DiffArguments& options) {
  if (Result* const saved = std::get_if<Result>(&input)) return std::move(*saved);
  Federation federation = std::get<Federation>(std::move(input));
  if (const std::optional<std::string>& picked = options.what_ifs.partition) {
    // One side may lack it. Only that side's labels are needed then.
    if (find_partition(federation, *picked) == nullptr) return only_labels(federation);
    federation = only_partition(federation, *picked);
  }
  const Solution solution = solve(federation, options.solver.for_engine());
  print_warnings(all_warnings(solution), label + ": ");
  return to_result(solution);
}

ExitCode run_diff(const DiffArguments& options) {
  if (!options.after && options.what_ifs.empty()) {
    throw InputError("nothing to compare with: give a second file, --overlay or --without");
  }
  options.what_ifs.refuse_repeated_standard_input({options.before, options.after.value_or("")});

  DiffInput before = read_scenario_or_result(options.before);
  DiffInput after = options.after ? read_scenario_or_result(*options.after) : before;
  if (const Federation* const federation = std::get_if<Federation>(&after)) {
    after = options.what_ifs.apply(*federation);
  } else if (!options.what_ifs.empty()) {
    throw InputError(fmt::format("{} is a result, but --overlay and --without need a scenario",
                                 options.after.value_or(options.before)));
  }

  const Result first = result_of(std::move(before), "A", options);
  const Result second = result_of(std::move(after), "B", options);
  const std::optional<std::string>& picked = options.what_ifs.partition;
  const Comparison comparison = picked ? compare(first, second, *picked) : compare(first, second);
  const auto write = options.output.format == "json" ? write_comparison : print_comparison;
  write_output(options.output.path, [&](std::ostream& out) { write(comparison, out); });
  return options.check && comparison.has_differences() ? ExitCode::kCheckFailed : ExitCode::kSuccess;
}

}  // namespace

Command diff_command() {
  return make_command("diff", "Compare two scenarios or results, queue by queue",
                      "  fedq diff monday.json tuesday.json\n"
                      "  fedq diff fleet.json --without east",
                      declare_diff, run_diff);
}

}  // namespace fedq::cli
