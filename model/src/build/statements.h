// All that was stated about a federation. A builder edits it, `assemble` makes matrices of it, and the
// federation keeps it, so that a what-if or a delta goes on from here and never reads matrices back.
//
// A copy of sealed statements shares everything, and takes time only for the number of sub-clusters.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "build/settings_table.h"
#include "build/structure.h"

namespace fedq::model {

/// The numbers that a cell can state. Each has a log of its own in every sub-cluster.
enum class Number : std::uint8_t {
  kGuaranteed,
  kMax,
  kMin,
  kApplied,
  kAppliedMax,
  kUsed,
  kPending,
  kUsedContainers,
  kPendingContainers,
};
inline constexpr std::array kQuotaNumbers{Number::kGuaranteed, Number::kMax, Number::kMin, Number::kApplied,
                                          Number::kAppliedMax};
inline constexpr std::array kLoadNumbers{Number::kUsed, Number::kPending, Number::kUsedContainers,
                                         Number::kPendingContainers};

class Statements {
 public:
  Fairness fairness = Fairness::kEach;
  bool is_fairness_chosen = false;
  std::optional<Time> time;
  std::vector<Federation> partitions;

  const Structure& structure() const { return edited_ ? *edited_ : *sealed_; }
  /// The first call after a `seal` copies the structure.
  Structure& edit() { return edited_ ? *edited_ : edited_.emplace(*sealed_); }

  const StatementLog& log(int slot, Number number) const { return logs_[slot][static_cast<int>(number)]; }
  StatementLog& log(int slot, Number number) { return logs_[slot][static_cast<int>(number)]; }

  const SettingsTable& settings(int slot) const { return settings_[slot]; }
  SettingsTable& settings(int slot) { return settings_[slot]; }

  /// As the `Structure`'s functions of these names, with the logs and settings kept in step.
  int add_sub_cluster(std::string_view id);
  void remove_sub_cluster(int slot);
  void remove_cell(int slot, int node);
  void clear_cells(int slot);
  void renumber(std::span<const int> nodes, std::span<const int> slots);

  /// Whether nothing but load, cells' settings and those members has been stated since the last `seal`.
  bool adds_only_load() const;
  void seal();

 private:
  using Logs = std::array<StatementLog, kQuotaNumbers.size() + kLoadNumbers.size()>;

  std::shared_ptr<const Structure> sealed_;
  std::optional<Structure> edited_{std::in_place};
  /// By slot.
  std::vector<Logs> logs_;
  std::vector<SettingsTable> settings_;
};

}  // namespace fedq::model
