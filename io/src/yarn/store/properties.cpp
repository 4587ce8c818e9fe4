#include <utility>

#include <fmt/core.h>

#include "fedq/io/yarn/store.h"

namespace fedq::yarn {

std::string property_name(std::string_view queue, std::string_view key) {
  return fmt::format("{}{}{}{}", kPropertyPrefix, queue, queue.empty() ? "" : ".", key);
}

std::string setting(const Properties& properties, std::string_view queue, std::string_view key) {
  const auto found = properties.find(property_name(queue, key));
  return found == properties.end() ? "" : found->second;
}

std::string partition_key(std::string_view partition, std::string_view key) {
  return partition.empty() ? std::string(key) : fmt::format("accessible-node-labels.{}.{}", partition, key);
}

bool is_capacity(std::string_view key) { return key == "capacity" || key.ends_with(".capacity"); }

bool is_maximum(std::string_view key) {
  return key == "maximum-capacity" || key.ends_with(".maximum-capacity");
}

Properties changed(Properties properties, std::span<const SettingChange> changes) {
  for (const SettingChange& change : changes) {
    const std::string name = property_name(change.queue, change.key);
    properties.erase(name);
    if (!change.after.empty()) properties[name] = change.after;
  }
  return properties;
}

std::vector<SettingChange> reversed(std::span<const SettingChange> changes) {
  std::vector<SettingChange> back(changes.begin(), changes.end());
  for (SettingChange& change : back) std::swap(change.before, change.after);
  return back;
}

}  // namespace fedq::yarn
