#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <limits>
#include <system_error>

#include <unistd.h>

#include "fedq/model/error.h"

#include "allocator.h"
#include "cluster_arguments.h"
#include "commands/commands.h"
#include "watch/display.h"

namespace fedq::cli {
namespace {

struct WatchArguments {
  ClusterArguments cluster;
  Focus focus;
  std::string format = "table";
  std::optional<int> count;
};

void declare_watch(Arguments& arguments, WatchArguments& options) {
  options.cluster.declare(arguments);
  options.cluster.declare_fairness(arguments);
  options.cluster.declare_polling(arguments);
  options.cluster.declare_state_folder(arguments);
  arguments.choice({"--format", "FORMAT", "table, or json for a line per update (default: table)"},
                   {"table", "json"}, options.format);
  options.focus.selection.declare(arguments, "table");
  arguments.texts({"--resource", "NAME", "Show only this resource (table; repeatable)"},
                  options.focus.resource_names);
  arguments.integer({"--count", "N", "Stop once every sub-cluster has been polled N times"}, 1,
                    std::numeric_limits<int>::max(), options.count);
}

std::atomic<bool> interrupted = false;

/// A second signal ends the process at once.
void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

/// False if nobody reads any more.
bool print_update(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(STDOUT_FILENO, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EPIPE || interrupted) {
      return false;
    } else if (errno != EINTR) {
      throw Error("cannot write to standard output: " + std::generic_category().message(errno));
    }
  }
  return true;
}

std::unique_ptr<Display> choose_display(const WatchArguments& options) {
  if (options.format == "json") {
    if (options.focus.selection.is_all() && options.focus.resource_names.empty()) return json_display();
    throw InputError(
        "--queue, --depth and --resource need --format table, since a JSON result has everything");
  }
  const char* const terminal = std::getenv("TERM");
  const bool can_redraw =
      ::isatty(STDOUT_FILENO) == 1 && terminal != nullptr && std::string_view(terminal) != "dumb";
  return can_redraw ? screen_display(options.focus) : log_display(options.focus);
}

bool are_all_fresh(const Publication& publication) {
  return std::ranges::all_of(publication.sub_clusters, [](const SubClusterStatus& status) {
    return status.state == SubClusterStatus::State::kFresh;
  });
}

std::int64_t fewest_polls(const Publication& publication) {
  return std::ranges::min_element(publication.sub_clusters, {}, &SubClusterStatus::polls)->polls;
}

ExitCode run_watch(const WatchArguments& options) {
  stop_using_huge_pages();
  constexpr std::chrono::milliseconds kTick(100);
  const std::unique_ptr<Display> display = choose_display(options);
  const runtime::Cluster cluster = options.cluster.open();
  catch_interrupts();
  const std::unique_ptr<Coordinator> coordinator = cluster.start_coordinator();

  bool is_starting = true;
  for (auto latest = coordinator->latest(); !interrupted;
       latest = coordinator->wait_for_next(latest->sequence, kTick)) {
    if (is_starting && fewest_polls(*latest) > 0) {
      is_starting = false;
      // A name that the whole federation lacks at the start is a slip. Later on, queues may come and go.
      if (latest->solution && are_all_fresh(*latest)) {
        if (const auto missing = options.focus.missing_in(latest->solution->federation()))
          throw InputError(*missing);
      }
    }
    if (!print_update(display->update(*latest))) break;
    if (options.count && fewest_polls(*latest) >= *options.count) {
      return are_all_fresh(*latest) ? ExitCode::kSuccess : ExitCode::kClusterFailed;
    }
  }
  return ExitCode::kSuccess;
}

}  // namespace

Command watch_command() {
  return make_command("watch", "Show the allocation live, as ResourceManagers change",
                      "  fedq watch --config fedq.json --resource yarn.io/gpu --depth 2\n"
                      "  fedq watch --rm east=http://rm1:8088 --interval 5s >> changes.log\n"
                      "  fedq watch --config fedq.json --format json",
                      declare_watch, run_watch);
}

}  // namespace fedq::cli
