#include "fedq/engine/explain.h"

#include <fmt/core.h>

#include "fedq/documents/units.h"
#include "fedq/io/explanation.h"
#include "fedq/io/output.h"
#include "fedq/model/error.h"

#include "commands/commands.h"
#include "shared_options.h"
#include "text/explanation_text.h"
#include "text/terminal.h"

namespace fedq::cli {
namespace {

struct ExplainArguments {
  ScenarioOptions scenario;
  SolverOptions solver;
  OutputOptions output;
  std::string queue;
  std::optional<std::string> resource;
};

void declare_explain(Arguments& arguments, ExplainArguments& options) {
  options.output.declare(arguments, {"text", "json"});
  arguments.text(
      {"--resource", "NAME", "Explain the ideal of only this resource; under dominant, list only its limits"},
      options.resource);
  options.scenario.declare(arguments);
  arguments.text({"QUEUE", "", "A queue's path, such as root.ml.train"}, options.queue);
  options.solver.declare(arguments);
}

/// A share has one story for all resources, so only the limits that it meets can be narrowed to one.
void keep_only_stops_in(ResourceId resource, const Federation& federation, Derivation& share) {
  const std::size_t hidden = std::erase_if(share.stops, [&](const Stop& stop) {
    return stop.kind != Stop::Kind::kWant && stop.resource != resource;
  });
  if (hidden == 0) return;
  print_note(fmt::format("--resource hides {} in resources other than {}", counted(hidden, "binding limit"),
                         federation.name(resource)));
}

void keep_only(ResourceId resource, const Federation& federation, Explanation& explanation) {
  if (explanation.fairness == Fairness::kDominant) {
    keep_only_stops_in(resource, federation, explanation.derivations.at(0));
    return;
  }
  std::erase_if(explanation.derivations, [&](const Derivation& each) { return each.resource != resource; });
  if (explanation.derivations.empty()) {
    throw InputError(fmt::format("--resource: \"{}\" is not divided on its own under fairness {}",
                                 federation.name(resource), to_string(explanation.fairness)));
  }
}

ExitCode run_explain(const ExplainArguments& options) {
  const Federation federation = options.scenario.read();
  Explanation explanation =
      explain(federation, queue_named(federation, options.queue), options.solver.for_engine());
  if (options.resource) keep_only(federation.resource(*options.resource), federation, explanation);
  print_warnings(explanation.warnings);
  const auto write = options.output.format == "json" ? write_explanation : print_explanation;
  write_output(options.output.path, [&](std::ostream& out) { write(federation, explanation, out); });
  return ExitCode::kSuccess;
}

}  // namespace

Command explain_command() {
  return make_command("explain", "Show where a queue's share came from, and why it waits now",
                      "  fedq explain fleet.json root.ml.train\n"
                      "  fedq explain fleet.json root.etl --resource memory-mb --without east",
                      declare_explain, run_explain);
}

}  // namespace fedq::cli
