#include "build/settings_table.h"

#include <utility>

namespace fedq::model {

void SettingsTable::set(int node, const CellSettings& settings) {
  if (at(node) == settings) return;
  if (!edited_) edited_ = sealed_ ? *sealed_ : std::vector<CellSettings>();
  if (node >= std::ssize(*edited_)) edited_->resize(node + 1);
  (*edited_)[node] = settings;
}

void SettingsTable::renumber(std::span<const int> nodes) {
  const SettingsTable before = std::exchange(*this, {});
  for (int node = 0; node < std::ssize(nodes); ++node) set(node, before.at(nodes[node]));
}

void SettingsTable::seal() {
  if (!edited_) return;
  rules_ = {};
  for (const CellSettings& settings : *edited_) {
    rules_.user_limit = rules_.user_limit || settings.user_limit_in_force();
    rules_.priority = rules_.priority || settings.priority != 0;
    rules_.weight = rules_.weight || settings.weight;
    rules_.unlabelled = rules_.unlabelled || settings.unlabelled;
    rules_.default_label = rules_.default_label || settings.default_label;
  }
  edited_->shrink_to_fit();
  sealed_ = std::make_shared<const std::vector<CellSettings>>(*std::move(edited_));
  edited_.reset();
}

}  // namespace fedq::model
