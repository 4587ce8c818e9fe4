#include "build/statements.h"

#include <algorithm>
#include <utility>

namespace fedq::model {

int Statements::add_sub_cluster(std::string_view id) {
  const int slot = edit().add_sub_cluster(id);
  logs_.resize(slot + 1);
  settings_.resize(slot + 1);
  return slot;
}

void Statements::remove_sub_cluster(int slot) {
  edit().remove_sub_cluster(slot);
  logs_[slot] = {};
  settings_[slot] = {};
}

void Statements::remove_cell(int slot, int node) {
  edit().remove_cell(slot, node);
  const std::vector<StatedCell>& cells = structure().sub_clusters()[slot].cells;
  for (StatementLog& log : logs_[slot])
    log.renumber([&](int stated) { return cells[stated].exists ? stated : kNowhere; });
  for (int below = node; below < std::ssize(cells); ++below) {
    if (!cells[below].exists) settings_[slot].set(below, {});
  }
}

void Statements::clear_cells(int slot) {
  edit().clear_cells(slot);
  logs_[slot] = {};
  settings_[slot] = {};
}

void Statements::renumber(std::span<const int> nodes, std::span<const int> slots) {
  const std::vector<int> new_nodes = edit().renumber(nodes, slots);
  std::vector<Logs> old_logs = std::exchange(logs_, {});
  std::vector<SettingsTable> old_settings = std::exchange(settings_, {});
  for (const int slot : slots) {
    logs_.push_back(std::move(old_logs[slot]));
    settings_.push_back(std::move(old_settings[slot]));
  }
  // If no node has moved, both stay shared with the federation that they came from.
  if (std::ranges::all_of(nodes, [&](int node) { return new_nodes[node] == node; })) return;
  for (Logs& logs : logs_) {
    for (StatementLog& log : logs) log.renumber([&](int node) { return new_nodes[node]; });
  }
  for (SettingsTable& table : settings_) table.renumber(nodes);
}

bool Statements::adds_only_load() const {
  if (edited_) return false;
  for (int slot = 0; slot < std::ssize(logs_); ++slot) {
    for (const Number number : kQuotaNumbers) {
      if (!log(slot, number).open().empty()) return false;
    }
  }
  return true;
}

void Statements::seal() {
  if (edited_) {
    edited_->global_guaranteed.seal();
    edited_->global_max.seal();
    sealed_ = std::make_shared<const Structure>(std::move(*edited_));
    edited_.reset();
  }
  for (Logs& logs : logs_) {
    for (StatementLog& log : logs) log.seal();
  }
  for (SettingsTable& table : settings_) table.seal();
}

}  // namespace fedq::model
