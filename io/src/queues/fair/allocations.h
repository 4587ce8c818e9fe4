// What a Fair Scheduler's allocation file says, as the parsers of Hadoop 3.3 to 3.5 read it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "queues/fair/placement.h"
#include "queues/fair/resources.h"
#include "queues/xml.h"

namespace fedq::queues::fair {

enum class Policy : std::uint8_t { kFair, kDrf, kFifo, kCustom };

/// Where a queue or a setting is repeated, the last value counts.
struct AllocatedQueue {
  /// Such as `root.ml.train`.
  std::string path;
  std::size_t parent = 0;
  /// Of its first element, for messages.
  std::string place;
  bool is_parent = false;

  double weight = 1;
  std::optional<Resources> min;
  std::optional<Resources> max;
  /// The max of the children that the scheduler creates on demand.
  std::optional<Resources> childrens_max;
  std::optional<Policy> policy;
  std::optional<std::int32_t> most_running_applications;
  bool preemptable = true;
};

struct Allocations {
  std::string source_name;
  /// Parents come first, and the root is the first whether the file names it or not.
  std::vector<AllocatedQueue> queues;
  std::map<std::string, std::size_t, std::less<>> positions;

  Policy default_policy = Policy::kFair;
  std::optional<Resources> default_max;
  std::optional<std::int32_t> default_most_running_applications;
  /// Without one, yarn-site.xml decides.
  std::optional<PlacementPolicy> placement;

  std::set<std::string> unmodelled_limits;
  std::vector<std::string> warnings;
};

bool is_queue_element(const XmlElement& element);
/// Hadoop trims Unicode's spaces too.
std::string_view trimmed_queue_name(std::string_view name);

/// What Hadoop would refuse throws an `InputError` that names the file, the line, the element and the rule.
Allocations read_allocations(const XmlDocument& document);

}  // namespace fedq::queues::fair
