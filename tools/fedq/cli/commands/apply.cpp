#include <optional>

#include <fmt/core.h>

#include "fedq/io/output.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/runtime/applier.h"

#include "cluster_arguments.h"
#include "commands/commands.h"
#include "shared_options.h"
#include "text/plan_json.h"
#include "text/plan_text.h"
#include "text/terminal.h"

namespace fedq::cli {
namespace {

struct ApplyArguments {
  ClusterArguments cluster;
  std::vector<QueueArgument> queues;
  bool yes = false;
  bool restore = false;
  bool adopt = false;
  std::vector<std::string> promises;
  bool adopt_edits = false;
  std::string format = "table";
};

void declare_apply(Arguments& arguments, ApplyArguments& options) {
  arguments.flag("--yes", "Carry the plan out; without this, nothing is changed", options.yes);
  declare_queue_files(
      arguments, {"--queues", "ID=FILE", "Rewrite this scheduler's file, for you to deploy (repeatable)"},
      options.queues);
  arguments.flag("--restore", "Bring back the configuration from before the first apply", options.restore);
  arguments.flag("--adopt", "Make the guarantees in force the new baseline", options.adopt);
  arguments.texts({"--promise", "ID:QUEUE=CAPACITY", "Change a queue's capacity in a sub-cluster's baseline"},
                  options.promises);
  arguments.flag("--adopt-edits", "Make what someone has edited since, and only that, part of the baseline",
                 options.adopt_edits);
  arguments.flag("--overwrite-edits", "Go ahead though someone has edited what fedq wrote",
                 options.cluster.given().overwrite_edits);
  arguments.choice({"--format", "FORMAT", "table (default) or json"}, {"table", "json"}, options.format);
  options.cluster.declare_apply_limits(arguments);
  options.cluster.declare_state_folder(arguments);
  options.cluster.declare(arguments);
  options.cluster.declare_fairness(arguments);
  options.cluster.declare_jmx_cache(arguments);
}

yarn::Promise parse_promise(const std::string& text) {
  // An id may hold a colon, as in host:port, and a capacity may hold equals signs.
  const std::size_t equals = text.find('=');
  const std::size_t root = text.find(":root.");
  const std::size_t colon = root < equals ? root : text.rfind(':', equals);
  if (equals == std::string::npos || colon == std::string::npos) {
    throw InputError(
        fmt::format("--promise {} is not ID:QUEUE=CAPACITY, such as east:root.ml=45", in_quotes(text)));
  }
  return {text.substr(0, colon), text.substr(colon + 1, equals - colon - 1), text.substr(equals + 1)};
}

runtime::ApplyRequest apply_request_of(const ApplyArguments& options) {
  using Goal = runtime::ApplyRequest::Goal;
  const bool changes_promises = options.adopt_edits || !options.promises.empty();
  if (int{options.restore} + int{options.adopt} + int{changes_promises} > 1)
    throw InputError("--restore, --adopt and a change of promises exclude each other");
  if (options.adopt_edits && options.cluster.given().overwrite_edits)
    throw InputError("--adopt-edits and --overwrite-edits exclude each other");

  runtime::ApplyRequest request{.promises = {.adopt_edits = options.adopt_edits}, .dry_run = !options.yes};
  for (const std::string& text : options.promises) request.promises.promises.push_back(parse_promise(text));
  if (options.restore) request.goal = Goal::kRestore;
  if (options.adopt) request.goal = Goal::kAdopt;
  if (changes_promises) request.goal = Goal::kPromise;
  return request;
}

ExitCode print_outcome(runtime::ApplyOutcome outcome) {
  using Outcome = runtime::ApplyOutcome;
  if (outcome == Outcome::kOnlyPlanned) print_note("nothing was changed; --yes carries the plan out");
  if (outcome == Outcome::kOnlyRecovered)
    print_note("the unfinished run is settled; run apply again for a new plan");
  return outcome == Outcome::kRefused ? ExitCode::kCheckFailed : ExitCode::kSuccess;
}

ExitCode run_apply(const ApplyArguments& options) {
  using Needs = runtime::RememberedNeeds;
  const runtime::ApplyRequest request = apply_request_of(options);
  ClusterArguments cluster = options.cluster;
  for (const QueueArgument& file : options.queues) cluster.given().queue_files[file.id] = file.path;
  const runtime::Applier applier(cluster.open(request.dry_run ? Needs::kReadOnly : Needs::kReadAndWrite));

  // A table is printed for each plan. The JSON is one document, written at the end even if the run fails.
  std::optional<PlanReport> report;
  const auto take_plan = [&](const yarn::ApplyPlan& plan) {
    report = PlanReport{.plan = plan, .settled = report ? std::optional(report->plan) : std::nullopt};
    if (options.format == "table") write_output("-", [&](std::ostream& out) { print_plan(plan, out); });
    for (const std::string& refusal : plan.refusals) print_error("refused: " + refusal);
  };
  const auto write_json = [&] {
    if (report && options.format == "json")
      write_output("-", [&](std::ostream& out) { write_plan_json(*report, out); });
  };
  ExitCode code{};
  try {
    code = print_outcome(applier.run(request, {.on_warning = print_warning,
                                               .on_plan = take_plan,
                                               .on_step = print_note,
                                               .on_carried_out = [&] { report->is_carried_out = true; }}));
  } catch (const Error& error) {
    if (report) report->error = error.what();
    write_json();
    throw;
  }
  write_json();
  return code;
}

}  // namespace

Command apply_command() {
  return make_command(
      "apply", "Write rebalanced guarantees to schedulers or their files, or take them back",
      "  fedq apply --config fedq.json\n"
      "  fedq apply --config fedq.json --yes\n"
      "  fedq apply --config fedq.json --queues east=east/capacity-scheduler.xml --yes\n"
      "  fedq apply --config fedq.json --promise east:root.ml=55 --promise east:root.etl=45 --yes\n"
      "  fedq apply --config fedq.json --restore --yes",
      declare_apply, run_apply);
}

}  // namespace fedq::cli
