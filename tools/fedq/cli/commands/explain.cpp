#include "fedq/engine/explain.h"

#include <algorithm>
#include <ostream>

#include <fmt/core.h>

#include "fedq/documents/units.h"
#include "fedq/io/explanation.h"
#include "fedq/io/output.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"
#include "fedq/model/unroutable_sums.h"

#include "commands/commands.h"
#include "shared_options.h"
#include "text/explanation_text.h"
#include "text/partition_text.h"
#include "text/terminal.h"
#include "text/unroutable_text.h"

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

/// A share has one story for all resources, so only the limits that it meets can be narrowed to one. Returns
/// the notes on what is hidden.
std::vector<std::string> keep_only_stops_in(ResourceId resource, const Federation& federation,
                                            Derivation& share) {
  const std::size_t hidden = std::erase_if(share.stops, [&](const Stop& stop) {
    return stop.kind != Stop::Kind::kWant && stop.resource != resource;
  });
  if (hidden == 0) return {};
  return {fmt::format("--resource hides {} in resources other than {}", counted(hidden, "binding limit"),
                      federation.name(resource))};
}

std::vector<std::string> keep_only(ResourceId resource, const Federation& federation,
                                   Explanation& explanation) {
  if (explanation.fairness == Fairness::kDominant)
    return keep_only_stops_in(resource, federation, explanation.derivations.at(0));
  std::erase_if(explanation.derivations, [&](const Derivation& each) { return each.resource != resource; });
  if (explanation.derivations.empty()) {
    throw InputError(fmt::format("--resource: \"{}\" is not divided on its own under fairness {}",
                                 federation.name(resource), to_string(explanation.fairness)));
  }
  return {};
}

bool divides(const Federation& partition, const std::string& resource_name) {
  const std::optional<ResourceId> resource = partition.find_resource(resource_name);
  return resource &&
         (partition.fairness() != Fairness::kMemory || partition.name(*resource) == kMemoryResource);
}

/// Those that have the queue and divide the resource. If none does, it is one that will say why not.
std::vector<Federation> explainable_partitions(const Federation& whole, const ExplainArguments& options) {
  std::vector<Federation> all = every_partition(whole);
  std::erase_if(all, [&](const Federation& each) { return !each.find_queue(full_path(options.queue)); });
  if (all.empty()) queue_named(whole, options.queue);
  if (!options.resource) return all;
  const Federation first = all.front();
  std::erase_if(all, [&](const Federation& each) { return !divides(each, *options.resource); });
  return all.empty() ? std::vector{first} : all;
}

/// Whether the applications of some leaf at or below `path` run in that partition unless they name another.
bool is_default_label(const Federation& whole, const std::string& path, const std::string& label) {
  const std::optional<QueueId> top = whole.find_queue(path);
  if (!top) return false;
  return std::ranges::any_of(whole.tree().subtree(*top), [&](QueueId queue) {
    return whole.tree().is_leaf(queue) && std::ranges::any_of(whole.sub_clusters(), [&](SubClusterId id) {
             return whole.exists(queue, id) && whole.default_label(queue, id) == label;
           });
  });
}

bool has_guarantee_or_load(const Solution& solution, QueueId queue) {
  return std::ranges::any_of(solution.federation().resources(), [&](ResourceId resource) {
    return solution.guaranteed(queue, resource) > 0 || solution.used(queue, resource) > 0 ||
           solution.pending(queue, resource) > 0;
  });
}

/// The queue in each partition in which it has a guarantee, a load or its default label, or else in the first
/// that has it. JSON has the top level in any case.
std::vector<ExplainedPartition> explain_partitions(const Federation& whole, const ExplainArguments& options) {
  const std::string path = full_path(options.queue);
  std::vector<ExplainedPartition> chosen;
  std::optional<ExplainedPartition> last_resort;
  for (const Federation& partition : explainable_partitions(whole, options)) {
    const bool is_top = partition.partition() == whole.partition();
    try {
      Explainer explainer(partition, options.solver.for_engine());
      const QueueId queue = partition.queue(path);
      if ((is_top && options.output.format == "json") || has_guarantee_or_load(explainer.solution(), queue) ||
          is_default_label(whole, path, partition.partition()) ||
          !unroutable_work_of(partition, path).empty()) {
        chosen.push_back({partition, explainer.explain(queue)});
      } else if (chosen.empty() && !last_resort) {
        last_resort = {partition, explainer.explain(queue)};
      }
    } catch (const InputError& error) {
      if (is_top) throw;
      throw InputError("in " + describe_partition(partition.partition()) + ": " + error.what());
    }
  }
  if (chosen.empty()) chosen.push_back(std::move(*last_resort));
  return chosen;
}

/// Those in which the queue went with a what-if and left work behind, unless some partition still has it.
std::vector<ExplainedPartition> partitions_of_gone_queue(const Federation& whole, const std::string& path) {
  std::vector<ExplainedPartition> found;
  for (const Federation& partition : every_partition(whole)) {
    if (partition.find_queue(path)) return {};
    if (!unroutable_work_of(partition, path).empty())
      found.push_back({partition, {.fairness = partition.fairness()}});
  }
  return found;
}

void explain_gone_queue(const Federation& whole, std::span<const ExplainedPartition> partitions,
                        const ExplainArguments& options) {
  const std::string path = full_path(options.queue);
  print_warnings(all_warnings(whole));
  write_output(options.output.path, [&](std::ostream& out) {
    if (options.output.format == "json") return write_explanations(whole, path, partitions, out);
    out << escaped(path) << " no longer exists in any sub-cluster, so it gets nothing.\n";
    for (const auto& [partition, explanation] : partitions) {
      if (!whole.partitions().empty()) out << '\n' << section_heading(partition.partition()) << '\n';
      print_unroutable_work(unroutable_work_of(partition, path), out);
    }
  });
}

ExitCode run_explain(const ExplainArguments& options) {
  const Federation whole = with_fairness(options.scenario.read(), options.solver.for_engine().fairness);
  if (const auto gone = partitions_of_gone_queue(whole, full_path(options.queue)); !gone.empty()) {
    explain_gone_queue(whole, gone, options);
    return ExitCode::kSuccess;
  }
  std::vector<ExplainedPartition> explained = explain_partitions(whole, options);
  std::vector<PartitionSentences> warnings;
  std::vector<PartitionSentences> notes;
  for (const Federation& partition : every_partition(whole)) {
    warnings.push_back({partition.partition(), partition.warnings()});
    notes.push_back({partition.partition()});
  }
  for (auto& [federation, explanation] : explained) {
    const std::string& label = federation.partition();
    std::ranges::find(warnings, label, &PartitionSentences::label)->sentences = explanation.warnings;
    if (!options.resource) continue;
    std::ranges::find(notes, label, &PartitionSentences::label)->sentences =
        keep_only(federation.resource(*options.resource), federation, explanation);
  }
  for (const std::string& note : named_by_partition(notes)) print_note(note);
  print_warnings(named_by_partition(warnings));
  write_output(options.output.path, [&](std::ostream& out) {
    if (options.output.format == "json")
      return write_explanations(whole, full_path(options.queue), explained, out);
    print_explanations(explained, /*with_headings=*/!whole.partitions().empty(), out);
  });
  return ExitCode::kSuccess;
}

}  // namespace

Command explain_command() {
  return make_command("explain", "Show where a queue's share came from, and why it waits now",
                      "  fedq explain fleet.json root.ml.train\n"
                      "  fedq explain fleet.json root.ml.train --partition gpu\n"
                      "  fedq explain fleet.json root.etl --resource memory-mb --without east",
                      declare_explain, run_explain);
}

}  // namespace fedq::cli
