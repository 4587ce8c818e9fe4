#include "review/guarantee_losses.h"

#include <algorithm>
#include <map>

#include "fedq/engine/capacity.h"
#include "fedq/model/partitions.h"

#include "text/comparison_text.h"

namespace fedq::cli {
namespace {

/// A loss of just the stated part must pass, though that part is no exact double.
constexpr double kLossTolerance = 1e-12;

bool loses_more_than(double most, double before, double after) {
  return before - after > (most + kLossTolerance) * before;
}

/// One partition's global guarantees with their fractions.
class ExactGuarantees {
 public:
  ExactGuarantees(const DiffSide& side, const Comparison& comparison) {
    if (!side.federation) return;
    federation_ =
        comparison.partition ? find_partition(*side.federation, *comparison.partition) : &*side.federation;
  }

  /// `rounded` stands for a saved result, and for what this side lacks.
  double of(const std::string& path, const std::string& resource_name, Amount rounded) {
    if (federation_ == nullptr) return static_cast<double>(rounded);
    const std::optional<QueueId> queue = federation_->find_queue(path);
    const std::optional<ResourceId> resource = federation_->find_resource(resource_name);
    if (!queue || !resource) return static_cast<double>(rounded);
    std::vector<double>& guarantees = by_resource_[*resource];
    if (guarantees.empty()) guarantees = global_guarantees(*federation_, *resource);
    return guarantees[index(*queue)];
  }

 private:
  const Federation* federation_ = nullptr;
  std::map<ResourceId, std::vector<double>> by_resource_;
};

}  // namespace

const Result* partition_of(const DiffSide& side, const Comparison& comparison) {
  return comparison.partition ? find_partition(side.result, *comparison.partition) : &side.result;
}

std::vector<GuaranteeLoss> guarantee_losses(const Comparison& comparison, const DiffSide& before,
                                            const DiffSide& after, double most) {
  const bool has_fractions = before.federation && after.federation;
  std::vector<GuaranteeLoss> losses;
  for (const Comparison* const partition : differing_partitions(comparison)) {
    ExactGuarantees old_guarantees(before, *partition);
    ExactGuarantees new_guarantees(after, *partition);
    for (const Comparison::Row& row : partition->queues) {
      for (const Comparison::Change& change : row.changes) {
        if (row.path == "root" || change.quantity != Quantity::kGuaranteed ||
            !loses_more_than(most, static_cast<double>(change.before), static_cast<double>(change.after)))
          continue;
        const std::string& resource = partition->resources[index(change.resource)];
        if (!has_fractions || loses_more_than(most, old_guarantees.of(row.path, resource, change.before),
                                              new_guarantees.of(row.path, resource, change.after)))
          losses.push_back({partition->partition, row.path, resource, change.before, change.after});
      }
    }
  }
  std::ranges::stable_sort(losses, {}, [](const GuaranteeLoss& loss) {
    return static_cast<double>(loss.after) / static_cast<double>(loss.before);
  });
  return losses;
}

}  // namespace fedq::cli
