#include "fedq/io/output.h"
#include "fedq/model/error.h"

#include "applying.h"
#include "commands/commands.h"
#include "text/plan_text.h"
#include "text/terminal.h"

namespace fedq::cli {
namespace {

using yarn::ApplyPlan;

struct Options {
  ClusterOptions cluster;
  ApplyGuards guards;
  bool yes = false;
  bool restore = false;
  bool adopt = false;
  bool overwrite_edits = false;
};

void declare(Arguments& arguments, Options& options) {
  arguments.flag("--yes", "Carry the plan out; without this, nothing is changed", options.yes);
  arguments.flag("--restore", "Bring back the configuration from before the first apply", options.restore);
  arguments.flag("--adopt", "Make the guarantees in force the new baseline", options.adopt);
  arguments.flag("--overwrite-edits", "Go ahead though someone has edited what fedq wrote",
                 options.overwrite_edits);
  options.guards.declare(arguments);
  options.cluster.declare_state_folder(arguments);
  options.cluster.declare(arguments);
  options.cluster.declare_fairness(arguments);
  options.cluster.declare_jmx_cache(arguments);
}

ApplyPlan make_plan(const Options& options, const Applying& applying) {
  if (options.restore) return yarn::plan_restoring(applying.targets, applying.options);
  if (options.adopt) return yarn::plan_adopting(applying.targets, applying.options);
  return applying.plan([](const Federation& read) { print_warnings(read.warnings()); });
}

ExitCode run(const Options& options) {
  if (options.restore && options.adopt) throw InputError("--restore and --adopt exclude each other");
  Cluster cluster = options.cluster.open();
  options.yes ? cluster.keep_needs() : cluster.recall_needs();
  Applying applying = options.guards.prepare(cluster);
  applying.options.overwrite_edits = options.overwrite_edits;

  while (true) {
    const ApplyPlan plan = make_plan(options, applying);
    write_output("-", [&](std::ostream& out) { print_plan(plan, out); });
    for (const std::string& refusal : plan.refusals) print_error("refused: " + refusal);
    if (!plan.refusals.empty()) return ExitCode::kCheckFailed;
    if (!plan.has_changes() && !plan.is_recovery()) return ExitCode::kSuccess;
    if (!options.yes) {
      print_note("nothing was changed; --yes carries the plan out");
      return ExitCode::kSuccess;
    }
    yarn::carry_out(plan, applying.targets, applying.options,
                    [](const std::string& step) { print_note(step); });
    if (!plan.is_recovery()) return ExitCode::kSuccess;
    // A new rebalancing waits for the next run, when the schedulers' numbers have caught up.
    if (!options.restore && !options.adopt) {
      print_note("the unfinished run is settled; run apply again for a new plan");
      return ExitCode::kSuccess;
    }
  }
}

}  // namespace

Command apply_command() {
  return make_command("apply", "Write rebalanced guarantees to Capacity Schedulers, or take them back",
                      "  fedq apply --config fedq.json\n"
                      "  fedq apply --config fedq.json --yes\n"
                      "  fedq apply --config fedq.json --restore --yes",
                      declare, run);
}

}  // namespace fedq::cli
