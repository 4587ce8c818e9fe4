#include "shared_options.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "fedq/io/scenario.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"
#include "fedq/runtime/what_ifs.h"

namespace fedq::cli {
namespace {

QueueArgument parse_queue_argument(const std::string& given) {
  const std::size_t equals = given.find('=');
  const std::size_t first = given.find_first_not_of(' ');
  if (equals == std::string::npos || first == equals || equals + 1 == given.size())
    throw InputError("expected a sub-cluster's id and its file, as in east=capacity-scheduler.xml");
  return {given.substr(first, given.find_last_not_of(' ', equals - 1) + 1 - first), given.substr(equals + 1)};
}

}  // namespace

void declare_queue_files(Arguments& arguments, const Argument& argument, std::vector<QueueArgument>& files) {
  arguments.each_parsed(argument, [&files](const std::string& given) {
    QueueArgument file = parse_queue_argument(given);
    if (std::ranges::count(files, file.id, &QueueArgument::id) > 0)
      throw InputError(fmt::format("the sub-cluster {} already has a file", in_quotes(file.id)));
    files.push_back(std::move(file));
  });
}

void WhatIfs::declare(Arguments& arguments) {
  arguments.label({"--partition", "LABEL", "Only this node partition; '' is the default one (default: all)"},
                  partition);
  arguments.texts({"--overlay", "FILE", "What if this partial scenario were laid over it (repeatable)"},
                  overlays);
  declare_queue_files(
      arguments, {"--queues", "ID=FILE", "What if this sub-cluster had this scheduler's file (repeatable)"},
      queues);
  arguments.texts({"--without", "ID", "What if this sub-cluster were lost (repeatable)"}, without);
}

std::vector<std::string> WhatIfs::paths() const {
  std::vector<std::string> all = overlays;
  all.reserve(all.size() + queues.size());
  for (const QueueArgument& file : queues) all.push_back(file.path);
  return all;
}

void WhatIfs::refuse_repeated_standard_input(const std::vector<std::string>& other_paths) const {
  if (std::ranges::count(paths(), "-") + std::ranges::count(other_paths, "-") > 1) {
    throw InputError("only one file can come from standard input (\"-\")");
  }
}

WhatIfFiles WhatIfs::read_files() const {
  WhatIfFiles files{.partition = partition};
  files.overlays.reserve(overlays.size());
  for (const std::string& path : overlays) files.overlays.push_back(read_input(path));
  // Sub-clusters often share a file.
  std::map<std::string_view, QueueFile> by_path;
  files.queues.reserve(queues.size());
  for (const auto& [id, path] : queues) {
    QueueFile& file = by_path[path];
    if (!file) file = read_queue_file(path);
    files.queues.push_back({id, file});
  }
  return files;
}

Federation WhatIfs::apply(const ScenarioDraft& scenario, const WhatIfFiles& files) const {
  std::vector<std::string> lost;
  for (const std::string& id : without) {
    if (std::ranges::count(lost, id) == 0) lost.push_back(id);
  }
  return runtime::apply_what_ifs(scenario, files, lost);
}

Federation WhatIfs::apply_to_file(const std::filesystem::path& scenario, const WhatIfFiles& files) const {
  // A draft takes a second copy of the text, which only a scheduler's file can make use of.
  return apply(queues.empty() ? ScenarioDraft(read_scenario(scenario)) : parse_draft(read_input(scenario)),
               files);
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
  return what_ifs.apply_to_file(path, what_ifs.read_files());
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
