#include "shared_options.h"

#include <algorithm>

#include <fmt/format.h>

#include "fedq/engine/what_if.h"
#include "fedq/io/scenario.h"
#include "fedq/model/error.h"
#include "fedq/model/partitions.h"

namespace fedq::cli {

void WhatIfs::declare(Arguments& arguments) {
  arguments.label({"--partition", "LABEL", "Only this node partition; '' is the default one (default: all)"},
                  partition);
  arguments.texts({"--overlay", "FILE", "What if this partial scenario were laid over it (repeatable)"},
                  overlays);
  arguments.texts({"--without", "ID", "What if this sub-cluster were lost (repeatable)"}, without);
}

void WhatIfs::refuse_repeated_standard_input(const std::vector<std::string>& other_paths) const {
  if (std::ranges::count(overlays, "-") + std::ranges::count(other_paths, "-") > 1) {
    throw InputError("only one file can come from standard input (\"-\")");
  }
}

Federation WhatIfs::apply(Federation federation) const {
  for (const std::string& overlay : overlays) federation = read_overlay(federation, overlay, partition);
  for (auto id = without.begin(); id != without.end(); ++id) {
    if (std::find(without.begin(), id, *id) != id) continue;
    federation = fedq::without(federation, std::string_view(*id));
  }
  return federation;
}

Federation WhatIfs::pick(const Federation& federation) const {
  return partition ? only_partition(federation, *partition) : federation;
}

void ScenarioOptions::declare(Arguments& arguments) {
  arguments.text({"SCENARIO", "", "A scenario file, or - for standard input"}, path);
  what_ifs.declare(arguments);
}

Federation ScenarioOptions::read_whole() const {
  what_ifs.refuse_repeated_standard_input({path});
  return what_ifs.apply(read_scenario(path));
}

void SolverOptions::declare(Arguments& arguments) {
  arguments.choice({"--fairness", "MODE", "each, memory or dominant (default: the scenario's)"},
                   {"each", "memory", "dominant"}, fairness);
  arguments.flag("--no-keep-running", "Give running work no priority over pending work", no_keep_running);
  arguments.integer({"--threads", "N", "Threads to use (default: one per core)"}, 1, kMostThreads, threads);
}

void SolverOptions::declare_isolated(Arguments& arguments) {
  arguments.flag("--isolated", "Report what each ResourceManager gives when it acts alone", isolated);
}

SolveOptions SolverOptions::for_engine() const {
  return {.fairness = parse_fairness(fairness),
          .keep_running = !no_keep_running,
          .isolated = isolated,
          .threads = threads};
}

void OutputOptions::declare(Arguments& arguments, const std::vector<std::string>& formats) {
  format = formats.front();
  arguments.choice({"--format", "FORMAT", fmt::format("{} (default: {})", fmt::join(formats, ", "), format)},
                   formats, format);
  declare_path(arguments);
}

void OutputOptions::declare_path(Arguments& arguments) {
  arguments.text({"-o,--output", "FILE", "Write to this file, whole or not at all"}, path);
}

void QueueSelection::declare(Arguments& arguments, const std::string& formats) {
  constexpr int kDeepest = 1000;
  arguments.text({"--queue", "PATH", "Show only this queue and those below it (" + formats + ")"}, queue);
  arguments.integer({"--depth", "N", "Show only N levels below the top queue (" + formats + ")"}, 0, kDeepest,
                    depth);
}

std::vector<QueueId> QueueSelection::in(const Federation& federation) const {
  const QueueTree& tree = federation.tree();
  const QueueId top = queue ? queue_named(federation, *queue) : kRoot;
  std::vector<QueueId> queues;
  for (const QueueId below : tree.subtree(top)) {
    if (!depth || tree.depth(below) - tree.depth(top) <= *depth) queues.push_back(below);
  }
  return queues;
}

std::vector<QueueId> QueueSelection::if_any_in(const Federation& federation) const {
  return !queue || federation.find_queue(full_path(*queue)) ? in(federation) : std::vector<QueueId>();
}

void QueueSelection::check(const Federation& federation) const {
  const auto has_it = [&](const Federation& other) {
    return other.find_queue(full_path(*queue)).has_value();
  };
  if (queue && std::ranges::none_of(federation.partitions(), has_it)) queue_named(federation, *queue);
}

QueueId queue_named(const Federation& federation, const std::string& path) {
  return federation.queue(full_path(path));
}

std::string full_path(const std::string& path) {
  return path == "root" || path.starts_with("root.") ? path : "root." + path;
}

}  // namespace fedq::cli
