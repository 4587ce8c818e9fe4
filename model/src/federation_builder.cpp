#include "fedq/model/federation_builder.h"

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/limits.h"
#include "fedq/model/messages.h"

#include "draft.h"

namespace fedq {
namespace {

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

/// `resource` is empty for every resource.
Statement statement(const Draft& draft, int node, Quantity quantity, Quota value,
                    std::optional<ResourceKey> resource) {
  if (node == Draft::kRootNode && !is_load(quantity)) {
    throw InputError("the root's guarantee and max are the capacity, and cannot be stated");
  }
  if (value.is_percentage()) value = checked(value.percentage());
  if (!resource) return {value, node, Statement::kEveryResource, quantity};
  draft.check_known(*resource);
  return {value, node, static_cast<std::int16_t>(*resource), quantity};
}

void state(Draft& draft, int column, int node, Quantity quantity, Quota value,
           std::optional<ResourceKey> resource = {}) {
  draft.column_of_cell(column, node).statements.push_back(statement(draft, node, quantity, value, resource));
}

void state_globally(Draft& draft, int node, Quantity quantity, Quota value,
                    std::optional<ResourceKey> resource = {}) {
  draft.global_statements.push_back(statement(draft, node, quantity, value, resource));
}

DraftPolicy& policy(Draft& draft, int node) {
  if (node == Draft::kRootNode) throw InputError("the root takes no global settings");
  return draft.policies[node];
}

}  // namespace

CellEditor CellEditor::add_queue(std::string_view name) const {
  return {draft_, column_, draft_->add_cell(column_, node_, name)};
}

CellEditor CellEditor::queue(std::string_view name) const {
  const auto found = find_queue(name);
  return found ? *found : add_queue(name);
}

std::optional<CellEditor> CellEditor::find_queue(std::string_view name) const {
  const auto node = draft_->find_node(node_, name);
  if (!node || !draft_->column(column_).cell(*node).exists) return std::nullopt;
  return CellEditor(draft_, column_, *node);
}

void CellEditor::remove() const { draft_->remove_cell(column_, node_); }

CellEditor CellEditor::guaranteed(Percentage percentage) const {
  state(*draft_, column_, node_, Quantity::kGuaranteed, checked(percentage));
  return *this;
}

CellEditor CellEditor::max(Percentage percentage) const {
  state(*draft_, column_, node_, Quantity::kMax, checked(percentage));
  return *this;
}

CellEditor CellEditor::guaranteed(ResourceKey resource, Quota quota) const {
  state(*draft_, column_, node_, Quantity::kGuaranteed, quota, resource);
  return *this;
}

CellEditor CellEditor::max(ResourceKey resource, Quota quota) const {
  state(*draft_, column_, node_, Quantity::kMax, quota, resource);
  return *this;
}

CellEditor CellEditor::applied(ResourceKey resource, Amount amount) const {
  state(*draft_, column_, node_, Quantity::kApplied, checked(amount), resource);
  return *this;
}

CellEditor CellEditor::used(ResourceKey resource, Amount amount) const {
  state(*draft_, column_, node_, Quantity::kUsed, checked_load(amount), resource);
  return *this;
}

CellEditor CellEditor::pending(ResourceKey resource, Amount amount) const {
  state(*draft_, column_, node_, Quantity::kPending, checked_load(amount), resource);
  return *this;
}

CellEditor CellEditor::clear_guaranteed() const {
  state(*draft_, column_, node_, Quantity::kGuaranteed, Quota());
  return *this;
}

CellEditor CellEditor::clear_max() const {
  state(*draft_, column_, node_, Quantity::kMax, Quota());
  return *this;
}

CellEditor CellEditor::clear_applied() const {
  state(*draft_, column_, node_, Quantity::kApplied, Quota());
  return *this;
}

CellEditor CellEditor::clear_used() const {
  state(*draft_, column_, node_, Quantity::kUsed, Quota());
  return *this;
}

CellEditor CellEditor::clear_pending() const {
  state(*draft_, column_, node_, Quantity::kPending, Quota());
  return *this;
}

CellEditor CellEditor::used_containers(Amount count) const {
  const Amount stated = checked_load(count).amount();
  draft_->column_of_cell(column_, node_).containers_of(node_).used = stated;
  return *this;
}

CellEditor CellEditor::pending_containers(Amount count) const {
  const Amount stated = checked_load(count).amount();
  draft_->column_of_cell(column_, node_).containers_of(node_).pending = stated;
  return *this;
}

CellEditor CellEditor::closed(bool closed) const {
  draft_->column_of_cell(column_, node_).cells[node_].closed = closed;
  return *this;
}

CellEditor CellEditor::frozen(bool frozen) const {
  if (node_ == Draft::kRootNode) throw InputError("freeze the sub-cluster in place of its root queue");
  draft_->column_of_cell(column_, node_).cells[node_].frozen = frozen;
  return *this;
}

CellEditor CellEditor::auto_create(bool auto_create) const {
  draft_->column_of_cell(column_, node_).cells[node_].auto_create = auto_create;
  return *this;
}

std::string CellEditor::path() const { return draft_->path(node_); }

SubClusterEditor SubClusterEditor::capacity(ResourceKey resource, Amount amount) const {
  draft_->set_capacity(column_, resource, amount);
  return *this;
}

SubClusterEditor SubClusterEditor::frozen(bool frozen) const {
  draft_->column(column_).details.frozen = frozen;
  return *this;
}

SubClusterEditor SubClusterEditor::draining(bool draining) const {
  draft_->column(column_).details.draining = draining;
  return *this;
}

SubClusterEditor SubClusterEditor::tied(bool tied) const {
  draft_->column(column_).details.tied = tied;
  return *this;
}

void SubClusterEditor::remove() const { draft_->remove_column(column_); }

GlobalEditor GlobalEditor::queue(std::string_view name) const {
  if (const auto found = find_queue(name)) return *found;
  if (name.find('.') != std::string_view::npos) {
    throw InputError(
        fmt::format("the queue name {} cannot contain a dot; nest the queues instead", in_quotes(name)));
  }
  std::vector<std::string> siblings;
  for (const Node& node : draft_->nodes()) {
    if (node.parent == node_ && node.cell_count > 0) siblings.push_back(node.name);
  }
  throw InputError(fmt::format("the global queue {}.{} exists in no sub-cluster{}",
                               printable(draft_->path(node_)), printable(name),
                               did_you_mean(name, siblings)));
}

std::optional<GlobalEditor> GlobalEditor::find_queue(std::string_view name) const {
  const auto node = draft_->find_node(node_, name);
  if (name == QueueTree::kSelf && draft_->needs_self(node_)) {
    return GlobalEditor(draft_, node ? *node : draft_->add_node(node_, name));
  }
  if (!node || draft_->nodes()[*node].cell_count == 0) return std::nullopt;
  return GlobalEditor(draft_, *node);
}

GlobalEditor GlobalEditor::guaranteed(Percentage percentage) const {
  state_globally(*draft_, node_, Quantity::kGuaranteed, checked(percentage));
  return *this;
}

GlobalEditor GlobalEditor::max(Percentage percentage) const {
  state_globally(*draft_, node_, Quantity::kMax, checked(percentage));
  return *this;
}

GlobalEditor GlobalEditor::guaranteed(ResourceKey resource, Quota quota) const {
  state_globally(*draft_, node_, Quantity::kGuaranteed, quota, resource);
  return *this;
}

GlobalEditor GlobalEditor::max(ResourceKey resource, Quota quota) const {
  state_globally(*draft_, node_, Quantity::kMax, quota, resource);
  return *this;
}

GlobalEditor GlobalEditor::clear_guaranteed() const {
  state_globally(*draft_, node_, Quantity::kGuaranteed, Quota());
  return *this;
}

GlobalEditor GlobalEditor::clear_max() const {
  state_globally(*draft_, node_, Quantity::kMax, Quota());
  return *this;
}

GlobalEditor GlobalEditor::weight(std::optional<double> weight) const {
  if (weight && *weight < 0) throw InputError(fmt::format("a weight of {} cannot be negative", *weight));
  if (weight && *weight != 0 && !(*weight >= limits::kLeastWeight && *weight <= limits::kMostWeight)) {
    throw InputError(
        fmt::format("a weight is 0, or between {} and {}", limits::kLeastWeight, limits::kMostWeight));
  }
  policy(*draft_, node_).weight = weight;
  return *this;
}

GlobalEditor GlobalEditor::pooled(bool pooled) const {
  policy(*draft_, node_).pooled = pooled;
  return *this;
}

GlobalEditor GlobalEditor::allowed(std::optional<std::span<const std::string>> sub_clusters,
                                   std::span<const std::string> absent) const {
  std::optional<std::vector<std::string>> ids;
  if (sub_clusters) {
    for (const std::string& id : *sub_clusters) draft_->known_column(id);
    for (const std::string& id : absent) check_text("sub-cluster id", id);
    ids.emplace(sub_clusters->begin(), sub_clusters->end());
    ids->insert(ids->end(), absent.begin(), absent.end());
  }
  policy(*draft_, node_).allowed = std::move(ids);
  return *this;
}

GlobalEditor GlobalEditor::needs(std::optional<std::span<const ResourceKey>> resources) const {
  std::optional<std::vector<ResourceKey>> keys;
  if (resources) {
    for (const ResourceKey key : *resources) draft_->check_known(key);
    keys.emplace(resources->begin(), resources->end());
  }
  policy(*draft_, node_).needs = std::move(keys);
  return *this;
}

GlobalEditor GlobalEditor::has_needed(std::span<const ResourceKey> resources) const {
  for (const ResourceKey key : resources) draft_->check_known(key);
  policy(*draft_, node_).has_needed.assign(resources.begin(), resources.end());
  return *this;
}

FederationBuilder::FederationBuilder() : draft_(std::make_unique<Draft>()) {}
FederationBuilder::FederationBuilder(const Federation& federation) : FederationBuilder() {
  reopen(*federation.parts_, *draft_);
}
FederationBuilder::FederationBuilder(FederationBuilder&& other) noexcept = default;
FederationBuilder& FederationBuilder::operator=(FederationBuilder&& other) noexcept = default;
FederationBuilder::~FederationBuilder() = default;

FederationBuilder& FederationBuilder::name(std::string_view name) {
  check_text("name", name);
  draft_->name = name;
  return *this;
}

FederationBuilder& FederationBuilder::partition(std::string_view partition) {
  check_text("partition", partition);
  draft_->partition = partition;
  return *this;
}

FederationBuilder& FederationBuilder::fairness(Fairness fairness) {
  draft_->fairness = fairness;
  return *this;
}

FederationBuilder& FederationBuilder::absent_queue(AbsentQueue queue) {
  if (!queue.path.starts_with("root.") || !is_utf8(queue.path))
    throw InputError(fmt::format("{} is no path of a queue", in_quotes(queue.path)));
  draft_->absent_queues[queue.path] = std::move(queue.allowed);
  return *this;
}

FederationBuilder& FederationBuilder::warn(std::string warning) {
  draft_->warnings.push_back(std::move(warning));
  return *this;
}

ResourceKey FederationBuilder::resource(std::string_view name) { return draft_->resource(name); }

SubClusterEditor FederationBuilder::add_sub_cluster(std::string_view id) {
  return {draft_.get(), draft_->add_column(id)};
}

SubClusterEditor FederationBuilder::sub_cluster(std::string_view id) {
  return {draft_.get(), draft_->known_column(id)};
}

std::optional<SubClusterEditor> FederationBuilder::find_sub_cluster(std::string_view id) {
  const auto column = draft_->find_column(id);
  if (!column) return std::nullopt;
  return SubClusterEditor(draft_.get(), *column);
}

Dimensions FederationBuilder::dimensions() const { return draft_->dimensions(); }

Federation FederationBuilder::build() const { return assemble(*draft_); }

}  // namespace fedq
