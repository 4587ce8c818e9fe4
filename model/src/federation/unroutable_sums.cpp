#include "fedq/model/unroutable_sums.h"

#include <algorithm>
#include <iterator>

#include "fedq/model/limits.h"

namespace fedq {

std::vector<UnroutableWork> unroutable_work_of(const Federation& federation, std::string_view path) {
  std::vector<UnroutableWork> found;
  std::ranges::copy_if(federation.unroutable_work(), std::back_inserter(found),
                       [&](const UnroutableWork& work) {
                         return work.queue.starts_with(path) &&
                                (work.queue.size() == path.size() || work.queue[path.size()] == '.');
                       });
  return found;
}

std::optional<QueueId> find_former_queue(const Federation& federation, std::string_view path) {
  if (const std::optional<QueueId> same = federation.find_queue(path)) return same;
  const std::size_t dot = path.rfind('.');
  if (dot == std::string_view::npos || path.substr(dot + 1) != QueueTree::kSelf) return std::nullopt;
  const std::optional<QueueId> parent = federation.find_queue(path.substr(0, dot));
  return parent && federation.tree().is_leaf(*parent) ? parent : std::nullopt;
}

Amount amount_in(const AmountMap& amounts, std::string_view resource) {
  const auto found = amounts.find(resource);
  return found == amounts.end() ? 0 : found->second;
}

Amount saturated_sum(Amount left, Amount right) { return left + std::min(right, limits::kTotal - left); }

}  // namespace fedq
