#include <algorithm>

#include <fmt/core.h>

#include "fedq/io/comparison.h"
#include "fedq/io/draft_or_result.h"
#include "fedq/io/output.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "commands/commands.h"
#include "rebalance_options.h"
#include "review/new_warnings.h"
#include "review/review_comment.h"
#include "shared_options.h"
#include "text/comparison_text.h"
#include "text/partition_text.h"
#include "text/terminal.h"

namespace fedq::cli {
namespace {

using DiffInput = std::variant<ScenarioDraft, Result>;

struct DiffArguments {
  std::string before;
  std::optional<std::string> after;
  std::vector<QueueArgument> base_queues;
  WhatIfs what_ifs;
  SolverOptions solver;
  OutputOptions output;
  bool check = false;
  std::optional<double> max_loss;
};

void declare_diff(Arguments& arguments, DiffArguments& options) {
  arguments.text({"A", "", "A scenario or a result, or - for standard input"}, options.before);
  arguments.text({"B", "", "Another, to which the what-ifs apply (default: A again)"}, options.after);
  options.output.declare(arguments, {"table", "json", "markdown"});
  arguments.flag("--check", "Exit with 1 if they differ", options.check);
  declare_fraction(arguments, "--max-loss",
                   "Exit with 1 if a queue loses more than this part of a global guarantee",
                   options.max_loss);
  declare_queue_files(arguments,
                      {"--base-queues", "ID=FILE", "A's queues there are this scheduler's file (repeatable)"},
                      options.base_queues);
  options.what_ifs.declare(arguments);
  options.solver.declare(arguments);
  options.solver.declare_isolated(arguments);
}

/// Where B is A again, it has A's files too, unless it names its own.
WhatIfFiles files_of_second(const DiffArguments& options, const WhatIfFiles& of_first,
                            const DiffSide& first) {
  WhatIfFiles files = options.what_ifs.read_files();
  files.former = first.federation;
  for (const SubClusterQueues& base : of_first.queues) {
    if (!options.after &&
        std::ranges::count(files.queues, base.sub_cluster, &SubClusterQueues::sub_cluster) == 0)
      files.queues.push_back(base);
  }
  return files;
}

DiffSide unsolved_side(DiffInput input, const std::string& path, const WhatIfs& what_ifs,
                       const WhatIfFiles& files) {
  if (const ScenarioDraft* const draft = std::get_if<ScenarioDraft>(&input))
    return {.federation = what_ifs.apply(*draft, files)};
  if (!what_ifs.empty())
    throw InputError(fmt::format("{} is a result, but what-ifs need a scenario", escaped(path)));
  return {.result = std::get<Result>(std::move(input))};
}

Result only_labels(const Federation& federation) {
  Result result{.partition = federation.partition()};
  for (const Federation& other : federation.partitions()) result.partitions.push_back(only_labels(other));
  return result;
}

void solve_side(DiffSide& side, const DiffArguments& options) {
  if (!side.federation) return;
  const std::optional<std::string>& picked = options.what_ifs.partition;
  // One side may lack it. Only that side's labels are needed then.
  if (picked && find_partition(*side.federation, *picked) == nullptr) {
    side.result = only_labels(*side.federation);
    return;
  }
  const Solution solution = solve(options.what_ifs.pick(*side.federation), options.solver.for_engine());
  side.result = to_result(solution);
  side.warnings = all_warnings(solution);
}

Review review_of(const DiffArguments& options) {
  const WhatIfs first{.partition = options.what_ifs.partition, .queues = options.base_queues};
  std::vector<std::string> paths = first.paths();
  paths.insert(paths.end(), {options.before, options.after.value_or("")});
  options.what_ifs.refuse_repeated_standard_input(paths);

  DiffInput before = read_draft_or_result(options.before);
  DiffInput after = options.after ? read_draft_or_result(*options.after) : before;
  const WhatIfFiles base_files = first.read_files();
  Review review{.before = unsolved_side(std::move(before), options.before, first, base_files),
                .max_loss = options.max_loss};
  review.after = unsolved_side(std::move(after), options.after.value_or(options.before), options.what_ifs,
                               files_of_second(options, base_files, review.before));

  solve_side(review.before, options);
  solve_side(review.after, options);
  const std::vector<std::string> closed = closed_queues(review.before, review.after);
  review.closes_queues = !closed.empty();
  review.after.warnings.insert(review.after.warnings.begin(), closed.begin(), closed.end());
  print_warnings(review.before.warnings, "A: ");
  print_warnings(review.after.warnings, "B: ");
  std::vector<QueueArgument> files = options.base_queues;
  files.insert(files.end(), options.what_ifs.queues.begin(), options.what_ifs.queues.end());
  review.new_warnings = new_warnings(review.before, review.after, std::move(files));

  const std::optional<std::string>& picked = options.what_ifs.partition;
  review.comparison = picked ? compare(review.before.result, review.after.result, *picked)
                             : compare(review.before.result, review.after.result);
  if (options.max_loss)
    review.losses = guarantee_losses(review.before, review.after, picked, *options.max_loss);
  return review;
}

ExitCode run_diff(const DiffArguments& options) {
  if (!options.after && options.what_ifs.empty())
    throw InputError("nothing to compare with: give a second file, --overlay, --queues or --without");
  const Review review = review_of(options);
  write_output(options.output.path, [&](std::ostream& out) {
    if (options.output.format == "markdown") return write_review_comment(review, out);
    if (options.output.format == "table" && review.closes_queues && !review.comparison.has_differences()) {
      out << "No figure differs, but a queue stops accepting applications.\n";
      return;
    }
    (options.output.format == "json" ? write_comparison : print_comparison)(review.comparison, out);
  });

  CappedWarnings losses("losses above --max-loss");
  for (const GuaranteeLoss& loss : review.losses) losses.add([&] { return describe_loss(loss); });
  for (const std::string& sentence : losses.sentences()) print_error(sentence);
  const bool has_failed = !review.losses.empty() ||
                          (options.check && (review.comparison.has_differences() || review.closes_queues));
  return has_failed ? ExitCode::kCheckFailed : ExitCode::kSuccess;
}

}  // namespace

Command diff_command() {
  return make_command(
      "diff", "Compare two scenarios or results, queue by queue",
      "  fedq diff monday.json tuesday.json\n"
      "  fedq diff fleet.json --without east\n"
      "  fedq diff fleet.json --queues east=capacity-scheduler.xml --format markdown --max-loss 10%",
      declare_diff, run_diff);
}

}  // namespace fedq::cli
