#include "queues/fair/resources.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "fedq/model/messages.h"

#include "queues/java_text.h"

namespace fedq::queues::fair {
namespace {

constexpr std::string_view kVcoresResource = "vcores";
constexpr std::string_view kDigits = "0123456789";

using Parts = std::vector<std::string_view>;

/// As `String.split`, which drops empty parts at the end.
Parts split_at(std::string_view text, char separator) {
  Parts parts;
  for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1)
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  while (!parts.empty() && parts.back().empty()) parts.pop_back();
  return parts;
}

std::string_view take_run(std::string_view& text, std::string_view characters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(run.size());
  return run;
}

/// Takes a number such as `-12.5` off the text, with the blanks after it. Empty if none is there.
std::string_view take_decimal(std::string_view& text) {
  std::string_view rest = text.substr(text.starts_with('-') ? 1 : 0);
  if (take_run(rest, kDigits).empty()) return {};
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    take_run(rest, kDigits);
  }
  const std::string_view number = text.substr(0, text.size() - rest.size());
  take_run(rest, " \t\r\n");
  text = rest;
  return number;
}

/// Each number that has a word after it.
Parts numbers_with_units(std::string_view text) {
  Parts parts;
  while (!text.empty()) {
    const std::string_view start = text;
    if (take_decimal(text).empty()) {
      text.remove_prefix(1);
    } else if (!take_run(text, "abcdefghijklmnopqrstuvwxyz").empty()) {
      parts.push_back(start.substr(0, start.size() - text.size()));
    }
  }
  return parts;
}

std::string_view part_with(const Parts& parts, std::string_view unit) {
  const auto found = std::ranges::find_if(
      parts, [&](std::string_view part) { return part.find(unit) != std::string_view::npos; });
  return found == parts.end() ? std::string_view() : java::trim(*found);
}

/// A fraction is dropped.
Quota amount_before(std::string_view unit, const Parts& parts, const Field& field) {
  std::string_view part = part_with(parts, unit);
  const std::string_view number = take_decimal(part);
  if (parts.size() != 2 || number.empty() || !part.starts_with(unit)) {
    field.refuse_value(
        R"(expected both mb and vcores, as in "8192 mb, 4 vcores", or "memory-mb=8192, vcores=4", or "50%")");
  }
  const std::optional<std::int64_t> amount = java::parse_long(number.substr(0, number.find('.')));
  if (!amount || *amount < 0 || !std::in_range<std::int32_t>(*amount))
    field.refuse_value(fmt::format("the number of {} must be from 0 to 2147483647", unit));
  return Quota::of(*amount);
}

/// Of such as `12.5% cpu`.
Quota percentage_before(std::string_view unit, std::string_view part, const Field& field) {
  const std::string_view number = take_decimal(part);
  double percent = 0;
  if (!part.starts_with('%') || java::trim(part.substr(1)) != unit ||
      std::from_chars(number.data(), number.data() + number.size(), percent).ec != std::errc()) {
    field.refuse_value(
        R"(expected only percentages, as in "50%", "50% memory, 25% cpu" or "memory-mb=50%, vcores=25%")");
  }
  if (percent < 0) field.refuse_value("a percentage cannot be negative");
  return Quota::of(to_percentage(std::min(percent, 100.0)));
}

Resources in_old_style(std::string text, const Field& field) {
  for (char& character : text) {
    if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
  }
  Parts parts = split_at(text, ',');
  const auto both = [](Quota memory, Quota vcores) {
    return QuotaMap{{std::string(kMemoryResource), memory}, {std::string(kVcoresResource), vcores}};
  };
  if (text.find('%') == std::string::npos) {
    if (parts.size() != 2) parts = numbers_with_units(text);
    const Quota memory = amount_before("mb", parts, field);
    return {both(memory, amount_before("vcores", parts, field)), Quota::of(0)};
  }
  if (parts.size() == 1) return {{}, percentage_before("", java::trim(parts[0]), field)};
  const Quota memory = percentage_before("memory", part_with(parts, "memory"), field);
  return {both(memory, percentage_before("cpu", part_with(parts, "cpu"), field)), Quota::of(Percentage{})};
}

/// Which custom resources there are is in another file, but none is so near to these two.
void refuse_misspelt_resource(std::string_view name, const Field& field) {
  if (name == kMemoryResource || name == kVcoresResource) return;
  const std::array<std::string, 2> known{std::string(kMemoryResource), std::string(kVcoresResource)};
  const std::optional<std::string> meant =
      equal_ignoring_case(name, "memory") ? known[0] : nearest_name(name, known);
  if (meant) field.refuse_value(fmt::format("Hadoop has no resource {}; write {}", in_quotes(name), *meant));
  if (name.empty()) field.refuse_value("a resource has no name");
}

Resources in_new_style(std::string_view text, const Field& field) {
  Resources resources;
  if (text.find('%') != std::string_view::npos) resources.others = Quota::of(Percentage{100});
  for (const std::string_view part : split_at(text, ',')) {
    const Parts sides = split_at(part, '=');
    if (sides.size() != 2) field.refuse_value("each resource must be name=value, with commas between them");
    const std::string name(java::trim(sides[0]));
    const std::string_view value = java::trim(sides[1]);
    refuse_misspelt_resource(name, field);
    if (resources.has_percentages()) {
      resources.named[name] = percentage_before("", value, field);
      continue;
    }
    const std::optional<std::int64_t> amount = java::parse_long(value);
    if (!amount || *amount < 0)
      field.refuse_value(
          fmt::format("{} must be a whole number of 0 or more, with no unit", printable(name)));
    resources.named[name] = Quota::of(*amount);
  }
  if (!resources.has_percentages())
    resources.omits_vcores = resources.named.emplace(kVcoresResource, Quota::of(0)).second;
  return resources;
}

}  // namespace

Resources read_resources(const Field& field) {
  const std::string_view text = field.text();
  Resources resources = text.find('=') == std::string_view::npos ? in_old_style(std::string(text), field)
                                                                 : in_new_style(text, field);
  resources.place = field.place();
  return resources;
}

}  // namespace fedq::queues::fair
