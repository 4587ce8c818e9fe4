// A configuration's properties, each with its place in the file, read by the types that Hadoop gives them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/yarn/store.h"

namespace fedq::queues::capacity_scheduler {

struct Settings {
  /// Their variables are replaced.
  yarn::Properties properties;
  std::string source_name;
  /// By property, such as `capacity-scheduler.xml:12`. JSON has none.
  std::map<std::string, std::string, std::less<>> places;
};

/// One property, which may be unset. It points into its `Settings`.
class Setting {
 public:
  Setting(const Settings& settings, std::string name);

  explicit operator bool() const { return value_ != nullptr; }
  /// Whether it is set, and has no variable that the file leaves undefined.
  bool is_known() const;

  /// These refuse an undefined variable, and a value that Hadoop cannot parse. The text is not trimmed.
  std::string_view text() const;
  std::optional<double> number() const;
  std::optional<std::int32_t> integer() const;
  /// Hadoop takes anything but true and false for unset.
  std::optional<bool> flag() const;

  /// Its place, name and value, and then `remark`.
  std::string describe(std::string_view remark) const;
  [[noreturn]] void refuse(std::string_view rule) const;

 private:
  const Settings* settings_;
  std::string name_;
  const std::string* value_ = nullptr;
};

/// Where one queue's settings are: under its own path, or under those of templates. The first wins.
class Scope {
 public:
  /// The empty path stands for the scheduler itself.
  Scope(const Settings& settings, std::vector<std::string> paths)
      : settings_(&settings), paths_(std::move(paths)) {}

  Setting operator[](std::string_view key) const;

 private:
  const Settings* settings_;
  std::vector<std::string> paths_;
};

/// What follows `prefix` in each name that begins with it.
std::vector<std::string_view> names_after(const Settings& settings, std::string_view prefix);

}  // namespace fedq::queues::capacity_scheduler
