#include "fedq/io/what_ifs.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/model/partitions.h"

#include "queues/with_queues.h"
#include "scenario/global_section.h"
#include "scenario/reading.h"

namespace fedq {
namespace {

using scenario::Scope;

json::Text text_to_parse(const InputText& input) { return json::Text::copy(input.text, input.source_name); }

/// A queue that was there `before` and has gone has had its warning, and one that `former` has gets one. Any
/// other that is missing is refused.
Federation with_global_section(const Federation& partition, const Federation& before,
                               const std::optional<Federation>& former, json::Value global) {
  const Federation* const compared = former ? find_partition(*former, partition.partition()) : nullptr;
  FederationBuilder builder(partition);
  scenario::ResourceMaps maps(builder);
  scenario::GlobalNames names = scenario::names_known_to(builder);
  names.is_gone = [&](const std::string& path) {
    if (partition.find_queue(path)) return false;
    if (before.find_queue(path)) return true;
    if (compared == nullptr || !compared->find_queue(path)) return false;
    builder.warn(fmt::format("the global queue {} no longer exists in any sub-cluster", printable(path)));
    return true;
  };
  scenario::read_global_section(global, maps, names);
  for (std::string& warning : maps.decimal_units().sentences()) {
    if (std::ranges::count(partition.warnings(), warning) == 0) builder.warn(std::move(warning));
  }
  return std::move(builder).build();
}

Federation with_all_global_queues(Federation federation, const ScenarioDraft& draft,
                                  const WhatIfFiles& files) {
  if (!draft.unfinished) return federation;
  json::Document document(text_to_parse(*draft.unfinished));
  const json::Value root =
      document.parse({{"subClusters", [](json::Value /*root*/, json::Value /*entry*/) {}}});
  federation = with_global_section(federation, draft.federation, files.former, root.find("global"));
  if (draft.federation.partitions().empty()) return federation;
  for (const json::Value entry : root.find("partitions").elements()) {
    const std::string_view label = entry.find("partition").text();
    federation = with_partition(federation, with_global_section(*find_partition(federation, label),
                                                                *find_partition(draft.federation, label),
                                                                files.former, entry.find("global")));
  }
  return federation;
}

/// Its capacity would count, and be nobody's.
Federation with_missing_files_noted(const Federation& federation) {
  CappedWarnings bare("sub-clusters with no queues");
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    const auto is_there = [&](QueueId queue) { return federation.exists(queue, sub_cluster); };
    if (std::ranges::any_of(federation.tree().children(kRoot), is_there) ||
        federation.settings(kRoot, sub_cluster).auto_create)
      continue;
    bare.add([&] {
      return fmt::format("{} has no queues, so no queue has any part of it; is its file missing?",
                         printable(federation.name(sub_cluster)));
    });
  }
  if (bare.sentences().empty()) return federation;
  FederationBuilder builder(federation);
  for (std::string& warning : bare.sentences()) builder.warn(std::move(warning));
  return std::move(builder).build();
}

}  // namespace

InputText read_input(const std::filesystem::path& path) {
  const json::Text text = json::Text::read(path);
  return {text.source_name(), {text.data(), text.size()}};
}

ScenarioDraft parse_draft(InputText scenario) {
  try {
    return parse_scenario(scenario.text, scenario.source_name);
  } catch (const InputError&) {
    // Any other fault is thrown again here.
    ScenarioDraft draft(scenario::scenario_in(text_to_parse(scenario), Scope::kKnownQueues, {}));
    draft.unfinished = std::move(scenario);
    return draft;
  }
}

Federation with_what_ifs(const ScenarioDraft& scenario, const WhatIfFiles& files,
                         const ReadProgress& progress) {
  Federation federation = scenario.federation;
  const auto lay_over = [&](const InputText& overlay, Scope scope, const std::optional<std::string>& picked) {
    federation = scenario::overlay_in(text_to_parse(overlay), scope, federation, picked, progress);
  };
  if (files.queues.empty()) {
    federation = with_all_global_queues(federation, scenario, files);
    for (const InputText& overlay : files.overlays) lay_over(overlay, Scope::kAll, files.partition);
    return federation;
  }
  // Both parts of an overlay go to one partition, even if a later overlay adds the picked one.
  std::vector<std::optional<std::string>> targets;
  targets.reserve(files.overlays.size());
  for (const InputText& overlay : files.overlays) {
    targets.push_back(federation.partitions().empty() ? std::nullopt : files.partition);
    lay_over(overlay, Scope::kCapacities, targets.back());
  }
  federation = queues::replace_queues(federation, files.queues, files.partition, progress);
  federation = with_all_global_queues(federation, scenario, files);
  for (std::size_t i = 0; i < targets.size(); ++i)
    lay_over(files.overlays[i], Scope::kAllButCapacities, targets[i]);
  return with_missing_files_noted(federation);
}

}  // namespace fedq
