#include "queues/capacity/sizes.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/model/fairness.h"
#include "fedq/model/limits.h"
#include "fedq/model/messages.h"

namespace fedq::queues::capacity_scheduler {

double size_of(const Sizes& sizes, std::string_view resource) {
  const auto found = sizes.find(resource);
  return found == sizes.end() ? 0 : found->second;
}

void add_to(Sizes& sum, const Sizes& sizes) {
  for (const auto& [resource, size] : sizes) sum[resource] += size;
}

Amount to_amount(double size) {
  return static_cast<Amount>(std::clamp(size + 1e-6, 0.0, static_cast<double>(limits::kTotal)));
}

std::string to_text(const Sizes& sizes) {
  std::string text;
  for (const auto& [resource, size] : sizes)
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", resource, to_amount(size));
  return fmt::format("[{}]", printable(text));
}

std::vector<double> Calculator::shares_of(const Sizes& sizes) const {
  std::vector<double> shares;
  for (const auto& [resource, whole] : capacity) {
    if (whole > 0 && (weighs_all_resources || resource == kMemoryResource))
      shares.push_back(size_of(sizes, resource) / whole);
  }
  std::ranges::sort(shares, std::greater());
  return shares;
}

bool Calculator::is_less(const Sizes& left, const Sizes& right) const {
  if (const std::vector<double> shares = shares_of(left); !shares.empty()) return shares < shares_of(right);
  const auto is_within = [&](const auto& entry) { return entry.second <= size_of(right, entry.first); };
  return size_of(left, kMemoryResource) < size_of(right, kMemoryResource) &&
         (!weighs_all_resources || std::ranges::all_of(left, is_within));
}

}  // namespace fedq::queues::capacity_scheduler
