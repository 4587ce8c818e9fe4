#include "queues/capacity/stated_capacity.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/model/fairness.h"
#include "fedq/model/limits.h"
#include "fedq/model/messages.h"

#include "queues/java_text.h"
#include "yarn/replies/units.h"

namespace fedq::queues::capacity_scheduler {
namespace {

constexpr std::string_view kDigits = "0123456789.";
constexpr double kMostWeight = 10'000;

bool is_letter(char letter) { return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'); }

/// What is between the brackets, if it has only letters, digits and those `marks`. As a Java pattern does,
/// it allows one line break at the end.
std::optional<std::string_view> in_brackets(std::string_view text, std::string_view marks) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  if (text.size() < 3 || !text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
  text = text.substr(1, text.size() - 2);
  const auto is_allowed = [&](char letter) {
    return is_letter(letter) || kDigits.find(letter) != std::string_view::npos ||
           marks.find(letter) != std::string_view::npos;
  };
  return std::ranges::all_of(text, is_allowed) ? std::optional(text) : std::nullopt;
}

/// Calls `visit` with the resource and the value of each `name=value`.
void for_each_entry(const Setting& setting, std::string_view list, const auto& visit) {
  const std::vector<std::string_view> entries = java::tokens(java::trim(list), ',');
  if (std::ssize(entries) > limits::kResourceNames)
    setting.refuse(fmt::format("it names more than {} resources", limits::kResourceNames));
  for (const std::string_view entry : entries) {
    const std::vector<std::string_view> sides = java::tokens(entry, '=');
    if (sides.size() < 2) continue;
    const std::string_view name = java::trim(sides[0]);
    visit(std::string(name == "memory" ? kMemoryResource : name), sides[1]);
  }
}

/// Hadoop converts every amount that has a unit to Mi, whatever its resource.
std::optional<yarn::Conversion> to_mebi(std::string_view unit) {
  return unit.empty() ? yarn::Conversion() : yarn::Conversion::between(unit, "Mi");
}

void read_amounts(std::string_view list, StatedCapacity& stated) {
  stated.is_absolute = true;
  for_each_entry(stated.setting, list, [&](const std::string& resource, std::string_view value) {
    const auto digits = static_cast<std::size_t>(std::ranges::find_if(value, is_letter) - value.begin());
    const std::string_view unit = value.substr(digits);
    const std::optional<yarn::Conversion> conversion = to_mebi(unit);
    if (!conversion && std::ranges::all_of(unit, is_letter)) {
      stated.has_unknown_unit |= unit != "w";
      return;
    }
    const std::optional<std::int64_t> amount = java::parse_long(value.substr(0, digits));
    if (!conversion || !amount || *amount < 0) {
      stated.setting.refuse(
          fmt::format("{} must be a whole number of 0 or more, with no space around it, such "
                      "as 4096 or 4Gi",
                      in_quotes(value)));
    }
    stated.amounts[resource] = static_cast<double>((*conversion)(*amount));
  });
  if (size_of(stated.amounts, kMemoryResource) == 0) stated.amounts.clear();
}

double vector_number(const Setting& setting, std::string_view text) {
  const std::optional<double> number = java::parse_float(text);
  if (!number) setting.refuse(fmt::format("expected a number in place of {}", in_quotes(text)));
  return std::min(*number, static_cast<double>(limits::kTotal));
}

/// Empty for a value such as `-1`, which the parser passes over.
std::optional<Part> read_part(const Setting& setting, std::string_view resource, std::string_view value) {
  const std::string_view suffix = value.substr(std::min(value.find_first_not_of(kDigits), value.size()));
  if (suffix.find_first_of(kDigits) != std::string_view::npos) return std::nullopt;
  double number = vector_number(setting, value.substr(0, value.size() - suffix.size()));
  if (suffix == "%") return Part{QueueMode::kPercentage, number};
  if (suffix == "w") return Part{QueueMode::kWeight, number};
  if (const std::optional<yarn::Conversion> conversion = to_mebi(suffix); conversion && !suffix.empty())
    number = static_cast<double>((*conversion)(static_cast<Amount>(number)));
  // The parser keeps 32 bits, which shows from 16 TiB on.
  return Part{QueueMode::kAbsolute, static_cast<float>(number),
              !suffix.empty() && resource != kMemoryResource && resource != "vcores"};
}

std::optional<CapacityVector> read_vector(const Setting& setting) {
  std::string text(setting.text());
  std::erase(text, ' ');
  if (const auto list = in_brackets(text, ",-_=/%"); list && list->find('=') != std::string_view::npos) {
    CapacityVector vector{.named = {{std::string(kMemoryResource), Part()}}};
    for_each_entry(setting, *list, [&](const std::string& resource, std::string_view value) {
      if (const std::optional<Part> part = read_part(setting, resource, value))
        vector.named[resource] = *part;
    });
    return vector;
  }
  const std::string_view line = std::string_view(text).substr(0, text.find_first_of("\r\n"));
  const std::size_t digits = std::min(line.find_first_not_of(kDigits), line.size());
  const std::string_view suffix = line.substr(digits);
  if (digits == 0 || (!suffix.empty() && suffix != "w")) return std::nullopt;
  return CapacityVector{{suffix.empty() ? QueueMode::kPercentage : QueueMode::kWeight,
                         vector_number(setting, line.substr(0, digits))}};
}

/// Returns whether it is in brackets.
bool read_brackets(StatedCapacity& stated, bool is_root) {
  if (const auto list = in_brackets(stated.setting.text(), ",-_= /")) read_amounts(*list, stated);
  if (!is_root) stated.vector = read_vector(stated.setting);
  return stated.is_absolute || stated.is_vector_only();
}

/// -1 stands for none.
std::optional<double> read_weight(const Setting& setting) {
  const std::string_view text = setting.text();
  const std::optional<double> weight = java::parse_float(text.substr(0, text.find('w')));
  if (weight == -1) return std::nullopt;
  if (!weight || *weight < 0 || *weight > kMostWeight) setting.refuse("a weight must be from 0w to 10000w");
  return weight;
}

}  // namespace

StatedCapacity read_capacity(const Setting& setting, bool is_root) {
  StatedCapacity stated{.setting = setting, .percent = is_root ? 100.0 : 0.0};
  // Hadoop does not parse the root's percentage, so it may hold any variable.
  if (!setting || (is_root && !setting.is_known()) || read_brackets(stated, is_root)) return stated;
  if (setting.text().ends_with('w')) {
    stated.weight = read_weight(setting);
  } else if (!is_root) {
    const std::optional<double> percent = java::parse_float(setting.text());
    if (!percent) {
      setting.refuse(
          "expected a percentage such as 40, a weight such as 3w or amounts such as "
          "[memory=4096,vcores=4], the last two with no line break or space around them");
    }
    if (*percent < 0 || *percent > 100) setting.refuse("a percentage must be from 0 to 100");
    stated.percent = *percent;
  }
  return stated;
}

StatedCapacity read_maximum(const Setting& setting, bool is_root, bool is_on_label) {
  StatedCapacity stated{.setting = setting, .percent = 100};
  if (!setting || read_brackets(stated, is_root)) return stated;
  if (is_on_label && (is_root || setting.text().ends_with('w'))) return stated;
  const std::optional<double> percent = java::parse_float(setting.text());
  if (!percent)
    setting.refuse("expected a percentage such as 80, -1 or amounts such as [memory=4096,vcores=4]");
  if (is_on_label && (*percent < 0 || *percent > 100))
    setting.refuse("on a label, a max must be from 0 to 100; leave it out for no limit");
  if (*percent != -1) stated.percent = std::clamp(*percent, 0.0, 1e6);
  return stated;
}

}  // namespace fedq::queues::capacity_scheduler
