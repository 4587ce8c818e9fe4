#include "watch/focus.h"

#include <algorithm>

#include "fedq/model/error.h"

namespace fedq::cli {

Focus::Ids Focus::in(const Federation& federation) const {
  Ids ids{.queues = selection.if_any_in(federation)};
  for (const std::string& name : resource_names) {
    if (const std::optional<ResourceId> resource = federation.find_resource(name))
      ids.resources.push_back(*resource);
  }
  if (resource_names.empty()) {
    for (const ResourceId resource : federation.resources()) ids.resources.push_back(resource);
  }
  return ids;
}

std::optional<std::string> Focus::missing_in(const Federation& federation) const try {
  selection.check(federation);
  for (const std::string& name : resource_names) {
    const auto has_it = [&](const Federation& other) { return other.find_resource(name).has_value(); };
    if (std::ranges::none_of(federation.partitions(), has_it)) federation.resource(resolve_alias(name));
  }
  return std::nullopt;
} catch (const InputError& error) {
  return error.what();
}

}  // namespace fedq::cli
