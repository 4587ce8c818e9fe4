#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared_options.h"

namespace fedq::cli {

/// The queues and resources that the user wants to see, by name, since ids change as the federation does.
struct Focus {
  QueueSelection selection;
  /// Empty for all.
  std::vector<std::string> resource_names;

  struct Ids {
    std::vector<QueueId> queues;
    std::vector<ResourceId> resources;
  };

  /// Those of them that the top level has.
  Ids in(const Federation& federation) const;
  /// A sentence on a name that no partition has, if there is one.
  std::optional<std::string> missing_in(const Federation& federation) const;
};

}  // namespace fedq::cli
