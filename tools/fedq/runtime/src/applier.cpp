#include "fedq/runtime/applier.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/io/yarn/file_store.h"
#include "fedq/io/yarn/live.h"
#include "fedq/io/yarn/state_folder.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

#include "lay_over.h"

namespace fedq::runtime {
namespace {

yarn::ApplyOptions apply_options_of(const Cluster& cluster) {
  const Config& config = cluster.config();
  const Overrides& overrides = cluster.overrides();
  yarn::ApplyOptions options{.state_folder = cluster.state_folder(),
                             .partition = config.partition,
                             .overwrite_edits = overrides.overwrite_edits,
                             .federation = cluster.federation_settings(),
                             .feeds = cluster.feed_options()};
  lay_over(options.cool_down, config.applying.cool_down);
  lay_over(options.min_uptime, config.applying.min_uptime);
  lay_over(options.max_preemptable, config.applying.max_preemptable);
  lay_over(options.stale_after, config.polling.stale_after);
  lay_over(options.jmx_cache, config.polling.jmx_cache);
  lay_over(options.rebalance.max_step, config.applying.max_step);
  lay_over(options.rebalance.min_gain, config.applying.min_gain);
  options.rebalance = overrides.rebalancing.laid_over(options.rebalance);
  options.rebalance.solve.threads = overrides.threads;
  return options;
}

/// A label repeats what is said of a sub-cluster as a whole, so only its own warnings are passed on.
void pass_warnings(const Federation& read, const Warn& warn) {
  std::ranges::for_each(read.warnings(), warn);
  for (const Federation& label : read.partitions()) {
    for (const std::string& warning : label.warnings()) {
      if (std::ranges::count(read.warnings(), warning) == 0)
        warn("in " + describe_partition(label.partition()) + ": " + warning);
    }
  }
}

void require_resource_managers(std::span<const yarn::ApplyTarget> targets) {
  std::vector<std::string> live;
  // Those that have one come first.
  for (const yarn::ApplyTarget& target : targets) {
    if (target.source) {
      live.push_back(target.id);
      continue;
    }
    throw InputError(
        fmt::format("there is no ResourceManager for the file of {}{}; load and capacity come from there, so "
                    "give --rm or --config",
                    in_quotes(target.id), did_you_mean(target.id, live)));
  }
}

}  // namespace

Applier::Applier(const Cluster& cluster, Files files)
    : cluster_(cluster), options_(apply_options_of(cluster)) {
  options_.rewrites_files = files == Files::kRewrite;
  if (!cluster.is_all_live())
    throw InputError("apply needs live ResourceManagers; for saved replies, use snapshot and rebalance");
  if (options_.state_folder.empty())
    throw InputError("there is no home folder to keep backups in; give --state-dir");
  for (const Config::SubCluster& entry : cluster.config().sub_clusters) {
    targets_.push_back(yarn::live_target(entry.id, entry.urls, entry.connection));
    targets_.back().frozen = entry.frozen;
    if (!entry.queue_file.empty()) targets_.back() = yarn::with_queue_file(targets_.back(), entry.queue_file);
  }
  for (const auto& [id, file] : cluster.overrides().queue_files) {
    if (!cluster.is_live(id)) targets_.push_back(yarn::with_queue_file({.id = id}, file));
  }
}

ApplyOutcome Applier::run(const ApplyRequest& request, const ApplyListener& listener) const {
  while (true) {
    const yarn::ApplyPlan next = plan(request, listener);
    if (!next.refusals.empty()) return ApplyOutcome::kRefused;
    if (!next.has_changes() && !next.is_recovery()) return ApplyOutcome::kNothingToChange;
    if (request.dry_run) return ApplyOutcome::kOnlyPlanned;
    carry_out(next, listener);
    if (!next.is_recovery()) return ApplyOutcome::kCarriedOut;
    // A new rebalancing waits for the next run, when the schedulers' numbers have caught up.
    if (request.goal == ApplyRequest::Goal::kRebalance) return ApplyOutcome::kOnlyRecovered;
  }
}

yarn::ApplyPlan Applier::plan(const ApplyRequest& request, const ApplyListener& listener) const {
  using Goal = ApplyRequest::Goal;
  if (request.goal != Goal::kRestore && request.goal != Goal::kAdopt) require_resource_managers(targets_);
  const auto on_reading = [&](const Federation& read) { pass_warnings(read, listener.on_warning); };
  const auto make = [&] {
    if (request.goal == Goal::kRestore) return yarn::plan_restoring(targets_, options_);
    if (request.goal == Goal::kAdopt) return yarn::plan_adopting(targets_, options_);
    if (request.goal == Goal::kPromise) return yarn::plan_promising(targets_, request.promises, options_);
    return yarn::plan_rebalancing(targets_, options_, on_reading);
  };
  // Both give each ResourceManager its own settings back, whatever it is called.
  const bool is_undoing = request.goal == Goal::kRestore || yarn::read_journal(options_.state_folder);
  cluster_.check_identities(listener.on_warning, /*allow_swaps=*/is_undoing);
  yarn::ApplyPlan made = make();
  listener.on_plan(made);
  return made;
}

void Applier::carry_out(const yarn::ApplyPlan& plan, const ApplyListener& listener) const {
  yarn::carry_out(plan, targets_, options_, listener.on_step);
  listener.on_carried_out();
}

}  // namespace fedq::runtime
