#include "fedq/io/what_ifs.h"

#include <algorithm>

#include "fedq/model/partitions.h"

#include "queues/with_queues.h"
#include "scenario/global_section.h"
#include "scenario/reading.h"

namespace fedq {
namespace {

using scenario::Scope;

json::Text text_to_parse(const InputText& input) { return json::Text::copy(input.text, input.source_name); }

/// A queue that was there `before` and has gone has had its warning. Any other that is missing is refused.
Federation with_global_section(const Federation& partition, const Federation& before, json::Value global) {
  FederationBuilder builder(partition);
  scenario::ResourceMaps maps(builder);
  scenario::GlobalNames names = scenario::names_known_to(builder);
  names.is_gone = [&](const std::string& path) {
    return before.find_queue(path) && !partition.find_queue(path);
  };
  scenario::read_global_section(global, maps, names);
  for (std::string& warning : maps.decimal_units().sentences()) {
    if (std::ranges::count(partition.warnings(), warning) == 0) builder.warn(std::move(warning));
  }
  return std::move(builder).build();
}

Federation with_all_global_queues(Federation federation, const ScenarioDraft& draft) {
  if (!draft.unfinished) return federation;
  json::Document document(text_to_parse(*draft.unfinished));
  const json::Value root =
      document.parse({{"subClusters", [](json::Value /*root*/, json::Value /*entry*/) {}}});
  federation = with_global_section(federation, draft.federation, root.find("global"));
  if (draft.federation.partitions().empty()) return federation;
  for (const json::Value entry : root.find("partitions").elements()) {
    const std::string_view label = entry.find("partition").text();
    federation = with_partition(
        federation, with_global_section(*find_partition(federation, label),
                                        *find_partition(draft.federation, label), entry.find("global")));
  }
  return federation;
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
    federation = with_all_global_queues(federation, scenario);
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
  federation = with_all_global_queues(federation, scenario);
  for (std::size_t i = 0; i < targets.size(); ++i)
    lay_over(files.overlays[i], Scope::kAllButCapacities, targets[i]);
  return federation;
}

}  // namespace fedq
