// The editors of a `FederationBuilder`. They check each value, and turn it into a statement.
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/federation_builder.h"
#include "fedq/model/limits.h"
#include "fedq/model/messages.h"
#include "fedq/model/scheduler_rules.h"

#include "build/odd_rules.h"
#include "build/statements.h"

namespace fedq {
namespace {

using model::Number;
using model::QueuePaths;
using model::Statement;
using model::Statements;

Quota checked(Percentage percentage) {
  if (percentage.digits < 0) throw InputError("a percentage cannot be negative");
  if (percentage.digits > Percentage::kMostDigits || percentage.decimals < 0 ||
      percentage.decimals > Percentage::kMostDecimals) {
    throw InputError("a percentage has at most 17 digits, and 0 to 31 decimals");
  }
  return Quota::of(percentage);
}

Quota checked(Amount amount) {
  if (amount < 0) throw InputError(fmt::format("an amount of {} cannot be negative", amount));
  return Quota::of(amount);
}

Quota checked_load(Amount amount) {
  if (amount > limits::kTotal) throw InputError("all want of one resource is limited to 2^62");
  return checked(amount);
}

void check_weight(std::optional<double> weight) {
  if (weight && *weight < 0) throw InputError(fmt::format("a weight of {} cannot be negative", *weight));
  if (weight && *weight != 0 && !(*weight >= limits::kLeastWeight && *weight <= limits::kMostWeight)) {
    throw InputError(
        fmt::format("a weight is 0, or between {} and {}", limits::kLeastWeight, limits::kMostWeight));
  }
}

void check_user_limit(std::optional<double> factor) {
  if (factor && *factor < 0) {
    throw InputError(
        fmt::format("a user limit of {} cannot be negative; leave it out for no limit", *factor));
  }
  if (factor && !std::isfinite(*factor))
    throw InputError("a user limit is a finite number; leave it out for no limit");
}

/// `resource` is empty for every resource.
Statement make_statement(const Statements& statements, int node, Number number, Quota value,
                         std::optional<ResourceKey> resource) {
  if (node == QueuePaths::kRootNode && std::ranges::count(model::kQuotaNumbers, number) > 0) {
    throw InputError("the root's guarantee and max are the capacity, and cannot be stated");
  }
  if (value.is_percentage()) value = checked(value.percentage());
  if (!resource) return {value, node};
  statements.structure().resource_names.check(*resource);
  return {value, node, static_cast<std::int16_t>(*resource)};
}

model::StatedPolicy& policy_of(Statements& statements, int node) {
  if (node == QueuePaths::kRootNode) throw InputError("the root takes no global settings");
  return statements.edit().policies[node];
}

std::vector<ResourceKey> checked(const Statements& statements, std::span<const ResourceKey> resources) {
  for (const ResourceKey key : resources) statements.structure().resource_names.check(key);
  return {resources.begin(), resources.end()};
}

}  // namespace

std::int32_t priority_of(double number) {
  using Range = std::numeric_limits<std::int32_t>;
  if (number != std::floor(number) || number < Range::min() || number > Range::max())
    throw InputError(fmt::format("a priority is a whole number from {} to {}", Range::min(), Range::max()));
  return static_cast<std::int32_t>(number);
}

CellEditor CellEditor::add_queue(std::string_view name) const {
  return {statements_, slot_, statements_->edit().add_cell(slot_, node_, name)};
}

CellEditor CellEditor::queue(std::string_view name) const {
  const auto found = find_queue(name);
  return found ? *found : add_queue(name);
}

std::optional<CellEditor> CellEditor::find_queue(std::string_view name) const {
  const model::Structure& structure = statements_->structure();
  const auto node = structure.find_node(node_, name);
  if (!node || !structure.sub_cluster(slot_).cell(*node).exists) return std::nullopt;
  return CellEditor(statements_, slot_, *node);
}

void CellEditor::remove() const { statements_->remove_cell(slot_, node_); }

CellEditor CellEditor::state(Number number, Quota value, std::optional<ResourceKey> resource) const {
  statements_->structure().cell(slot_, node_);
  statements_->log(slot_, number).add(make_statement(*statements_, node_, number, value, resource));
  return *this;
}

CellEditor CellEditor::guaranteed(Percentage percentage) const {
  return state(Number::kGuaranteed, checked(percentage));
}
CellEditor CellEditor::max(Percentage percentage) const { return state(Number::kMax, checked(percentage)); }
CellEditor CellEditor::guaranteed(ResourceKey resource, Quota quota) const {
  return state(Number::kGuaranteed, quota, resource);
}
CellEditor CellEditor::max(ResourceKey resource, Quota quota) const {
  return state(Number::kMax, quota, resource);
}
CellEditor CellEditor::min(ResourceKey resource, Amount amount) const {
  return state(Number::kMin, checked(amount), resource);
}
CellEditor CellEditor::applied(ResourceKey resource, Amount amount) const {
  return state(Number::kApplied, checked(amount), resource);
}
CellEditor CellEditor::applied_max(ResourceKey resource, Amount amount) const {
  return state(Number::kAppliedMax, checked(amount), resource);
}
CellEditor CellEditor::used(ResourceKey resource, Amount amount) const {
  return state(Number::kUsed, checked_load(amount), resource);
}
CellEditor CellEditor::pending(ResourceKey resource, Amount amount) const {
  return state(Number::kPending, checked_load(amount), resource);
}
CellEditor CellEditor::used_containers(Amount count) const {
  return state(Number::kUsedContainers, checked_load(count));
}
CellEditor CellEditor::pending_containers(Amount count) const {
  return state(Number::kPendingContainers, checked_load(count));
}

CellEditor CellEditor::clear_guaranteed() const { return state(Number::kGuaranteed, Quota()); }
CellEditor CellEditor::clear_max() const { return state(Number::kMax, Quota()); }
CellEditor CellEditor::clear_min() const { return state(Number::kMin, Quota()); }
CellEditor CellEditor::clear_applied() const { return state(Number::kApplied, Quota()); }
CellEditor CellEditor::clear_applied_max() const { return state(Number::kAppliedMax, Quota()); }
CellEditor CellEditor::clear_used() const { return state(Number::kUsed, Quota()); }
CellEditor CellEditor::clear_pending() const { return state(Number::kPending, Quota()); }

CellSettings CellEditor::settings() const {
  statements_->structure().cell(slot_, node_);
  return statements_->settings(slot_).at(node_);
}

CellEditor CellEditor::settings(const CellSettings& settings) const {
  if (node_ == QueuePaths::kRootNode && settings.frozen)
    throw InputError("freeze the sub-cluster in place of its root queue");
  if (node_ == QueuePaths::kRootNode &&
      settings != CellSettings{.closed = settings.closed, .auto_create = settings.auto_create}) {
    throw InputError("the root queue takes no rules; state them on the queues below it");
  }
  check_user_limit(settings.user_limit);
  check_user_limit(settings.applied_user_limit);
  check_weight(settings.weight);
  if (settings.users && !(*settings.users >= 0 && std::isfinite(*settings.users)))
    throw InputError("a count of users is a finite number, 0 or more");
  if (settings.default_label) model::check_text("default label", *settings.default_label);
  const CellSettings before = this->settings();
  // An edit of the structure asks for a whole assembly, which alone works out warnings and maxima.
  if (before.unlabelled != settings.unlabelled ||
      model::bears_on_warnings(before, settings, statements_->structure().cell(slot_, node_).has_children))
    statements_->edit();
  statements_->settings(slot_).set(node_, settings);
  return *this;
}

std::string CellEditor::path() const { return statements_->structure().paths().path(node_); }

SubClusterEditor SubClusterEditor::capacity(ResourceKey resource, Amount amount) const {
  statements_->edit().set_capacity(slot_, resource, amount);
  return *this;
}

SubClusterEditor SubClusterEditor::clear_capacity() const {
  statements_->edit().clear_capacity(slot_);
  return *this;
}

SubClusterEditor SubClusterEditor::clear_queues() const {
  statements_->clear_cells(slot_);
  return *this;
}

SubClusterSettings SubClusterEditor::settings() const {
  const SubClusterSettings& settings = statements_->structure().sub_cluster(slot_).details;
  return settings;
}

SubClusterEditor SubClusterEditor::settings(const SubClusterSettings& settings) const {
  statements_->edit().set_settings(slot_, settings);
  return *this;
}

void SubClusterEditor::remove() const { statements_->remove_sub_cluster(slot_); }

GlobalEditor GlobalEditor::queue(std::string_view name) const {
  if (const auto found = find_queue(name)) return *found;
  model::refuse_dot(name);
  const model::Structure& structure = statements_->structure();
  const QueuePaths& paths = structure.paths();
  std::vector<std::string> siblings;
  for (int node = 1; node < paths.size(); ++node) {
    if (paths.parent(node) == node_ && structure.cell_count(node) > 0) siblings.push_back(paths.name(node));
  }
  throw InputError(fmt::format("the global queue {}.{} exists in no sub-cluster{}",
                               printable(paths.path(node_)), printable(name), did_you_mean(name, siblings)));
}

std::optional<GlobalEditor> GlobalEditor::find_queue(std::string_view name) const {
  const auto node = statements_->structure().find_node(node_, name);
  if (name == QueueTree::kSelf && statements_->structure().needs_self(node_)) {
    return GlobalEditor(statements_, node ? *node : statements_->edit().add_node(node_, name));
  }
  if (!node || statements_->structure().cell_count(*node) == 0) return std::nullopt;
  return GlobalEditor(statements_, *node);
}

GlobalEditor GlobalEditor::state(Number number, Quota value, std::optional<ResourceKey> resource) const {
  model::Structure& structure = statements_->edit();
  (number == Number::kMax ? structure.global_max : structure.global_guaranteed)
      .add(make_statement(*statements_, node_, number, value, resource));
  return *this;
}

GlobalEditor GlobalEditor::guaranteed(Percentage percentage) const {
  return state(Number::kGuaranteed, checked(percentage));
}
GlobalEditor GlobalEditor::max(Percentage percentage) const {
  return state(Number::kMax, checked(percentage));
}
GlobalEditor GlobalEditor::guaranteed(ResourceKey resource, Quota quota) const {
  return state(Number::kGuaranteed, quota, resource);
}
GlobalEditor GlobalEditor::max(ResourceKey resource, Quota quota) const {
  return state(Number::kMax, quota, resource);
}
GlobalEditor GlobalEditor::clear_guaranteed() const { return state(Number::kGuaranteed, Quota()); }
GlobalEditor GlobalEditor::clear_max() const { return state(Number::kMax, Quota()); }

GlobalSettings GlobalEditor::settings() const {
  const auto& policies = statements_->structure().policies;
  const auto stated = policies.find(node_);
  return stated == policies.end() ? GlobalSettings() : stated->second.settings;
}

GlobalEditor GlobalEditor::settings(const GlobalSettings& settings) const {
  check_weight(settings.weight);
  policy_of(*statements_, node_).settings = settings;
  return *this;
}

GlobalEditor GlobalEditor::allowed(std::optional<std::span<const std::string>> sub_clusters,
                                   std::span<const std::string> absent) const {
  std::optional<std::vector<std::string>> ids;
  if (sub_clusters) {
    for (const std::string& id : *sub_clusters) statements_->structure().slot_of(id);
    for (const std::string& id : absent) model::check_text("sub-cluster id", id);
    ids.emplace(sub_clusters->begin(), sub_clusters->end());
    ids->insert(ids->end(), absent.begin(), absent.end());
  }
  policy_of(*statements_, node_).allowed = std::move(ids);
  return *this;
}

GlobalEditor GlobalEditor::needs(std::optional<std::span<const ResourceKey>> resources) const {
  policy_of(*statements_, node_).needs =
      resources ? std::optional(checked(*statements_, *resources)) : std::nullopt;
  return *this;
}

GlobalEditor GlobalEditor::has_needed(std::span<const ResourceKey> resources) const {
  policy_of(*statements_, node_).has_needed = checked(*statements_, resources);
  return *this;
}

}  // namespace fedq
