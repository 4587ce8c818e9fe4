#include "review/guarantee_losses.h"

#include <algorithm>
#include <map>
#include <utility>

#include "fedq/engine/capacity.h"
#include "fedq/model/partitions.h"

namespace fedq::cli {
namespace {

/// A loss of just the stated part must pass, though that part is no exact double.
constexpr double kLossTolerance = 1e-12;

/// By queue, then resource. Empty for a partition that the side lacks.
using GuaranteesByName = std::map<std::string, std::map<std::string, double>>;

GuaranteesByName exact_guarantees(const Federation& whole, const std::string& label) {
  GuaranteesByName found;
  const Federation* const federation = find_partition(whole, label);
  if (federation == nullptr) return found;
  for (const ResourceId resource : federation->resources()) {
    const std::vector<double> guarantees = global_guarantees(*federation, resource);
    for (const QueueId queue : federation->queues())
      found[federation->path(queue)][federation->name(resource)] = guarantees[index(queue)];
  }
  return found;
}

GuaranteesByName whole_guarantees(const Result& whole, const std::string& label) {
  GuaranteesByName found;
  const Result* const result = find_partition(whole, label);
  if (result == nullptr) return found;
  for (const Result::Row& row : result->queues) {
    std::map<std::string, double>& amounts = found[row.path];
    for (const Result::Figure& figure : row.figures) {
      if (figure.quantity == Quantity::kGuaranteed)
        amounts[result->resources[index(figure.resource)]] = static_cast<double>(figure.amount);
    }
  }
  return found;
}

void add_losses(const GuaranteesByName& before, GuaranteesByName after, const std::string& label, double most,
                std::vector<GuaranteeLoss>& losses) {
  for (const auto& [path, amounts] : before) {
    // A `(self)` goes when its queue is a leaf everywhere or nowhere, and that queue keeps the guarantee.
    if (path == "root" || (path.ends_with(QueueTree::kSelf) && !after.contains(path))) continue;
    for (const auto& [resource, amount] : amounts) {
      const double left = after[path][resource];
      if (amount - left > (most + kLossTolerance) * amount)
        losses.push_back({label, path, resource, amount, left});
    }
  }
}

}  // namespace

std::vector<GuaranteeLoss> guarantee_losses(const DiffSide& before, const DiffSide& after,
                                            const std::optional<std::string>& picked, double most) {
  const bool ignores_labels = !picked && before.result.partitions.empty() && after.result.partitions.empty();
  std::vector<GuaranteeLoss> losses;
  for (const std::string& label : picked ? std::vector{*picked} : labels_of(before.result)) {
    const std::string& new_label = ignores_labels ? after.result.partition : label;
    if (before.federation && after.federation) {
      add_losses(exact_guarantees(*before.federation, label), exact_guarantees(*after.federation, new_label),
                 label, most, losses);
    } else {
      add_losses(whole_guarantees(before.result, label), whole_guarantees(after.result, new_label), label,
                 most, losses);
    }
  }
  std::ranges::stable_sort(losses, {}, [](const GuaranteeLoss& loss) { return loss.after / loss.before; });
  return losses;
}

}  // namespace fedq::cli
