#include "coordinator/partition_mirror.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/inferred_fairness.h"
#include "fedq/model/messages.h"
#include "fedq/model/scheduler_rules.h"

namespace fedq::detail {
namespace {

std::optional<GlobalEditor> find_global(FederationBuilder& builder, std::string_view path) {
  std::optional<GlobalEditor> queue = builder.global_root();
  for (std::size_t dot = path.find('.'); queue && dot != std::string_view::npos; dot = path.find('.')) {
    path.remove_prefix(dot + 1);
    queue = queue->find_queue(path.substr(0, path.find('.')));
  }
  return queue;
}

/// If no sub-cluster is missing, a resource that the federation lacks is gone for good, and is no need.
void state_needs(FederationBuilder& builder, const NeedsMemory::Needs& needs, bool is_complete) {
  for (const auto& [path, names] : needs) {
    const std::optional<GlobalEditor> queue = find_global(builder, path);
    if (!queue || path.find('.') == std::string::npos) continue;
    std::vector<ResourceKey> resources;
    for (const std::string& name : names) {
      if (!is_complete || builder.has_resource(name)) resources.push_back(builder.resource(name));
    }
    if (!resources.empty()) queue->has_needed(resources);
  }
}

}  // namespace

PartitionMirror::PartitionMirror(std::vector<std::string> ids, FederationSettings settings)
    : constants_(std::make_shared<const Constants>(Constants{std::move(ids), std::move(settings)})),
      remarks_(constants_->ids.size()),
      needs_(std::make_shared<const NeedsMemory::Needs>(
          constants_->settings.needs ? constants_->settings.needs->needs() : NeedsMemory::Needs())) {}

bool PartitionMirror::is_news(std::size_t feed, const Report& report) const {
  return !report.change.cells.empty() || !changes_only_load(feed, report) ||
         report.change.id != constants_->ids[feed];
}

void PartitionMirror::take(std::size_t feed, const Report& report) {
  const std::string& id = constants_->ids[feed];
  if (report.change.id != id)
    throw InputError(
        fmt::format("the feed of {} reported on {}", in_quotes(id), in_quotes(report.change.id)));
  if (!has_state(feed) && !report.change.whole)
    throw InputError("the feed sent a change before a whole state");
  is_outdated_ = !changes_only_load(feed, report);
  remarks_[feed] = {Standing::kHasIt, report.fairness, report.warnings};
  apply_change(statements_, report.change);
  if (is_outdated_) return;
  statements_.compact();
  federation_ = apply_delta(*federation_, {.sub_clusters = {report.change}});
}

void PartitionMirror::note_lack(std::size_t feed, const AmountMap& nothing) {
  remove_sub_cluster(feed);
  remarks_[feed] = {Standing::kLacksIt};
  apply_change(statements_, {.id = constants_->ids[feed], .whole = true, .capacity = nothing});
}

void PartitionMirror::note_absence(std::size_t feed, const std::string& reason) {
  remove_sub_cluster(feed);
  const bool had_it = has_state(feed) || remarks_[feed].standing == Standing::kHadIt;
  remarks_[feed] = {
      .standing = had_it ? Standing::kHadIt : Standing::kUnknown,
      .warnings = {fmt::format("{} is left out: {}", printable(constants_->ids[feed]), reason)}};
}

void PartitionMirror::remove_sub_cluster(std::size_t feed) {
  is_outdated_ = true;
  if (const auto sub_cluster = statements_.find_sub_cluster(constants_->ids[feed])) sub_cluster->remove();
}

void PartitionMirror::build() {
  if (!std::exchange(is_outdated_, false)) return;
  statements_.sort(constants_->ids);
  statements_.compact();
  federation_ = assemble();
}

bool PartitionMirror::remember() {
  const std::shared_ptr<NeedsMemory>& memory = constants_->settings.needs;
  if (!memory || !federation_) return false;
  memory->observe(*federation_, is_complete(), std::chrono::system_clock::now());
  NeedsMemory::Needs needs = memory->needs();
  if (needs == *needs_) return false;
  needs_ = std::make_shared<const NeedsMemory::Needs>(std::move(needs));
  federation_ = assemble();
  return true;
}

bool PartitionMirror::is_anywhere() const {
  return std::ranges::any_of(remarks_, [](const Remarks& remarks) {
    return remarks.standing == Standing::kHasIt || remarks.standing == Standing::kHadIt;
  });
}

bool PartitionMirror::is_complete() const {
  return std::ranges::all_of(remarks_, [](const Remarks& remarks) {
    return remarks.standing == Standing::kHasIt || remarks.standing == Standing::kLacksIt;
  });
}

bool PartitionMirror::changes_only_load(std::size_t feed, const Report& report) const {
  if (is_outdated_ || !federation_ || !has_state(feed) || !changes_only_load_and_rules(report.change))
    return false;
  const Remarks& before = remarks_[feed];
  if (report.fairness != before.fairness || report.warnings != before.warnings) return false;
  // A new queue has to be sorted in.
  const std::optional<SubClusterId> sub_cluster = federation_->find_sub_cluster(constants_->ids[feed]);
  return sub_cluster && std::ranges::all_of(report.change.cells, [&](const CellChange& cell) {
           const std::optional<QueueId> queue = federation_->find_queue(cell.queue);
           return queue && federation_->exists(*queue, *sub_cluster);
         });
}

std::optional<Federation> PartitionMirror::assemble() const {
  if (statements_.dimensions().sub_clusters == 0) return std::nullopt;
  const auto& [ids, settings] = *constants_;
  FederationBuilder builder = statements_;
  builder.name(settings.name).partition(settings.partition);
  std::set<Fairness> modes;
  for (const Remarks& remarks : remarks_) {
    for (const std::string& warning : remarks.warnings) builder.warn(warning);
    if (remarks.fairness) modes.insert(*remarks.fairness);
  }
  if (settings.fairness) {
    builder.fairness(*settings.fairness);
  } else if (modes.size() > 1) {
    builder.warn(
        "the sub-clusters do not all weigh resources in the same way; fairness is dominant unless you "
        "choose");
  }
  // One fairness cannot suit them all, so each that looks at memory alone says so itself.
  for (std::size_t feed = 0; feed < ids.size() && modes.size() > 1; ++feed) {
    if (remarks_[feed].fairness == Fairness::kMemory)
      builder.sub_cluster(ids[feed]).schedules_by(SchedulesBy::kMemory);
  }
  state_needs(builder, *needs_, is_complete());
  if (settings.finish) settings.finish(builder);
  Federation built = std::move(builder).build();
  if (modes.empty() || has_chosen_fairness(built)) return built;
  return with_inferred_fairness(built, modes.size() == 1 ? *modes.begin() : Fairness::kDominant);
}

}  // namespace fedq::detail
