// Who would fall short if a sub-cluster were lost. It goes by names, since ids differ from loss to loss.
#pragma once

#include <string>
#include <vector>

#include "fedq/model/unroutable_work.h"

namespace fedq {

/// One queue gets less of one resource than it is due.
struct Shortfall {
  std::string partition;
  std::string queue;
  std::string resource;
  /// The lesser of its global guarantee before any loss and its want.
  Amount due = 0;
  /// Its ideal, up to `due`.
  Amount gets = 0;
  /// What it lacks of `due`. After a loss, it leaves out what the queue lacked already.
  Amount missing = 0;

  bool operator==(const Shortfall&) const = default;
};

struct UnroutableInPartition {
  std::string partition;
  UnroutableWork work;

  bool operator==(const UnroutableInPartition&) const = default;
};

/// What goes wrong in one state of the federation.
struct Damage {
  /// Whoever misses the largest part of its due comes first.
  std::vector<Shortfall> shortfalls;
  std::vector<UnroutableInPartition> unroutable_work;

  bool empty() const { return shortfalls.empty() && unroutable_work.empty(); }
};

struct Losses {
  struct Loss {
    std::string sub_cluster;
    /// Only what the loss adds to `today`.
    Damage damage;
  };

  bool isolated = false;
  Damage today;
  /// One for each sub-cluster, the worst first: by the sum of what is missing, each amount as a part of the
  /// capacity of its resource, and then by the size of the work with nowhere to go.
  std::vector<Loss> losses;
};

}  // namespace fedq
