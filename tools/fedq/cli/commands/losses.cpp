#include "fedq/engine/losses.h"

#include <algorithm>

#include "fedq/io/losses.h"
#include "fedq/io/output.h"

#include "commands/commands.h"
#include "shared_options.h"
#include "text/losses_text.h"
#include "text/partition_text.h"
#include "text/terminal.h"

namespace fedq::cli {
namespace {

struct LossesArguments {
  ScenarioOptions scenario;
  SolverOptions solver;
  OutputOptions output;
  bool all = false;
  bool check = false;
};

void declare_losses(Arguments& arguments, LossesArguments& options) {
  options.output.declare(arguments, {"table", "json", "csv"});
  arguments.flag("--all", "List every queue in the table, not only the worst", options.all);
  arguments.flag("--check", "Exit with 1 if a loss leaves a queue short, or work with nowhere to go",
                 options.check);
  options.scenario.declare(arguments);
  options.solver.declare(arguments);
  options.solver.declare_isolated(arguments);
}

ExitCode run_losses(const LossesArguments& options) {
  const Federation whole = options.scenario.read_whole();
  const WhatIfs& what_ifs = options.scenario.what_ifs;
  print_warnings(all_warnings(what_ifs.pick(whole)));
  const Losses losses = try_losses(whole, options.solver.for_engine(), what_ifs.partition);
  write_output(options.output.path, [&](std::ostream& out) {
    if (options.output.format == "json") return write_losses(losses, out);
    if (options.output.format == "csv") return write_losses_csv(losses, out);
    print_losses(losses, {.all = options.all, .labels = !what_ifs.partition && !whole.partitions().empty()},
                 out);
  });
  const bool is_safe =
      losses.today.unroutable_work.empty() &&
      std::ranges::all_of(losses.losses, [](const Losses::Loss& loss) { return loss.damage.empty(); });
  return options.check && !is_safe ? ExitCode::kCheckFailed : ExitCode::kSuccess;
}

}  // namespace

Command losses_command() {
  return make_command("losses", "Lose each sub-cluster in turn, and list the queues that fall short",
                      "  fedq losses fleet.json\n"
                      "  fedq losses fleet.json --overlay more-nodes.json --check\n"
                      "  fedq losses fleet.json --without east --format csv -o second-loss.csv",
                      declare_losses, run_losses);
}

}  // namespace fedq::cli
