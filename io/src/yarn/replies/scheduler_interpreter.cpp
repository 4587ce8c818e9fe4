#include "yarn/replies/scheduler_interpreter.h"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "fedq/io/yarn/records.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "yarn/replies/admission.h"
#include "yarn/replies/configured.h"
#include "yarn/replies/node_labels.h"
#include "yarn/replies/reply_parser.h"
#include "yarn/replies/user_limit.h"

namespace fedq::yarn {
namespace {

Amounts at_least_zero(Amounts amounts) {
  for (Amount& amount : amounts) amount = std::max<Amount>(amount, 0);
  return amounts;
}

/// Leaves a negative amount as it is, so that the audit sees it and nothing overflows.
Amounts minus(Amounts amounts, const Amounts& part) {
  for (std::size_t resource = 0; resource < amounts.size(); ++resource) {
    if (amounts[resource] > 0 && part[resource] > 0) {
      amounts[resource] = std::max<Amount>(amounts[resource] - part[resource], 0);
    }
  }
  return amounts;
}

/// A leaf counts its containers in the default partition and in all, reserved ones too. The difference is a
/// label's if the leaf holds nothing on any other.
Amount containers_on_label(const QueueFields& fields, std::string_view label) {
  const auto has_memory = [](const Amounts& amounts) { return !amounts.empty() && amounts[kMemory] > 0; };
  const auto spoils_count = [&](const PartitionFields& usage) {
    return has_memory(usage.reserved) ||
           (!usage.name.empty() && usage.name != label && has_memory(usage.used));
  };
  if (!fields.all_containers || !fields.used_containers || *fields.used_containers < 0 ||
      *fields.all_containers < *fields.used_containers || std::ranges::any_of(fields.usages, spoils_count))
    return 0;
  return *fields.all_containers - *fields.used_containers;
}

/// The resources of which the Fair Scheduler computes shares. Hadoop 2 computes none of custom ones.
std::vector<bool> divided_resources(const SchedulerReply& sent) {
  std::vector<bool> is_divided(sent.resources.size());
  is_divided[kMemory] = is_divided[kVcores] = true;
  for (const QueueFields& fields : std::span(sent.queues).subspan(1)) {
    for (std::size_t resource = kFirstCustom; resource < fields.own.steady_share.size(); ++resource) {
      if (fields.own.steady_share[resource] > 0) is_divided[resource] = true;
    }
  }
  return is_divided;
}

bool has_none_pending(const QueueFields& fields) {
  return fields.pending_containers && *fields.pending_containers <= 0;
}

class SchedulerInterpreter {
 public:
  SchedulerInterpreter(const Reply& reply, const SchedulerReply& sent, std::string_view partition)
      : reply_(reply),
        partition_(partition),
        sent_(sent),
        lists_labels_(std::ranges::any_of(
            sent.queues, [](const QueueFields& fields) { return !fields.labels.empty(); })) {}

  Scheduler interpret(const std::optional<Amounts>& size) {
    scheduler_.partition = partition_;
    scheduler_.kind = kind_of(reply_, sent_);
    scheduler_.resources = sent_.resources;
    scheduler_.has_partition = size.has_value();
    scheduler_.capacity = at_least_zero(filled(size.value_or(Amounts())));
    scheduler_.weighs_all_resources = weighs_all_resources(sent_);
    is_divided_ = divided_resources(sent_);
    const std::span queues = std::span(sent_.queues).first(size ? sent_.queues.size() : 1);
    scheduler_.queues.reserve(queues.size());
    scheduler_.positions.reserve(queues.size());
    for (const QueueFields& fields : queues) {
      SchedulerQueue& queue = add_queue(fields);
      if (scheduler_.has_partition) is_fair() ? read_fair(fields, queue) : read_capacity(fields, queue);
    }
    scheduler_.states_priorities = !sent_.queues[0].ordering.empty();
    scheduler_.is_3_4_or_later = !sent_.queues[0].mode.empty();
    read_admission(sent_, scheduler_);
    scheduler_.ranks_by_memory =
        is_fair() && std::ranges::none_of(scheduler_.queues, [](const SchedulerQueue& queue) {
          return queue.has_children && queue.sharing.divides_all_resources;
        });
    scheduler_.is_tied =
        !is_fair() && std::ranges::none_of(queues.subspan(1), [&](const QueueFields& fields) {
          return has_amounts_apart(fields, partition_);
        });
    return std::move(scheduler_);
  }

 private:
  bool is_fair() const { return scheduler_.kind == SchedulerKind::kFair; }

  Amounts filled(Amounts amounts) const {
    amounts.resize(sent_.resources.size());
    return amounts;
  }

  SchedulerQueue& add_queue(const QueueFields& fields) {
    const Amounts none = filled({});
    SchedulerQueue queue;
    queue.path = "root";
    queue.parent = fields.parent;
    queue.dynamic = fields.dynamic;
    queue.max_applications = fields.max_applications.value_or(0);
    if (partition_.empty())
      queue.containers = {fields.used_containers.value_or(0), fields.pending_containers.value_or(0)};
    else
      queue.containers.used = containers_on_label(fields, partition_);
    queue.default_label = default_label_of(fields);
    if (const auto found = fields.child_settings.find(kPromiseKey.substr(kPromiseKey.find('.') + 1));
        found != fields.child_settings.end())
      queue.promise = found->second;
    queue.auto_create = fields.auto_create;
    queue.sharing.preemptable = fields.preemptable;
    if (!scheduler_.queues.empty() && sent_.queues[fields.parent].ordering == kPriorityOrdering)
      queue.sharing.priority = static_cast<std::int32_t>(
          std::clamp<std::int64_t>(fields.priority.value_or(0), INT32_MIN, INT32_MAX));
    queue.configured.min = queue.configured.max = none;
    queue.guaranteed = queue.max = queue.used = queue.pending = none;
    if (!scheduler_.queues.empty()) {
      SchedulerQueue& parent = scheduler_.queues[fields.parent];
      parent.has_children = true;
      // Some schedulers give the whole path as the name.
      const std::string_view name = fields.name.substr(fields.name.rfind('.') + 1);
      if (name.empty()) refuse(reply_, fmt::format("a child of {} has no queueName", in_quotes(parent.path)));
      queue.path = fmt::format("{}.{}", parent.path, name);
    }
    if (!scheduler_.positions.emplace(queue.path, scheduler_.queues.size()).second) {
      refuse(reply_, fmt::format("queue {} is listed twice", in_quotes(queue.path)));
    }
    return scheduler_.queues.emplace_back(std::move(queue));
  }

  void read_fair(const QueueFields& fields, SchedulerQueue& queue) const {
    const PartitionFields& own = fields.own;
    if (own.configured_max.empty() || own.used.empty()) {
      refuse(reply_, fmt::format("queue {} lacks maxResources or usedResources", in_quotes(queue.path)));
    }
    queue.configured = {.mode = QueueMode::kAbsolute,
                        .min = at_least_zero(filled(own.configured_min)),
                        .max = at_least_zero(filled(own.configured_max))};
    queue.max = queue.configured.max;
    queue.sharing.divides_all_resources = equal_ignoring_case(fields.policy, "drf");
    queue.sharing.steady_share = at_least_zero(filled(own.steady_share));
    queue.sharing.instantaneous_share = at_least_zero(filled(own.instantaneous_share));
    queue.guaranteed = fair_guarantee(queue);
    queue.used = filled(own.used);
    const Amounts demand = filled(own.demand);
    queue.pending = minus(demand, queue.used);
    bool capped = own.demand.empty();
    for (std::size_t resource = 0; resource < demand.size(); ++resource) {
      capped |= demand[resource] > 0 && demand[resource] >= queue.max[resource];
    }
    queue.pending_is_exact = !capped || has_none_pending(fields);
  }

  /// Every policy but DRF divides memory alone, and a container brings its other resources along. So a queue
  /// is as sure of its part of those as of its part of the parent's memory.
  Amounts fair_guarantee(const SchedulerQueue& queue) const {
    if (&queue == scheduler_.queues.data()) return scheduler_.capacity;
    const SchedulerQueue& parent = scheduler_.queues[queue.parent];
    Amounts amounts = queue.sharing.steady_share;
    for (std::size_t resource = 0; resource < amounts.size(); ++resource) {
      if (resource == kMemory || (parent.sharing.divides_all_resources && is_divided_[resource])) {
        amounts[resource] = std::max(amounts[resource], queue.configured.min[resource]);
      } else if (parent.guaranteed[kMemory] > 0) {
        const long double part = static_cast<long double>(parent.guaranteed[resource]) * amounts[kMemory] /
                                 parent.guaranteed[kMemory];
        amounts[resource] = static_cast<Amount>(std::min<long double>(part, queue.max[resource]));
      }
    }
    return amounts;
  }

  void read_capacity(const QueueFields& fields, SchedulerQueue& queue) {
    // Before there were partitions, a queue stated everything directly.
    const PartitionFields* const direct = partition_.empty() ? &fields.own : nullptr;
    const auto entry_in = [&](const std::vector<PartitionFields>& entries) {
      const PartitionFields* const entry = entry_for(entries, partition_);
      return entry != nullptr ? entry : direct;
    };
    if (const PartitionFields* const usage = entry_in(fields.usages)) {
      queue.used = minus(filled(usage->used), filled(usage->reserved));
      queue.pending = filled(usage->pending);
      queue.pending_is_exact = !usage->pending.empty() || has_none_pending(fields);
    }
    // Hadoop 3.1 goes on counting a container as pending once it runs on a lent node.
    if (!sent_.labels.empty() && queue.containers.pending > queue.pending[kVcores])
      queue.containers.pending = 0;
    const PartitionFields* const shares = entry_in(fields.capacities);
    queue.configured = read_configured(fields, shares, sent_.resources);
    if (&queue == scheduler_.queues.data()) {
      if (shares != nullptr) queue.guaranteed = queue.max = scheduler_.capacity;
      return;
    }
    queue.configured.may_use_partition = shares != nullptr && may_use_partition(fields);
    if (shares != nullptr && queue.configured.may_use_partition) {
      queue.guaranteed = effective(shares->effective_min, shares->absolute_capacity, queue);
      queue.max = effective(shares->effective_max, shares->absolute_max_capacity, queue);
      correct_max_percent(*shares, entry_in(sent_.queues[fields.parent].capacities), queue);
    }
    queue.sharing.user_limit = read_user_limit(fields, queue, scheduler_);
    queue.sharing.users = count_users(fields, queue, scheduler_);
  }

  /// The reply gives a `maxCapacity` of 0 as 100. Outside legacy queue mode, each is 0 while there are no
  /// nodes, but the absolute ones stay.
  void correct_max_percent(const PartitionFields& own, const PartitionFields* parent,
                           SchedulerQueue& queue) const {
    Configured& configured = queue.configured;
    if (configured.max_percent != 100 || queue.max[kMemory] > 0 || !own.absolute_max_capacity) return;
    if (scheduler_.queues[queue.parent].max[kMemory] > 0) {
      if (own.absolute_max_capacity == 0) configured.max_percent = 0;
    } else if (configured.mode != QueueMode::kAbsolute && parent != nullptr &&
               parent->absolute_max_capacity > 0) {
      const double part = *own.absolute_max_capacity / parent->absolute_max_capacity.value_or(100);
      // They were worked back from amounts that were rounded down, so two decimals are rounded up.
      configured.max_percent = std::ceil(std::round(std::clamp(part, 0.0, 1.0) * 1e6) / 100) / 100;
    }
  }

  /// A queue lists the labels that it inherits too.
  bool may_use_partition(const QueueFields& fields) const {
    return partition_.empty() || !lists_labels_ ||
           std::ranges::any_of(fields.labels,
                               [&](std::string_view label) { return label == "*" || label == partition_; });
  }

  Amounts effective(const Amounts& stated, std::optional<double> percent, const SchedulerQueue& queue) const {
    if (!stated.empty()) return at_least_zero(filled(stated));
    if (!percent) {
      refuse(reply_,
             fmt::format("queue {} has neither effective resources nor a number as its absolute capacity",
                         in_quotes(queue.path)));
    }
    // The percentage is a 32-bit float, so 30% may arrive as 29.999998. Its noise must not cost a whole unit.
    const long double fraction = std::round(std::clamp(*percent, 0.0, 100.0) * 1e5);
    Amounts amounts = scheduler_.capacity;
    for (Amount& amount : amounts) amount = static_cast<Amount>(amount * fraction / 1e7L);
    return amounts;
  }

  const Reply& reply_;
  std::string_view partition_;
  const SchedulerReply& sent_;
  bool lists_labels_;
  Scheduler scheduler_;
  std::vector<bool> is_divided_;
};

}  // namespace

SchedulerKind kind_of(const Reply& reply, const SchedulerReply& sent) {
  if (sent.type == "capacityScheduler") return SchedulerKind::kCapacity;
  if (sent.type == "fairScheduler") return SchedulerKind::kFair;
  throw InputError(
      fmt::format("{}: the scheduler's type is {}, but should be capacityScheduler or fairScheduler",
                  escaped(reply.origin), in_quotes(sent.type)));
}

Scheduler interpret(const Reply& reply, const SchedulerReply& sent, std::string_view partition,
                    const std::optional<Amounts>& size) {
  return SchedulerInterpreter(reply, sent, partition).interpret(size);
}

}  // namespace fedq::yarn
