#include "fedq/model/federation_builder.h"

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/inferred_fairness.h"
#include "fedq/model/messages.h"

#include "build/assemble.h"
#include "build/load_update.h"
#include "build/tidy.h"
#include "build/unroutable.h"
#include "federation/parts.h"

namespace fedq {

FederationBuilder::FederationBuilder() : statements_(std::make_unique<model::Statements>()) {}
FederationBuilder::FederationBuilder(const Federation& federation)
    : statements_(std::make_unique<model::Statements>(federation.parts().statements)), base_(federation) {}
FederationBuilder::FederationBuilder(const FederationBuilder& other)
    : statements_(std::make_unique<model::Statements>(*other.statements_)), base_(other.base_) {}
FederationBuilder::FederationBuilder(FederationBuilder&& other) noexcept = default;
FederationBuilder& FederationBuilder::operator=(FederationBuilder&& other) noexcept = default;
FederationBuilder::~FederationBuilder() = default;

FederationBuilder& FederationBuilder::name(std::string_view name) {
  model::check_text("name", name);
  statements_->edit().name = name;
  return *this;
}

FederationBuilder& FederationBuilder::partition(std::string_view partition) {
  model::check_text("partition", partition);
  statements_->edit().partition = partition;
  return *this;
}

FederationBuilder& FederationBuilder::fairness(Fairness fairness) {
  statements_->fairness = fairness;
  statements_->is_fairness_chosen = true;
  return *this;
}

FederationBuilder& FederationBuilder::time(std::optional<Time> time) {
  statements_->time = time;
  return *this;
}

FederationBuilder& FederationBuilder::unroutable_work(std::vector<UnroutableWork> work) {
  for (const UnroutableWork& each : work) model::check_unroutable_work(each);
  statements_->edit().unroutable_work = std::move(work);
  return *this;
}

FederationBuilder& FederationBuilder::absent_queue(AbsentQueue queue) {
  if (!queue.path.starts_with("root.") || !is_utf8(queue.path))
    throw InputError(fmt::format("{} is no path of a queue", in_quotes(queue.path)));
  statements_->edit().absent_queues[queue.path] = std::move(queue.allowed);
  return *this;
}

FederationBuilder& FederationBuilder::warn(std::string warning) {
  statements_->edit().warnings.push_back(std::move(warning));
  return *this;
}

ResourceKey FederationBuilder::resource(std::string_view name) {
  const auto known = statements_->structure().resource_names.find(resolve_alias(name));
  return known ? *known : statements_->edit().resource_names.add(resolve_alias(name));
}

bool FederationBuilder::has_resource(std::string_view name) const {
  const model::Structure& structure = statements_->structure();
  const auto key = structure.resource_names.find(resolve_alias(name));
  return key && std::ranges::count(structure.resources(), *key) > 0;
}

SubClusterEditor FederationBuilder::add_sub_cluster(std::string_view id) {
  return {statements_.get(), statements_->add_sub_cluster(id)};
}

SubClusterEditor FederationBuilder::sub_cluster(std::string_view id) {
  return {statements_.get(), statements_->structure().slot_of(id)};
}

std::optional<SubClusterEditor> FederationBuilder::find_sub_cluster(std::string_view id) {
  const auto slot = statements_->structure().find_sub_cluster(id);
  if (!slot) return std::nullopt;
  return SubClusterEditor(statements_.get(), *slot);
}

Dimensions FederationBuilder::dimensions() const { return statements_->structure().dimensions(); }

void FederationBuilder::sort(std::span<const std::string> sub_clusters) {
  model::sort(*statements_, sub_clusters);
}

void FederationBuilder::compact() {
  // What was stated since `base_` can no longer be told from the rest.
  base_.reset();
  statements_->seal();
}

Federation FederationBuilder::build() const& { return FederationBuilder(*this).build(); }

Federation FederationBuilder::build() && {
  std::optional<Federation> updated = base_ ? model::update_load(*base_, *statements_) : std::nullopt;
  return updated ? *std::move(updated) : model::assemble(std::move(*statements_));
}

Federation with_fairness(const Federation& federation, std::optional<Fairness> fairness) {
  const auto has_it = [&](const Federation& partition) {
    return partition.fairness() == fairness && has_chosen_fairness(partition);
  };
  if (!fairness || (has_it(federation) && std::ranges::all_of(federation.partitions(), has_it)))
    return federation;
  auto parts = std::make_shared<Federation::Parts>(federation.parts());
  parts->statements.fairness = *fairness;
  parts->statements.is_fairness_chosen = true;
  for (Federation& other : parts->statements.partitions) other = with_fairness(other, fairness);
  return Federation(std::move(parts));
}

bool has_chosen_fairness(const Federation& federation) {
  return federation.parts().statements.is_fairness_chosen;
}

Federation with_inferred_fairness(const Federation& federation, Fairness fairness) {
  auto parts = std::make_shared<Federation::Parts>(federation.parts());
  parts->statements.fairness = fairness;
  parts->statements.is_fairness_chosen = false;
  return Federation(std::move(parts));
}

}  // namespace fedq
