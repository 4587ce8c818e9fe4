#include <algorithm>
#include <array>
#include <ostream>

#include <fmt/core.h>
#include <omp.h>

#include "fedq/io/output.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "batch/golden.h"
#include "batch/progress_bar.h"
#include "batch/scenario_files.h"
#include "commands/commands.h"
#include "shared_options.h"
#include "text/partition_text.h"
#include "text/terminal.h"

namespace fedq::cli {
namespace {

struct BatchArguments {
  std::vector<std::string> paths;
  std::optional<std::string> golden;
  bool update = false;
  WhatIfs what_ifs;
  SolverOptions solver;
  OutputOptions output;
};

struct ScenarioOutcome {
  Verdict verdict;
  std::vector<std::string> warnings;
};

void declare_batch(Arguments& arguments, BatchArguments& options) {
  arguments.texts({"PATH", "", "Scenario files, and folders to search for *.json"}, options.paths);
  arguments.text({"--golden", "DIR", "Compare each result with its saved one in this folder"},
                 options.golden);
  arguments.flag("--update", "Rewrite the saved results that are missing or differ", options.update);
  options.output.declare_path(arguments);
  options.what_ifs.declare(arguments);
  options.solver.declare(arguments);
  options.solver.declare_isolated(arguments);
}

ScenarioOutcome run_one(const ScenarioFile& file, const WhatIfFiles& what_if_files,
                        const SolveOptions& solve_options, const BatchArguments& options) {
  try {
    const WhatIfs& what_ifs = options.what_ifs;
    const Solution solution =
        solve(what_ifs.pick(what_ifs.apply_to_file(file.path, what_if_files)), solve_options);
    if (!options.golden) return {{}, all_warnings(solution)};
    const auto judge = options.update ? update_golden : check_golden;
    return {judge(solution, *options.golden / file.name, what_ifs.partition), all_warnings(solution)};
  } catch (const std::exception& error) {
    return {{Verdict::Kind::kError, detail_line(error.what())}};
  }
}

std::vector<ScenarioOutcome> run_all(const std::vector<ScenarioFile>& files, const BatchArguments& options) {
  SolveOptions solve_options = options.solver.for_engine();
  const auto count = static_cast<int>(files.size());
  const int workers = std::min(count, solve_options.threads.value_or(omp_get_max_threads()));
  if (workers > 1) solve_options.threads = 1;

  const WhatIfFiles what_if_files = options.what_ifs.read_files();
  std::vector<ScenarioOutcome> outcomes(files.size());
  ProgressBar progress(files.size());
#pragma omp parallel for schedule(dynamic) num_threads(workers)
  for (int i = 0; i < count; ++i) {
    outcomes[i] = run_one(files[i], what_if_files, solve_options, options);
    progress.advance();
  }
  return outcomes;
}

ExitCode run_batch(const BatchArguments& options) {
  if (options.update && !options.golden) throw InputError("--update needs --golden DIR");
  if (std::ranges::count(options.paths, "-") + std::ranges::count(options.what_ifs.paths(), "-") > 0) {
    throw InputError("batch takes files and folders, not standard input (\"-\")");
  }
  const std::vector<ScenarioFile> files = find_scenario_files(options.paths, options.golden);
  const std::vector<ScenarioOutcome> outcomes = run_all(files, options);
  const auto count = [&](Verdict::Kind kind) {
    return std::ranges::count(outcomes, kind,
                              [](const ScenarioOutcome& outcome) { return outcome.verdict.kind; });
  };

  for (std::size_t i = 0; i < files.size(); ++i)
    print_warnings(outcomes[i].warnings, files[i].path.string() + ": ");
  write_output(options.output.path, [&](std::ostream& out) {
    constexpr std::array kLabels{"ok", "updated", "FAILED", "ERROR"};
    for (std::size_t i = 0; i < files.size(); ++i) {
      const Verdict& verdict = outcomes[i].verdict;
      out << fmt::format("{:<8} {}\n{}", kLabels.at(static_cast<std::size_t>(verdict.kind)),
                         escaped(files[i].path.string()), verdict.details);
    }
    out << count(Verdict::Kind::kPassed) << " passed, "
        << count(Verdict::Kind::kFailed) + count(Verdict::Kind::kError) << " failed";
    if (options.update) out << ", " << count(Verdict::Kind::kUpdated) << " updated";
    out << '\n';
  });
  if (count(Verdict::Kind::kError) > 0) return ExitCode::kBadInput;
  return count(Verdict::Kind::kFailed) > 0 ? ExitCode::kCheckFailed : ExitCode::kSuccess;
}

}  // namespace

Command batch_command() {
  return make_command("batch", "Solve many scenarios in parallel and compare with saved results",
                      "  fedq batch scenarios --golden scenarios/golden\n"
                      "  fedq batch scenarios --golden scenarios/golden --update",
                      declare_batch, run_batch);
}

}  // namespace fedq::cli
