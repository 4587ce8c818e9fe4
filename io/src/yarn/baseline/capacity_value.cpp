#include <algorithm>
#include <cassert>
#include <cmath>

#include <fmt/core.h>

#include "fedq/io/yarn/partition.h"
#include "fedq/json/decimal.h"
#include "fedq/json/document.h"

#include "yarn/replies/units.h"

namespace fedq::yarn {
namespace {

/// Stores one `name=amount` of a vector. The scheduler passes over names that it does not know.
bool read_entry(std::string_view entry, std::span<const ResourceType> resources, Amounts& amounts) {
  const std::size_t equals = entry.find('=');
  if (equals == std::string_view::npos) return json::trimmed(entry).empty();
  const std::string_view name = json::trimmed(entry.substr(0, equals));
  const std::string_view text = json::trimmed(entry.substr(equals + 1));
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto type = std::ranges::find(resources, name == "memory" ? "memory-mb" : name, &ResourceType::name);
  if (type == resources.end()) return true;
  const std::optional<Amount> amount = json::to_integer(text.substr(0, digits));
  const auto conversion =
      Conversion::between(digits < text.size() ? text.substr(digits) : type->unit, type->unit);
  if (!amount || !conversion) return false;
  amounts[type - resources.begin()] = (*conversion)(*amount);
  return true;
}

/// The percentage with the fewest decimals that makes `part` of `whole`, when it is rounded down. The
/// scheduler's floats may have made a whole number a little less.
double simplest_percent(Amount part, Amount whole) {
  const double unit = 100 / static_cast<double>(whole);
  const double least = static_cast<double>(part) * unit;
  double scale = 1;
  for (int decimals = 0; decimals < 12; ++decimals, scale *= 10) {
    const double percent = std::ceil((least - unit * 1e-3) * scale) / scale;
    if (percent < least + unit * (1 + 1e-3)) return std::max(percent, 0.0);
  }
  return least;
}

}  // namespace

CapacityValue parse_capacity(std::string_view text, std::span<const ResourceType> resources) {
  text = json::trimmed(text);
  if (text.empty()) return {};
  if (!text.starts_with('[') || !text.ends_with(']')) {
    const bool is_weight = text.ends_with('w');
    const double share = json::to_number(text.substr(0, text.size() - (is_weight ? 1 : 0))).value_or(-1);
    if (share < 0) return {QueueMode::kMixed};
    return {is_weight ? QueueMode::kWeight : QueueMode::kPercentage, share};
  }
  CapacityValue value{QueueMode::kAbsolute, 0, Amounts(resources.size())};
  for (std::size_t start = 1; start < text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size() - 1);
    if (!read_entry(text.substr(start, end - start), resources, value.amounts)) return {QueueMode::kMixed};
    start = end + 1;
  }
  // The scheduler discards a vector without memory.
  if (value.amounts[kMemory] == 0) std::ranges::fill(value.amounts, 0);
  return value;
}

CapacityValue parse_max_capacity(std::string_view text, std::span<const ResourceType> resources) {
  text = json::trimmed(text);
  CapacityValue value = parse_capacity(text, resources);
  if (text.empty() || json::to_number(text) == -1 || (value.mode == QueueMode::kAbsolute && value.is_zero()))
    return {QueueMode::kPercentage, 100};
  return value.mode == QueueMode::kWeight ? CapacityValue{QueueMode::kMixed} : value;
}

CapacityValue max_in_tree(const Scheduler& scheduler, std::size_t position) {
  if (position == 0) return {QueueMode::kPercentage, 100};
  const SchedulerQueue& queue = scheduler.queues[position];
  const SchedulerQueue& parent = scheduler.queues[queue.parent];
  const Configured& configured = queue.configured;
  const Amount max = queue.max[kMemory];
  const Amount above = parent.max[kMemory];
  const bool is_absolute = configured.mode == QueueMode::kAbsolute;
  // A queue that states no amounts shows its parent's. In legacy queue mode, only an absolute one heeds them.
  const Amount stated = configured.max.empty() ? 0 : configured.max[kMemory];
  if (stated > 0 && (queue.parent == 0 || configured.max != parent.configured.max) &&
      (is_absolute || max <= stated + stated / 1'000'000))
    return {QueueMode::kAbsolute, 0, configured.max};
  if (above == 0) return {QueueMode::kPercentage, is_absolute ? 100 : configured.max_percent};
  if (max >= above) return {QueueMode::kPercentage, 100};

  // Outside legacy queue mode, the tree's percentage is worked back from amounts that were rounded down.
  const double error =
      std::abs(configured.max_percent / 100 * static_cast<double>(above) - static_cast<double>(max));
  const double noise = static_cast<double>(max) * 1e-6;
  const bool is_short = std::round(configured.max_percent * 1e3) / 1e3 == configured.max_percent;
  const bool is_typed = error <= 2 + noise && (is_short || error > noise);
  return {QueueMode::kPercentage,
          is_typed || !scheduler.is_3_4_or_later ? configured.max_percent : simplest_percent(max, above)};
}

std::string absolute_text(const Amounts& amounts, std::span<const ResourceType> resources) {
  assert(resources.size() >= kFirstCustom && amounts.size() >= resources.size());
  std::string text = fmt::format("[memory={},vcores={}", amounts[kMemory], amounts[kVcores]);
  // A custom resource needs its unit: a bare number is compared as if the resource had none.
  for (std::size_t resource = kFirstCustom; resource < resources.size(); ++resource) {
    if (amounts[resource] == 0) continue;
    text += fmt::format(",{}={}{}", resources[resource].name, amounts[resource], resources[resource].unit);
  }
  return text + ']';
}

std::string decimal_text(double value, int decimals) {
  assert(decimals > 0 && "without a point, the zeros of a whole number would be dropped");
  std::string text = fmt::format("{:.{}f}", value, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace fedq::yarn
