// The settings of one sub-cluster's cells, by node.
//
// They stand apart from the `Structure` because a live feed changes some at most polls, and that should copy
// one sub-cluster's table and nothing else. A sub-cluster that states none takes no memory.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fedq/model/scheduler_rules.h"
#include "fedq/model/settings.h"

namespace fedq::model {

inline constexpr CellSettings kDefaultSettings;

class SettingsTable {
 public:
  /// The defaults, where nothing is stated.
  const CellSettings& at(int node) const {
    const std::span<const CellSettings> stated = rows();
    return node < std::ssize(stated) ? stated[node] : kDefaultSettings;
  }
  /// The first change after a `seal` copies the table.
  void set(int node, const CellSettings& settings);
  /// Keeps only `nodes`, and numbers them by their positions there.
  void renumber(std::span<const int> nodes);

  /// From now on copies share the table.
  void seal();
  /// As of the last `seal`.
  StatedRules rules() const { return rules_; }

 private:
  std::span<const CellSettings> rows() const {
    if (edited_) return *edited_;
    return sealed_ ? std::span(*sealed_) : std::span<const CellSettings>();
  }

  std::shared_ptr<const std::vector<CellSettings>> sealed_;
  std::optional<std::vector<CellSettings>> edited_;
  StatedRules rules_;
};

}  // namespace fedq::model
