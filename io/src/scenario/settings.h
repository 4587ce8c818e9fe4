// Reads and writes the structs of "fedq/model/settings.h". A setting of a new type needs one overload of
// `read_setting` and one of `write_setting`.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <fmt/format.h>

#include "fedq/json/document.h"
#include "fedq/json/output.h"
#include "fedq/model/scheduler_rules.h"
#include "fedq/model/settings.h"

namespace fedq::scenario {

inline void read_setting(json::Value value, bool& setting) { setting = value.boolean(); }
inline void read_setting(json::Value value, std::optional<double>& setting) { setting = value.number(); }
inline void read_setting(json::Value value, std::int32_t& setting) {
  const double number = value.number();
  setting = value.blame([&] { return priority_of(number); });
}
inline void read_setting(json::Value value, std::optional<std::int32_t>& setting) {
  read_setting(value, setting.emplace());
}
inline void read_setting(json::Value value, std::optional<std::string>& setting) { setting = value.text(); }
inline void read_setting(json::Value value, SchedulesBy& setting) {
  const bool by_memory = equal_ignoring_case(value.text(), "memory");
  if (!by_memory && !equal_ignoring_case(value.text(), "all")) value.refuse(R"(expected "all" or "memory")");
  setting = by_memory ? SchedulesBy::kMemory : SchedulesBy::kAll;
}
inline void read_setting(json::Value value, std::optional<SchedulesBy>& setting) {
  read_setting(value, setting.emplace());
}

inline void write_setting(bool setting, JsonOutput& json) { json.boolean(setting); }
inline void write_setting(std::optional<double> setting, JsonOutput& json) {
  json.number(fmt::to_string(*setting));
}
inline void write_setting(std::int32_t setting, JsonOutput& json) { json.number(fmt::to_string(setting)); }
inline void write_setting(std::optional<std::int32_t> setting, JsonOutput& json) {
  write_setting(*setting, json);
}
inline void write_setting(const std::optional<std::string>& setting, JsonOutput& json) {
  json.text(*setting);
}
inline void write_setting(SchedulesBy setting, JsonOutput& json) {
  json.text(setting == SchedulesBy::kMemory ? "memory" : "all");
}
inline void write_setting(std::optional<SchedulesBy> setting, JsonOutput& json) {
  write_setting(*setting, json);
}

template <typename Settings>
inline constexpr std::size_t kSettingCount = [] {
  std::size_t count = 0;
  const Settings settings;
  for_each_setting(settings, [&](std::string_view /*key*/, const auto& /*setting*/) { ++count; });
  return count;
}();

/// The members of an object that has `Settings` beside `kOthers` other keys.
template <typename Settings, std::size_t kOthers>
struct Members {
  std::array<json::Value, kOthers> others;
  std::array<json::Value, kSettingCount<Settings>> settings;

  bool mentions(std::string_view key) const {
    bool is_given = false;
    auto value = settings.begin();
    const Settings defaults;
    for_each_setting(defaults, [&](std::string_view own, const auto& /*setting*/) {
      if (own == key) is_given = !value->is_absent();
      ++value;
    });
    return is_given;
  }

  /// In an overlay, an absent setting stays as it is, and null takes it back.
  void state_settings(const auto& editor) const {
    if (std::ranges::all_of(settings, &json::Value::is_absent)) return;
    Settings stated = editor.settings();
    const Settings defaults;
    auto value = settings.begin();
    const auto read = [&](std::string_view /*key*/, auto& setting, const auto& by_default) {
      const json::Value given = *value++;
      if (given.is_absent()) return;
      setting = by_default;
      if (given) read_setting(given, setting);
      given.blame([&] { editor.settings(stated); });
    };
    for_each_setting(stated, read, defaults);
  }
};

/// As `json::Value::fields`, with the keys of `Settings` added.
template <typename Settings, std::size_t kOthers>
Members<Settings, kOthers> members_of(json::Value object, const std::string_view (&others)[kOthers]) {
  std::string_view keys[kOthers + kSettingCount<Settings>];
  std::string_view* next = std::ranges::copy(others, keys).out;
  const Settings defaults;
  for_each_setting(defaults, [&](std::string_view key, const auto& /*setting*/) { *next++ = key; });

  const auto found = object.fields(keys);
  Members<Settings, kOthers> members;
  std::copy(found.begin(), found.begin() + kOthers, members.others.begin());
  std::copy(found.begin() + kOthers, found.end(), members.settings.begin());
  return members;
}

/// Those that differ from their defaults.
template <typename Settings>
void write_settings(const Settings& settings, JsonOutput& json) {
  const Settings defaults;
  const auto write = [&](std::string_view key, const auto& setting, const auto& by_default) {
    if (setting != by_default) write_setting(setting, json.key(key));
  };
  for_each_setting(settings, write, defaults);
}

}  // namespace fedq::scenario
