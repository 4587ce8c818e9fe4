// Arguments that mean the same in every command that takes them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "fedq/engine/solve.h"
#include "fedq/io/what_ifs.h"

#include "command_line.h"

namespace fedq::cli {

inline constexpr int kMostThreads = 1024;

/// One `ID=FILE`.
struct QueueArgument {
  std::string id;
  std::string path;
};

/// A repeatable option such as `--queues`. It refuses a repeated id.
void declare_queue_files(Arguments& arguments, const Argument& argument, std::vector<QueueArgument>& files);

/// The what-ifs, and the partition that the user picked.
struct WhatIfs {
  /// None is all of them.
  std::optional<std::string> partition;
  std::vector<std::string> overlays;
  std::vector<QueueArgument> queues;
  std::vector<std::string> without;

  void declare(Arguments& arguments);
  bool empty() const { return overlays.empty() && queues.empty() && without.empty(); }
  /// Of all the files that they name.
  std::vector<std::string> paths() const;
  /// Throws an `InputError` if "-" is among those and `other_paths` more than once.
  void refuse_repeated_standard_input(const std::vector<std::string>& other_paths) const;
  /// A pipe can be read only once, so a command that applies them twice keeps this.
  WhatIfFiles read_files() const;
  /// These three keep every partition.
  Federation apply(const ScenarioDraft& scenario, const WhatIfFiles& files) const;
  Federation apply(const ScenarioDraft& scenario) const { return apply(scenario, read_files()); }
  Federation apply_to_file(const std::filesystem::path& scenario, const WhatIfFiles& files) const;
  /// The picked partition alone, if one is picked.
  Federation pick(const Federation& federation) const;
};

/// One scenario file and the what-ifs on it.
struct ScenarioOptions {
  std::string path;
  WhatIfs what_ifs;

  void declare(Arguments& arguments);
  /// With every partition, whichever is picked.
  Federation read_whole() const;
  Federation read() const { return what_ifs.pick(read_whole()); }
};

struct SolverOptions {
  std::string fairness;
  bool no_keep_running = false;
  bool isolated = false;
  std::optional<int> threads;

  /// All but `--isolated`, which not every command can honour.
  void declare(Arguments& arguments);
  void declare_isolated(Arguments& arguments);
  SolveOptions for_engine() const;
};

/// Where results go, and in what form.
struct OutputOptions {
  std::string format;
  std::string path = "-";

  /// The first of `formats` is the default.
  void declare(Arguments& arguments, const std::vector<std::string>& formats);
  /// For a command with one format.
  void declare_path(Arguments& arguments);
};

/// The part of the queue tree to show.
struct QueueSelection {
  std::optional<std::string> queue;
  std::optional<int> depth;

  /// `formats` are those that can leave queues out.
  void declare(Arguments& arguments, const std::string& formats);
  bool is_all() const { return !queue && !depth; }
  /// The top queue, then those below it in order. Throws an `InputError` if there is no such queue.
  std::vector<QueueId> in(const Federation& federation) const;
  /// The same, but empty if there is no such queue.
  std::vector<QueueId> if_any_in(const Federation& federation) const;
  /// Throws an `InputError` unless some partition has the queue.
  void check(const Federation& federation) const;
};

/// The queue that a user means: "root." may be left out. Throws an `InputError` if there is none.
QueueId queue_named(const Federation& federation, const std::string& path);
/// The full path of that queue.
std::string full_path(const std::string& path);

}  // namespace fedq::cli
