#include "queues/capacity/cells.h"

#include <algorithm>
#include <cmath>

#include "queues/capacity/queue_settings.h"
#include "queues/java_text.h"

namespace fedq::queues::capacity_scheduler {
namespace {

/// To the six decimals that a feed states.
double user_limit_of(double factor, std::optional<double> users) {
  return std::round(factor * users.value_or(1) * 1e6) / 1e6;
}

std::optional<std::int32_t> known_integer(const Setting& setting) {
  return setting.is_known() ? java::parse_int(setting.text()) : std::nullopt;
}

/// Unless it is set, the limit is a part of the scheduler's, and so 0 without a capacity.
bool accepts_no_application(const ConfiguredTree& tree, const Scope& scope, bool is_funded) {
  if (const auto own = known_integer(scope["maximum-applications"]); own >= 0) return own == 0;
  return !is_funded && !(known_integer(tree.global()["global-queue-max-application"]) > 0);
}

bool runs_no_application(const ConfiguredTree& tree, const Scope& scope) {
  const std::optional<std::int32_t> own = known_integer(scope["max-parallel-apps"]);
  return (own ? own : known_integer(tree.global()["max-parallel-apps"])) == 0;
}

bool rejects_applications(const ConfiguredTree& tree, const Queue& queue) {
  if (queue.is_stopped || runs_no_application(tree, queue.scope)) return true;
  if (queue.depth == 0) {
    const auto is_stopped = [&](std::size_t child) { return tree.queues[child].is_stopped; };
    return known_integer(tree.global()["maximum-applications"]) == 0 ||
           (queue.creates == Creation::kNone && std::ranges::all_of(queue.children, is_stopped));
  }
  if (queue.is_parent || !queue.children.empty() || queue.origin == Creation::kLegacy) return false;
  return queue.user_limit_factor == 0 || accepts_no_application(tree, queue.scope, queue.is_funded());
}

bool creates_closed_children(const ConfiguredTree& tree, std::size_t parent) {
  const Queue& queue = tree.queues[parent];
  if (queue.creates == Creation::kNone) return false;
  const Scope scope = tree.created_child(parent, "*", /*is_parent=*/false).scope;
  if (equal_ignoring_case(scope["state"].text(), "STOPPED") || runs_no_application(tree, scope) ||
      java::parse_float(scope["maximum-capacity"].text()) == 0)
    return true;
  return queue.creates == Creation::kFlexible && accepts_no_application(tree, scope, queue.is_funded());
}

std::vector<bool> closed_positions(const ConfiguredTree& tree) {
  const std::size_t size = tree.queues.size();
  std::vector<bool> closed(size);
  for (std::size_t queue = 0; queue < size; ++queue)
    closed[queue] = closed[tree.queues[queue].parent] || rejects_applications(tree, tree.queues[queue]);
  // A parent whose new children would be closed stays open for as long as one of its present children is.
  for (std::size_t queue = size; queue-- > 0;) {
    const auto is_closed = [&](std::size_t child) -> bool { return closed[child]; };
    if (creates_closed_children(tree, queue) && std::ranges::all_of(tree.queues[queue].children, is_closed))
      closed[queue] = true;
  }
  return closed;
}

/// A cell inherits its parent's default label, so one that has none says so below one that has.
void state_default_labels(const ConfiguredTree& tree, std::vector<CellChange>& cells) {
  std::vector<std::string> inherited(tree.queues.size());
  for (std::size_t position = 1; position < inherited.size(); ++position) {
    const Queue& queue = tree.queues[position];
    inherited[position] = inherited[queue.parent];
    const bool creates = queue.creates != Creation::kNone;
    if (!queue.children.empty() && !creates) continue;
    std::string label = creates ? read_default_label(tree.created_child(position, "*", false).scope, queue)
                                : queue.default_label;
    if (label == "*") label.clear();
    if (label.empty() && inherited[position].empty()) continue;
    inherited[position] = label;
    cells[position - 1].default_label.emplace(std::move(label));
  }
}

bool has_amounts_apart(const Capacities* own, bool is_legacy) {
  if (own == nullptr) return false;
  if (is_legacy || !own->capacity.vector) return own->capacity.is_absolute;
  const auto& named = own->capacity.vector->named;
  return std::ranges::any_of(named, [&](const auto& entry) {
    return entry.second.mode == QueueMode::kAbsolute || entry.second != named.begin()->second;
  });
}

/// Whether some family has both amounts and percentages of one resource.
bool mixes_forms(const DividedTree& divided) {
  return std::ranges::any_of(divided.tree.queues, [&](const Queue& parent) {
    std::set<std::string_view> amounts;
    std::set<std::string_view> percentages;
    for (const std::size_t child : parent.children) {
      for (const auto& [resource, quota] : divided.shares[child].guaranteed_quota) {
        if (quota.is_amount() && quota.amount() > 0) amounts.insert(resource);
        if (quota.is_percentage() && quota.percentage().digits > 0) percentages.insert(resource);
      }
    }
    return std::ranges::any_of(amounts, [&](std::string_view resource) {
      return percentages.contains(resource) || percentages.contains(kEveryResource);
    });
  });
}

bool is_guaranteed(const Share& share) {
  return std::ranges::any_of(share.guaranteed, [](const auto& entry) { return to_amount(entry.second) > 0; });
}

void state_labelled_max(const Queue& queue, const Share& share, const PresentQueues& present,
                        CellChange& cell) {
  cell.max = share.max_quota;
  // Without nodes every max is 0, whoever may use the label.
  if (!present.is_shareable() || size_of(present.capacity(), kMemoryResource) == 0) return;
  if (size_of(share.max, kMemoryResource) == 0) {
    cell.unlabelled = true;
    cell.max.reset();
    return;
  }
  for (const auto& [resource, held] : present.max_raised_by_lending(queue.path)) {
    if (held > size_of(share.max, resource)) (*cell.max)[resource] = Quota::of(to_amount(held));
  }
}

CellChange to_cell(const Queue& queue, const Share& share, const PresentQueues& present) {
  CellChange cell{.queue = queue.path, .guaranteed = share.guaranteed_quota};
  state_labelled_max(queue, share, present, cell);
  cell.auto_create = queue.creates != Creation::kNone;
  cell.priority = queue.priority;
  if (queue.is_parent || !queue.children.empty()) return cell;

  // Only the scenario tells whether the ResourceManager preempts at all.
  cell.preemptable = present.preempts() && queue.disables_preemption != true;
  if (queue.user_limit_factor && is_guaranteed(share))
    cell.user_limit.emplace(user_limit_of(*queue.user_limit_factor, present.settings(queue.path).users));
  cell.users.emplace(present.settings(queue.path).users);
  return cell;
}

AmountMap to_amounts(const Sizes& sizes, const Sizes& capacity) {
  AmountMap amounts;
  for (const auto& [resource, whole] : capacity) amounts[resource] = to_amount(size_of(sizes, resource));
  return amounts;
}

}  // namespace

SubClusterChange to_change(const DividedTree& promised, const PresentQueues& present) {
  const ConfiguredTree& tree = promised.tree;
  const std::vector<bool> closed = closed_positions(tree);
  SubClusterChange change{.whole = true};
  change.tied = std::ranges::none_of(tree.queues, [&](const Queue& queue) {
    return queue.depth > 0 && (has_amounts_apart(queue.on(""), tree.is_legacy) ||
                               has_amounts_apart(queue.on(present.label()), tree.is_legacy));
  });
  change.amounts_first = !tree.is_legacy && mixes_forms(promised);
  change.auto_create = tree.queues[0].creates != Creation::kNone;
  change.closed = closed[0];
  change.cells.reserve(tree.queues.size());
  for (std::size_t position = 1; position < tree.queues.size(); ++position) {
    change.cells.push_back(to_cell(tree.queues[position], promised.shares[position], present));
    change.cells.back().closed = closed[position];
  }
  if (present.label().empty()) state_default_labels(tree, change.cells);
  return change;
}

void state_applied(const DividedTree& promised, const DividedTree& in_force, SubClusterChange& change) {
  const Sizes& capacity = promised.shares[0].max;
  for (std::size_t position = 1; position < promised.shares.size(); ++position) {
    CellChange& cell = change.cells[position - 1];
    const auto found = in_force.tree.positions.find(cell.queue);
    if (found == in_force.tree.positions.end()) continue;
    const auto if_different = [&](Sizes Share::*kind) {
      AmountMap now = to_amounts(in_force.shares[found->second].*kind, capacity);
      const bool is_same = now == to_amounts(promised.shares[position].*kind, capacity);
      return is_same ? std::nullopt : std::optional(std::move(now));
    };
    cell.applied = if_different(&Share::guaranteed);
    cell.applied_max = if_different(&Share::max);
    // One that was rewritten to keep its promised amount must not follow its parent's down.
    const std::size_t parent = promised.tree.queues[position].parent;
    if (promised.shares[parent].max != in_force.shares[in_force.tree.queues[found->second].parent].max)
      cell.applied_max = to_amounts(in_force.shares[found->second].max, capacity);
    const std::optional<double> factor = in_force.tree.queues[found->second].user_limit_factor;
    if (cell.user_limit && factor && factor != promised.tree.queues[position].user_limit_factor)
      cell.applied_user_limit.emplace(user_limit_of(*factor, *cell.users));
  }
}

}  // namespace fedq::queues::capacity_scheduler
