#include <algorithm>

#include "fedq/io/output.h"
#include "fedq/io/scenario.h"

#include "cluster_arguments.h"
#include "commands/commands.h"
#include "shared_options.h"
#include "text/partition_text.h"
#include "text/terminal.h"

namespace fedq::cli {
namespace {

struct SnapshotArguments {
  ClusterArguments cluster;
  std::vector<QueueArgument> queues;
  OutputOptions output;
  runtime::SnapshotOptions snapshot;
};

void declare_snapshot(Arguments& arguments, SnapshotArguments& options) {
  options.cluster.declare(arguments);
  options.cluster.declare_fairness(arguments);
  options.cluster.declare_state_folder(arguments);
  declare_queue_files(
      arguments, {"--queues", "ID=FILE", "Take this Fair Scheduler's baseline from its file (repeatable)"},
      options.queues);
  declare_record(arguments, options.snapshot.record_folder);
  arguments.flag("--allow-partial", "Leave out sub-clusters that cannot be read",
                 options.snapshot.allow_partial);
  options.output.declare_path(arguments);
}

ExitCode print_failures(const runtime::SnapshotError& error) {
  using Failure = runtime::SnapshotError::Failure;
  for (const Failure& failure : error.failures()) print_error(failure.sentence);
  if (error.others_were_read()) print_note("--allow-partial writes a scenario of the others");
  return std::ranges::any_of(error.failures(), &Failure::is_bad_input) ? ExitCode::kBadInput
                                                                       : ExitCode::kClusterFailed;
}

ExitCode run_snapshot(const SnapshotArguments& options) {
  ClusterArguments arguments = options.cluster;
  for (const QueueArgument& file : options.queues) arguments.given().queue_files[file.id] = file.path;
  const runtime::Cluster cluster = arguments.open();
  try {
    const Federation federation = cluster.snapshot(options.snapshot);
    print_warnings(all_warnings(federation));
    write_output(options.output.path, [&](std::ostream& out) { write_scenario(federation, out); });
  } catch (const runtime::SnapshotError& error) {
    return print_failures(error);
  }
  return ExitCode::kSuccess;
}

}  // namespace

Command snapshot_command() {
  return make_command(
      "snapshot", "Write the state of live ResourceManagers as a scenario",
      "  fedq snapshot --rm east=http://rm1:8088,http://rm2:8088 --rm west=http://rm3:8088 | fedq solve -\n"
      "  fedq snapshot --config fedq.json --record replies -o fleet.json\n"
      "  fedq snapshot --from east=scheduler.json,jmx.json",
      declare_snapshot, run_snapshot);
}

}  // namespace fedq::cli
