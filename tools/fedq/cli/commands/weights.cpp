#include "fedq/engine/weights.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "fedq/io/output.h"
#include "fedq/io/weights.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "commands/commands.h"
#include "shared_options.h"
#include "text/partition_text.h"
#include "text/terminal.h"
#include "text/weights_text.h"

namespace fedq::cli {
namespace {

struct WeightsArguments {
  ScenarioOptions scenario;
  OutputOptions output;
  QueueSelection selection;
  std::optional<std::string> keep;
  std::optional<PolicyDialect> dialect;
};

PolicyDialect dialect_of_release(const std::string& release) {
  int major = 0;
  int minor = 0;
  const char* const end = release.data() + release.size();
  const auto dot = std::from_chars(release.data(), end, major);
  if (dot.ec != std::errc() || *dot.ptr != '.' || std::from_chars(dot.ptr + 1, end, minor).ec != std::errc())
    throw InputError(fmt::format("{} is no release of Hadoop, such as 3.4 or 3.5.0", in_quotes(release)));
  return std::pair(major, minor) < std::pair(3, 5) ? PolicyDialect::kEntries : PolicyDialect::kMap;
}

/// The Router that wrote the kept policies is the one that will read the new ones.
PolicyDialect dialect_of(const KeptPolicies& kept) {
  const auto is_map = [](const auto& named) { return named.second.dialect == PolicyDialect::kMap; };
  return std::ranges::any_of(kept, is_map) ? PolicyDialect::kMap : PolicyDialect::kEntries;
}

void declare_weights(Arguments& arguments, WeightsArguments& options) {
  options.output.declare(arguments, {"table", "json", "policy-json", "policy-xml"});
  options.selection.declare(arguments, "table");
  arguments.text({"--keep", "FILE", "Existing policies, whose AMRM weights and headroomAlpha are kept"},
                 options.keep);
  arguments.parsed(
      {"--hadoop", "RELEASE", "The Hadoop that reads policy-json; by default that of --keep, or else 3.4"},
      [&](const std::string& release) { options.dialect = dialect_of_release(release); });
  options.scenario.declare(arguments);
}

bool waits_somewhere(const Federation& federation, QueueId leaf) {
  return std::ranges::any_of(federation.sub_clusters(), [&](SubClusterId sub_cluster) {
    return std::ranges::any_of(federation.resources(), [&](ResourceId resource) {
      return federation.pending(leaf, sub_cluster, resource) > 0;
    });
  });
}

std::vector<std::string> unroutable_warnings(const Weights& weights, bool only_waiting) {
  CappedWarnings warnings("queues with nowhere to go; --format json lists them");
  for (const QueueId queue : weights.unroutable()) {
    if (only_waiting && !waits_somewhere(weights.federation(), queue)) continue;
    warnings.add([&] { return why_unroutable(weights.federation(), queue); });
  }
  return warnings.sentences();
}

/// Most queues may not use a label, so there only those are reported that ask for it.
void report_unroutable(const Weights& weights) {
  print_warnings(unroutable_warnings(weights, /*only_waiting=*/false));
  for (const Weights& named : weights.partitions()) {
    print_warnings(unroutable_warnings(named, /*only_waiting=*/true),
                   "in " + describe_partition(named.federation().partition()) + ": ");
  }
}

ExitCode run_weights(const WeightsArguments& options) {
  const std::string& format = options.output.format;
  if (format != "table" && !options.selection.is_all()) {
    throw InputError("--queue and --depth need --format table, since the other formats have every queue");
  }
  if (options.keep && !format.starts_with("policy-")) {
    throw InputError("--keep needs --format policy-json or policy-xml");
  }
  if (options.dialect && !format.starts_with("policy-")) {
    throw InputError("--hadoop needs --format policy-json or policy-xml");
  }
  if (options.keep)
    options.scenario.what_ifs.refuse_repeated_standard_input({options.scenario.path, *options.keep});
  const KeptPolicies kept = options.keep ? read_policies(*options.keep) : KeptPolicies();
  // The pick comes last, since idle nodes of shareable labels are room in the default partition.
  const Weights whole = router_weights(options.scenario.read_whole());
  const std::optional<std::string>& picked = options.scenario.what_ifs.partition;
  const Weights weights = picked ? only_partition(whole, *picked) : whole;
  const Federation& federation = weights.federation();
  options.selection.check(federation);

  print_warnings(all_warnings(federation));
  report_unroutable(weights);
  const RoutingRules rules = format.starts_with("policy-") ? routing_rules(federation) : RoutingRules();
  print_warnings(policy_warnings(federation, rules));
  write_output(options.output.path, [&](std::ostream& out) {
    if (format == "json") return write_weights(weights, out);
    if (format == "policy-json")
      return write_policies_json(weights, rules, kept, options.dialect.value_or(dialect_of(kept)), out);
    if (format == "policy-xml") return write_policies_xml(weights, rules, kept, out);
    print_weights(weights, options.selection, out);
  });
  return ExitCode::kSuccess;
}

}  // namespace

Command weights_command() {
  return make_command("weights", "Compute where the Router should send each queue's next application",
                      "  fedq weights fleet.json --queue root.ml\n"
                      "  fedq weights fleet.json --partition gpu\n"
                      "  fedq weights fleet.json --format policy-xml --keep current.xml -o policies.xml",
                      declare_weights, run_weights);
}

}  // namespace fedq::cli
