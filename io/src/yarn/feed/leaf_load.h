// Each leaf's used and pending: from its bean where that can be trusted, and from the tree otherwise.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fedq/io/yarn/scheduler.h"

#include "yarn/replies/queue_beans.h"

namespace fedq::yarn {

class LeafLoad {
 public:
  LeafLoad() = default;
  LeafLoad(const Scheduler& scheduler, const std::optional<QueueBeans>& beans);

  /// By position in the scheduler. Never negative, and 0 for a parent.
  std::span<const Amount> used(std::size_t queue) const { return row(used_, queue); }
  std::span<const Amount> pending(std::size_t queue) const { return row(pending_, queue); }
  Containers containers(std::size_t queue) const { return containers_[queue]; }

  /// Whether values taken from the tree may have changed since `before`, which came from the same tree.
  bool needs_fresh_tree(const LeafLoad& before) const { return unwatched_ || doubted_ != before.doubted_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::span<const Amount> row(const Amounts& amounts, std::size_t queue) const {
    return std::span(amounts).subspan(queue * width_, width_);
  }

  std::size_t width_ = 0;
  Amounts used_;
  Amounts pending_;
  std::vector<Containers> containers_;
  /// Some leaf has no bean to show that its load has changed.
  bool unwatched_ = false;
  /// The gauges of the beans that were not enough. They still move when the load does.
  std::vector<std::optional<Amount>> doubted_;
  std::vector<std::string> warnings_;
};

}  // namespace fedq::yarn
