#include <algorithm>

#include "queues/capacity/shares.h"

namespace fedq::queues::capacity_scheduler {
namespace {

/// Divides one resource of one parent.
class ResourceDivider {
 public:
  /// `family` has the children with a capacity vector, whose maxima are known.
  ResourceDivider(Division& division, std::size_t parent, const std::vector<std::size_t>& family,
                  const std::string& resource)
      : division_(division),
        family_(family),
        resource_(resource),
        is_managed_(division.tree.queues[parent].creates == Creation::kLegacy),
        whole_(size_of(division.shares[parent].guaranteed, resource)),
        room_(whole_) {}

  void divide() {
    give_amounts();
    for (const std::size_t queue : family_) {
      if (part_of(queue).mode == QueueMode::kPercentage) give_percentage(queue, part_of(queue).value);
    }
    const double rest = percent_left_;
    const double weights = sum_of(QueueMode::kWeight);
    for (const std::size_t queue : family_) {
      if (part_of(queue).mode == QueueMode::kWeight)
        give_percentage(queue, weights > 0 ? rest * part_of(queue).value / weights : 0);
    }
  }

 private:
  Part part_of(std::size_t queue) const {
    const Queue& own = division_.tree.queues[queue];
    Part part = (*own.on(division_.label)->capacity.vector)[resource_];
    if (!own.is_active) part.value = 0;
    return part;
  }

  double sum_of(QueueMode mode) const {
    double sum = 0;
    for (const std::size_t queue : family_) sum += part_of(queue).mode == mode ? part_of(queue).value : 0;
    return sum;
  }

  /// The scheduler gives nothing else to a queue that gets no memory.
  bool lacks_memory(std::size_t queue) const {
    return resource_ != kMemoryResource && size_of(division_.calculator.capacity, kMemoryResource) > 0 &&
           to_amount(size_of(division_.shares[queue].guaranteed, kMemoryResource)) == 0;
  }
  double limit_of(std::size_t queue) const {
    return lacks_memory(queue) ? 0 : size_of(division_.shares[queue].max, resource_);
  }
  /// A queue that does not fit gets what is left, but the older kind of created leaf gets nothing.
  double fitted(double wanted, double left) const {
    if (wanted <= left + 1e-9) return wanted;
    return is_managed_ ? 0 : left;
  }

  bool any_part(const auto& holds) const {
    return std::ranges::any_of(family_, [&](std::size_t queue) {
      return std::ranges::any_of(division_.tree.queues[queue].on(division_.label)->capacity.vector->named,
                                 holds);
    });
  }

  /// The scheduler takes the sum of a custom resource's amounts to have no unit, so in Mi it comes to 0. It
  /// then works out no ratio for that resource, which counts as 0 once any other resource has one.
  double ratio_of_amounts() const {
    if (is_managed_) return 1;
    const auto has_unit = [&](const auto& entry) {
      return entry.first == resource_ && entry.second.has_custom_unit;
    };
    const auto has_ratio = [](const auto& entry) {
      return entry.second.mode == QueueMode::kAbsolute && entry.second.value > 0 &&
             !entry.second.has_custom_unit;
    };
    if (any_part(has_unit)) return any_part(has_ratio) ? 0 : 1;
    const double claimed = sum_of(QueueMode::kAbsolute);
    return claimed > whole_ ? whole_ / claimed : 1;
  }

  void give_amounts() {
    const double ratio = ratio_of_amounts();
    // fedq scales amounts down as the scheduler does, but only after it has cut each to its max.
    const bool scales_alike = std::ranges::all_of(family_, [&](std::size_t queue) {
      return part_of(queue).mode != QueueMode::kAbsolute ||
             (part_of(queue).value <= limit_of(queue) && division_.admits(division_.tree.queues[queue]));
    });
    for (const std::size_t queue : family_) {
      if (part_of(queue).mode != QueueMode::kAbsolute) continue;
      const double written = part_of(queue).value;
      const double wanted = std::min(written * ratio, limit_of(queue));
      const double size = fitted(wanted, room_);
      const bool keeps_form =
          size == wanted && !lacks_memory(queue) && (ratio == 1 || (ratio > 0 && scales_alike));
      Share& share = division_.shares[queue];
      share.guaranteed[resource_] = keeps_form ? size : static_cast<double>(to_amount(size));
      share.guaranteed_quota[resource_] = Quota::of(to_amount(keeps_form ? written : size));
      room_ = std::max(room_ - share.guaranteed[resource_], 0.0);
      if (!division_.admits(division_.tree.queues[queue])) unused_ += share.guaranteed[resource_];
    }
  }

  void give_percentage(std::size_t queue, double percent) {
    const double wanted = room_ > 0 ? std::min(percent, 100 * limit_of(queue) / room_) : percent;
    const double given = fitted(wanted, percent_left_);
    percent_left_ = percent_left_ - given < 1e-9 ? 0 : percent_left_ - given;
    // fedq cuts a guarantee to its max by itself.
    const double stated = given == wanted && !lacks_memory(queue) ? percent : given;
    Share& share = division_.shares[queue];
    share.guaranteed[resource_] = room_ * given / 100;
    share.guaranteed_quota[resource_] =
        percentage_quota(std::min(unused_ > 0 ? stated * room_ / (room_ + unused_) : stated, 100.0));
  }

  Division& division_;
  const std::vector<std::size_t>& family_;
  const std::string& resource_;
  bool is_managed_;
  double whole_;
  /// What the amounts leave, and how much of that is not given yet.
  double room_;
  double percent_left_ = 100;
  /// The amounts of queues that may not use the label. They go to nobody.
  double unused_ = 0;
};

/// A max that comes to 0 is the parent's.
void give_vector_max(Division& division, std::size_t queue) {
  const Queue& own = division.tree.queues[queue];
  const CapacityVector stated = own.on(division.label)->max.vector.value_or(CapacityVector());
  QuotaMap quota;
  for (const auto& [resource, above] : division.shares[own.parent].max) {
    const Part part = stated[resource];
    const Quota written = part.mode == QueueMode::kAbsolute ? Quota::of(to_amount(part.value))
                                                            : percentage_quota(std::min(part.value, 100.0));
    const bool is_none = part.value == 0 || (above > 0 && resolve_max(written, to_amount(above)) == 0);
    quota[resource] = is_none ? percentage_quota(100) : written;
  }
  division.state_max(queue, std::move(quota));
}

void divide_family(Division& division, std::size_t parent) {
  const std::vector<std::size_t>& children = division.tree.queues[parent].children;
  const auto has_vector = [&](std::size_t queue) {
    const Capacities* const own = division.tree.queues[queue].on(division.label);
    return own != nullptr && own->capacity.vector;
  };
  std::vector<std::size_t> family = children;
  std::erase_if(family, [&](std::size_t queue) { return !has_vector(queue); });
  for (const std::size_t queue : family) give_vector_max(division, queue);

  const Sizes& capacity = division.calculator.capacity;
  if (const auto memory = capacity.find(kMemoryResource); memory != capacity.end())
    ResourceDivider(division, parent, family, memory->first).divide();
  for (const auto& [resource, whole] : capacity) {
    if (resource != kMemoryResource) ResourceDivider(division, parent, family, resource).divide();
  }
  for (const std::size_t queue : children) {
    Share& share = division.shares[queue];
    share.guaranteed_quota = shortened(std::move(share.guaranteed_quota));
    if (!has_vector(queue) || !division.admits(division.tree.queues[queue])) division.bar(queue);
  }
}

}  // namespace

void divide_by_precedence(Division& division) {
  for (std::size_t parent = 0; parent < division.shares.size(); ++parent) {
    if (!division.tree.queues[parent].children.empty()) divide_family(division, parent);
  }
}

}  // namespace fedq::queues::capacity_scheduler
