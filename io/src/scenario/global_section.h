// The `global` section, which scenarios and config files share.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "scenario/resource_maps.h"

namespace fedq::scenario {

/// What the section's names stand for. Either function may refuse a name.
struct GlobalNames {
  /// If empty, the queue is passed over with all below it.
  std::function<std::optional<GlobalEditor>(GlobalEditor parent, json::Value name)> find_queue;
  /// Whether the federation has a sub-cluster that an `allowed` list names.
  std::function<bool(json::Value id)> has_sub_cluster;
  /// If it is set and says so, the queue at that path is passed over without a search.
  std::function<bool(const std::string& path)> is_gone;
};

/// These refuse whatever the builder lacks.
GlobalNames names_known_to(FederationBuilder& builder);

/// States it to the builder of `maps`. It may be absent.
void read_global_section(json::Value global, ResourceMaps& maps, const GlobalNames& names);
/// States only its `allowed` and `needs`, which hold in every partition.
void read_global_rules(json::Value global, FederationBuilder& builder, const GlobalNames& names);

}  // namespace fedq::scenario
