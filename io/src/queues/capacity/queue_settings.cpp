#include "queues/capacity/queue_settings.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "queues/java_text.h"

namespace fedq::queues::capacity_scheduler {
namespace {

constexpr std::string_view kDefaultLabelKey = "default-node-label-expression";

std::shared_ptr<const Labels> read_accessible(const Scope& scope, const Queue& parent) {
  const Setting setting = scope[kLabelsKey];
  if (!setting) return parent.accessible;
  Labels labels;
  for (const std::string_view token : java::tokens(setting.text(), ',')) labels.emplace(java::trim(token));
  labels.erase("");
  return std::make_shared<const Labels>(labels.contains("*") ? Labels{"*"} : std::move(labels));
}

void read_labels(const Queue& parent, Queue& queue) {
  queue.accessible = read_accessible(queue.scope, parent);
  queue.default_label = read_default_label(queue.scope, parent);
  if (queue.accessible != parent.accessible) {
    for (const std::string& label : *queue.accessible) {
      if (parent.may_use(label)) continue;
      queue.scope[kLabelsKey].refuse(
          fmt::format("a queue's labels must be among its parent's, and {} may not use {}",
                      printable(parent.path), in_quotes(label)));
    }
  }
  if (queue.is_parent) return;
  for (const std::string_view token : java::tokens(queue.default_label, '&')) {
    if (!queue.may_use(java::trim(token)))
      queue.scope[kDefaultLabelKey].refuse(
          fmt::format("{} may not use the label {}", printable(queue.path), in_quotes(java::trim(token))));
  }
}

bool read_is_stopped(const Setting& state, const Queue* parent) {
  const bool is_below_stopped = parent != nullptr && parent->is_stopped;
  if (!state) return is_below_stopped;
  if (equal_ignoring_case(state.text(), "STOPPED")) return true;
  if (!equal_ignoring_case(state.text(), "RUNNING"))
    state.refuse("expected RUNNING or STOPPED, with no line break or space around it");
  if (is_below_stopped) state.refuse(fmt::format("its parent {} is STOPPED", printable(parent->path)));
  return false;
}

/// A parent orders queues, and a leaf applications. Any name with a dot may be a class.
void read_ordering(const Queue* parent, Queue& queue) {
  static constexpr auto kOfLeaves =
      std::to_array<std::string_view>({"fifo", "fair", "fifo-with-partitions", "fifo-for-pending-apps"});
  const Setting setting = queue.scope["ordering-policy"];
  if (!setting || (!queue.is_parent && !setting.is_known())) {
    queue.orders_by_priority = parent != nullptr && parent->orders_by_priority;
    return;
  }
  const std::string_view policy = java::trim(setting.text());
  queue.orders_by_priority = policy == yarn::kPriorityOrdering;
  if (policy.find('.') != std::string_view::npos) return;
  if (queue.is_parent && !queue.orders_by_priority && policy != "utilization")
    setting.refuse("a parent orders its children by utilization or priority-utilization");
  if (!queue.is_parent && std::ranges::count(kOfLeaves, policy) == 0)
    setting.refuse(fmt::format("a leaf orders its applications by one of {}", fmt::join(kOfLeaves, ", ")));
}

/// Without a capacity, it has a weight of 1. Outside legacy queue mode it then loses its max.
void give_default_weight(Capacities& own) {
  own.capacity.weight = own.capacity.weight.value_or(1);
  if (own.capacity.vector) return;
  own.capacity.vector = CapacityVector{{QueueMode::kWeight, 1}};
  own.max.vector.reset();
}

bool is_zero(const StatedCapacity& stated, bool is_legacy) {
  if (is_legacy) return stated.percent == 0 && stated.weight.value_or(0) == 0 && stated.amounts.empty();
  return !stated.vector || (*stated.vector)[kMemoryResource].value == 0;
}

void read_all_capacities(const ConfiguredTree& tree, const Queue* parent, Queue& queue) {
  Labels labels = tree.labels_under(queue.labels_path);
  labels.emplace();
  for (const std::string& label : labels) {
    Capacities own = read_capacities(queue, label);
    if (queue.origin == Creation::kFlexible) give_default_weight(own);
    // The template's capacity is 0 unless it is set.
    if (queue.origin == Creation::kLegacy && !own.capacity.setting)
      own.capacity.vector = CapacityVector{{QueueMode::kPercentage, 0}};
    const Capacities* const above = parent == nullptr ? nullptr : parent->on(label);
    own.is_funded =
        parent == nullptr || (above != nullptr && above->is_funded && !is_zero(own.capacity, tree.is_legacy));
    queue.labels.emplace(label, std::move(own));
  }
}

}  // namespace

Capacities read_capacities(const Queue& queue, std::string_view label) {
  const bool is_root = queue.path == "root";
  return {read_capacity(queue.scope[yarn::partition_key(label, "capacity")], is_root),
          read_maximum(queue.scope[yarn::partition_key(label, "maximum-capacity")], is_root, !label.empty())};
}

std::optional<double> read_user_limit_factor(const ConfiguredTree& tree, const Queue& queue) {
  constexpr std::string_view kKey = "user-limit-factor";
  // No cluster is this many times a guarantee.
  constexpr double kLargest = 1e12;
  std::optional<double> factor = queue.scope[kKey].number();
  // Hadoop writes -1 over such a queue's own factor, so only a template can give it one.
  if (queue.origin == Creation::kFlexible && (!factor || Scope(*tree.settings, {queue.path})[kKey]))
    return std::nullopt;
  if (!factor) factor = tree.global()[kKey].number().value_or(1);
  return *factor < 0 ? std::nullopt : std::optional(std::min(*factor, kLargest));
}

std::string read_default_label(const Scope& scope, const Queue& parent) {
  if (const Setting own = scope[kDefaultLabelKey]) return std::string(java::trim(own.text()));
  const std::shared_ptr<const Labels> labels = read_accessible(scope, parent);
  const bool lists_all = labels == parent.accessible || std::ranges::includes(*labels, *parent.accessible);
  return lists_all ? parent.default_label : "";
}

void read_queue_settings(const ConfiguredTree& tree, Queue& queue) {
  const Queue* const parent = tree.queues.empty() ? nullptr : &tree.queues[queue.parent];
  read_all_capacities(tree, parent, queue);
  read_ordering(parent, queue);
  queue.is_stopped = read_is_stopped(queue.scope["state"], parent);
  queue.disables_preemption = queue.scope["disable_preemption"].flag();
  if (!queue.is_parent) queue.user_limit_factor = read_user_limit_factor(tree, queue);
  if (parent == nullptr) {
    queue.accessible = std::make_shared<const Labels>(Labels{"*"});
    queue.default_label = java::trim(queue.scope[kDefaultLabelKey].text());
    return;
  }
  queue.depth = parent->depth + 1;
  read_labels(*parent, queue);
  if (!queue.disables_preemption) queue.disables_preemption = parent->disables_preemption;
  if (parent->orders_by_priority) queue.priority = queue.scope["priority"].integer().value_or(0);
}

}  // namespace fedq::queues::capacity_scheduler
