// An allocation file's `queuePlacementPolicy`, as far as it decides which queues there can be.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "queues/xml.h"

namespace fedq::queues::fair {

class PlacementPolicy {
 public:
  /// Refuses what Hadoop's QueuePlacementPolicy does. Empty if it has no rule, which changes nothing.
  static std::optional<PlacementPolicy> read(const XmlElement& policy);

  /// Whether a rule creates leaves below that parent, with names that the submissions choose.
  bool creates_children_of(std::string_view parent) const;
  /// Whether a rule would create this leaf. `has_parent` says whether its parent is there already.
  bool creates(std::string_view leaf, bool has_parent) const;
  /// Whether a submission that names no queue may go anywhere but to `root.default`.
  bool moves_submissions() const;

 private:
  struct Step {
    std::string name;
    bool creates = true;
    /// Of the rule `default`.
    std::string queue;

    bool is_terminal() const;
    /// Whether it may come out at that queue.
    bool may_choose(std::string_view path) const;
  };
  struct Rule : Step {
    std::optional<Step> parent;

    bool creates_children_of(std::string_view path) const;
  };

  static Step read_step(const XmlElement& element);
  static Rule read_rule(const XmlElement& element);

  std::vector<Rule> rules_;
};

}  // namespace fedq::queues::fair
