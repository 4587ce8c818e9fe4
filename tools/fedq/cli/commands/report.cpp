#include "fedq/documents/page.h"
#include "fedq/io/output.h"

#include "commands/commands.h"
#include "shared_options.h"
#include "text/partition_text.h"
#include "text/terminal.h"

namespace fedq::cli {
namespace {

struct ReportArguments {
  ScenarioOptions scenario;
  SolverOptions solver;
  OutputOptions output;
};

void declare_report(Arguments& arguments, ReportArguments& options) {
  options.output.declare_path(arguments);
  options.scenario.declare(arguments);
  options.solver.declare(arguments);
}

ExitCode run_report(const ReportArguments& options) {
  const Federation federation = options.scenario.read_whole();
  print_warnings(all_warnings(options.scenario.what_ifs.pick(federation)));
  write_output(options.output.path, [&](std::ostream& out) {
    documents::write_report(federation, options.solver.for_engine(), out,
                            options.scenario.what_ifs.partition);
  });
  return ExitCode::kSuccess;
}

}  // namespace

Command report_command() {
  return make_command("report", "Write the dashboard as one HTML file that opens offline",
                      "  fedq report fleet.json -o fleet.html\n"
                      "  fedq snapshot --config fedq.json | fedq report - -o today.html",
                      declare_report, run_report);
}

}  // namespace fedq::cli
