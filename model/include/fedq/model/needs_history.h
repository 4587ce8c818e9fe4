// What each leaf's containers have held over time. `NeedsMemory` keeps it, and a file carries it over a
// restart.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace fedq {

struct NeedsHistory {
  /// Containers, and how many of them hold or ask for each custom resource, by name.
  struct Work {
    double containers = 0;
    std::map<std::string, double, std::less<>> holders;

    bool operator==(const Work&) const = default;
  };

  struct Leaf {
    /// Summed over seconds, less what has been forgotten.
    Work past;
    /// At the last observation.
    Work last;
    /// The mean number of containers that ran beside one of `past`.
    double usual_containers = 0;
    /// When it last had work.
    std::int64_t busy_ms = 0;

    bool operator==(const Leaf&) const = default;
  };

  /// Times are since 1970.
  std::int64_t observed_ms = 0;
  /// By path.
  std::map<std::string, Leaf, std::less<>> leaves;

  bool operator==(const NeedsHistory&) const = default;
};

}  // namespace fedq
