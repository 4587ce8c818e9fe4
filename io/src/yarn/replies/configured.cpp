#include "yarn/replies/configured.h"

#include <algorithm>
#include <cmath>

#include "fedq/json/decimal.h"

namespace fedq::yarn {
namespace {

/// No setting is this large. It keeps casts and sums finite.
constexpr double kLargestSetting = 0x1p62;

/// The shortest decimal that the scheduler would report so. It keeps a weight as a float, and a percentage as
/// a float of its hundredth.
double as_typed(double reported) {
  if (!(reported > 0)) return 0;
  reported = std::min(reported, kLargestSetting);
  const auto sent = static_cast<float>(reported);
  double scale = 1;
  for (int decimals = 0; decimals <= 15; ++decimals, scale *= 10) {
    const double typed = std::round(reported * scale) / scale;
    if (const auto kept = static_cast<float>(typed); kept == sent || kept / 100 * 100 == sent) return typed;
  }
  return reported;
}

/// It is the default partition's, and another partition may differ.
QueueMode mode_of(const QueueFields& fields) {
  if (fields.mode == "weight") return QueueMode::kWeight;
  if (fields.mode == "absolute" || fields.absolute) return QueueMode::kAbsolute;
  return fields.mode.empty() || fields.mode == "percentage" ? QueueMode::kPercentage : QueueMode::kMixed;
}

Amounts amounts_of(Amounts sent, std::size_t resources) {
  sent.resize(resources);
  for (Amount& amount : sent) amount = std::max<Amount>(amount, 0);
  return sent;
}

VectorEntry vector_entry(std::string_view text) {
  QueueMode mode = QueueMode::kAbsolute;
  if (text.ends_with('%')) mode = QueueMode::kPercentage;
  if (text.ends_with('w')) mode = QueueMode::kWeight;
  if (mode != QueueMode::kAbsolute) text.remove_suffix(1);
  const double value = json::to_number(text).value_or(0);
  return {mode, mode == QueueMode::kAbsolute ? std::clamp(value, 0.0, kLargestSetting) : as_typed(value)};
}

/// Outside legacy queue mode only the vector has what was typed: `capacity` is worked back from amounts.
void take_vector(const PartitionFields& entry, std::span<const ResourceType> resources,
                 Configured& configured) {
  const VectorEntry first = vector_entry(entry.shares.front().second);
  configured.mode = first.mode;
  if (first.mode != QueueMode::kAbsolute && !entry.has_shares_apart()) {
    if (first.mode == QueueMode::kPercentage) configured.percent = first.value;
    if (first.mode == QueueMode::kWeight) configured.weight = first.value;
    return;
  }
  std::vector<VectorEntry> entries(resources.size());
  for (const auto& [name, text] : entry.shares) {
    const auto type = std::ranges::find(resources, name, &ResourceType::name);
    if (type == resources.end()) continue;
    const auto resource = static_cast<std::size_t>(type - resources.begin());
    const VectorEntry& read = entries[resource] = vector_entry(text);
    if (read.mode != QueueMode::kAbsolute) configured.mode = QueueMode::kMixed;
    // The vector's amounts have been through a float, so `configuredMinResource` goes first.
    if (read.mode == QueueMode::kAbsolute && configured.min[resource] == 0)
      configured.min[resource] = static_cast<Amount>(read.value);
  }
  if (configured.mode == QueueMode::kMixed) configured.entries = std::move(entries);
}

}  // namespace

Configured read_configured(const QueueFields& fields, const PartitionFields* entry,
                           std::span<const ResourceType> resources) {
  const PartitionFields none;
  const PartitionFields& sent = entry != nullptr ? *entry : none;
  Configured configured{.mode = mode_of(fields),
                        .percent = as_typed(sent.capacity.value_or(0)),
                        .max_percent = as_typed(sent.max_capacity.value_or(100)),
                        .min = amounts_of(sent.configured_min, resources.size()),
                        .max = amounts_of(sent.configured_max, resources.size())};
  if (sent.weight >= 0) configured.weight = as_typed(sent.weight.value_or(0));
  // The vector of a queue that follows `leaf-queue-template` lags behind its entitlement.
  if (!sent.shares.empty() && !fields.is_legacy_child) {
    take_vector(sent, resources, configured);
  } else if (configured.min[kMemory] > 0) {
    configured.mode = QueueMode::kAbsolute;
  } else if (configured.weight) {
    configured.mode = QueueMode::kWeight;
  }
  return configured;
}

bool has_amounts_apart(const QueueFields& fields, std::string_view partition) {
  const QueueMode mode = mode_of(fields);
  const PartitionFields* const entry = entry_for(fields.capacities, partition);
  return mode == QueueMode::kAbsolute || mode == QueueMode::kMixed ||
         (entry != nullptr &&
          (entry->has_shares_apart() ||
           std::ranges::any_of(entry->configured_min, [](Amount amount) { return amount > 0; })));
}

}  // namespace fedq::yarn
