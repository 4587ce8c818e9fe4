#include "queues/capacity/settings.h"

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "queues/capacity/capacity_file.h"
#include "queues/java_text.h"

namespace fedq::queues::capacity_scheduler {

Setting::Setting(const Settings& settings, std::string name) : settings_(&settings), name_(std::move(name)) {
  if (const auto found = settings.properties.find(name_); found != settings.properties.end())
    value_ = &found->second;
}

bool Setting::is_known() const { return value_ != nullptr && first_variable(*value_).empty(); }

std::string_view Setting::text() const {
  if (value_ == nullptr) return {};
  const std::string_view variable = first_variable(*value_);
  if (variable.empty()) return *value_;
  if (settings_->properties.contains(variable))
    refuse(fmt::format("the variable {} leads in a circle, or through more than 20 others",
                       in_quotes(variable)));
  if (variable.starts_with("env."))
    refuse(fmt::format(
        "fedq cannot see the ResourceManager's environment; write the value itself in place of {}",
        in_quotes(variable)));
  refuse(
      fmt::format("the file does not define the variable {}; add a property of that name, since fedq sees "
                  "no other file",
                  in_quotes(variable)));
}

std::optional<double> Setting::number() const {
  const std::optional<double> number = java::parse_float(text());
  if (value_ != nullptr && !number) refuse("expected a number");
  return number;
}

std::optional<std::int32_t> Setting::integer() const {
  const std::optional<std::int32_t> number = java::parse_int(text());
  if (value_ != nullptr && !number) refuse("expected a whole number of 32 bits");
  return number;
}

std::optional<bool> Setting::flag() const {
  const std::string_view word = java::trim(text());
  if (equal_ignoring_case(word, "true")) return true;
  return equal_ignoring_case(word, "false") ? std::optional(false) : std::nullopt;
}

std::string Setting::describe(std::string_view remark) const {
  const auto place = settings_->places.find(name_);
  // The middle of a name tells the queue, so only an absurd one is cut short.
  return fmt::format("{}: {} is {}: {}",
                     place == settings_->places.end() ? printable(settings_->source_name) : place->second,
                     name_.size() <= 300 ? escaped(name_) : printable(name_),
                     value_ == nullptr ? "not set" : in_quotes(*value_), remark);
}

void Setting::refuse(std::string_view rule) const { throw InputError(describe(rule)); }

Setting Scope::operator[](std::string_view key) const {
  for (const std::string& path : paths_) {
    if (Setting setting(*settings_, yarn::property_name(path, key)); setting) return setting;
  }
  return {*settings_, yarn::property_name(paths_.front(), key)};
}

std::vector<std::string_view> names_after(const Settings& settings, std::string_view prefix) {
  std::vector<std::string_view> names;
  for (auto entry = settings.properties.lower_bound(prefix);
       entry != settings.properties.end() && entry->first.starts_with(prefix); ++entry)
    names.push_back(std::string_view(entry->first).substr(prefix.size()));
  return names;
}

}  // namespace fedq::queues::capacity_scheduler
