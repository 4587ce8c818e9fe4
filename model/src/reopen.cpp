// Turns a federation's matrices back into the statements that made them.
#include "fedq/model/matrices.h"

#include "draft.h"
#include "federation_parts.h"

namespace fedq {
namespace {

class Reopening {
 public:
  Reopening(const Federation::Parts& parts, Draft& draft)
      : parts_(parts),
        tree_(parts.tree),
        draft_(draft),
        planes_(static_cast<std::int16_t>(parts.resources.size())) {}

  // The draft is empty, so nodes, columns and resource keys get the same numbers as the federation's ids.
  void run() {
    draft_.name = parts_.name;
    draft_.partition = parts_.partition;
    draft_.fairness = parts_.fairness;
    draft_.warnings = parts_.lasting_warnings;
    for (const auto& [path, allowed] : parts_.absent_queues) draft_.absent_queues[path] = allowed;
    for (const std::string& name : parts_.resources) draft_.resource(name);
    for (const QueueId queue : tree_.queues()) {
      if (queue != kRoot) draft_.add_node(index(tree_.parent(queue)), tree_.name(queue));
    }
    for (const SubCluster& details : parts_.sub_clusters) restate_sub_cluster(details);
    for (const QueueId queue : tree_.queues()) restate_global(queue);
    restate_dormant();
  }

 private:
  void restate_sub_cluster(const SubCluster& details) {
    const int place = draft_.add_column(details.id);
    Column& column = draft_.column(place);
    column.details = details;
    column.cells[0].auto_create = parts_.flags->auto_create(0, place);
    column.cells[0].closed = parts_.flags->closed(0, place);
    for (std::int16_t plane = 0; plane < planes_; ++plane) {
      draft_.set_capacity(place, ResourceKey{plane}, parts_.quotas[plane]->capacity[place]);
    }
    for (int row = 1; row < tree_.size(); ++row) {
      const QueueId queue{row};
      if (!parts_.flags->exists(row, place)) continue;
      if (tree_.name(queue) == QueueTree::kSelf) {
        restate_load(column, place, row, index(tree_.parent(queue)));
        continue;
      }
      draft_.add_cell(place, index(tree_.parent(queue)), tree_.name(queue));
      column.cells[row].frozen = parts_.flags->frozen(row, place);
      column.cells[row].auto_create = parts_.flags->auto_create(row, place);
      column.cells[row].closed = parts_.flags->closed(row, place);
      restate(column.statements, place, queue, Quantity::kGuaranteed,
              [&](const Quotas& quotas) { return Quota::from_word(quotas.guaranteed(row, place)); });
      restate(column.statements, place, queue, Quantity::kMax,
              [&](const Quotas& quotas) { return Quota::from_word(quotas.max(row, place)); });
      restate(column.statements, place, queue, Quantity::kApplied, [&](const Quotas& quotas) {
        return quotas.applied.size() == 0 ? Quota() : Quota::from_word(quotas.applied(row, place));
      });
      if (tree_.is_leaf(queue)) restate_load(column, place, row, row);
    }
  }

  void restate(std::vector<Statement>& statements, int place, QueueId queue, Quantity quantity,
               const auto& quota_in) const {
    const Dormant& dormant = *parts_.dormant;
    Quota blanket;
    if (quantity <= Quantity::kMax && dormant.blanket[dormant.blanket_index(queue, place, quantity)]) {
      // Single resources may have been restated since; the first percentage left stands for the blanket one.
      for (int plane = 0; plane < planes_ && !blanket.is_stated(); ++plane) {
        if (const Quota quota = quota_in(*parts_.quotas[plane]); quota.is_percentage()) blanket = quota;
      }
      statements.push_back({blanket, index(queue), Statement::kEveryResource, quantity});
    }
    for (std::int16_t plane = 0; plane < planes_; ++plane) {
      const Quota quota = quota_in(*parts_.quotas[plane]);
      if (quota != blanket) statements.push_back({quota, index(queue), plane, quantity});
    }
  }

  void restate_load(Column& column, int place, int row, int node) const {
    if (parts_.containers)
      column.containers_of(node) = (*parts_.containers)[row * parts_.sub_clusters.size() + place];
    for (std::int16_t plane = 0; plane < planes_; ++plane) {
      const Load& load = *parts_.loads[plane];
      if (const Amount used = load.used(row, place); used > 0) {
        column.statements.push_back({Quota::of(used), node, plane, Quantity::kUsed});
      }
      if (const Amount pending = load.pending(row, place); pending > 0) {
        column.statements.push_back({Quota::of(pending), node, plane, Quantity::kPending});
      }
    }
  }

  void restate_global(QueueId queue) {
    restate(draft_.global_statements, Dormant::kGlobal, queue, Quantity::kGuaranteed,
            [&](const Quotas& quotas) { return quotas.global_guaranteed[index(queue)]; });
    restate(draft_.global_statements, Dormant::kGlobal, queue, Quantity::kMax,
            [&](const Quotas& quotas) { return quotas.global_max[index(queue)]; });

    const GlobalPolicy& policy = (*parts_.policies)[index(queue)];
    if (policy == GlobalPolicy()) return;
    DraftPolicy& stated = draft_.policies[index(queue)] = {.weight = policy.weight, .pooled = policy.pooled};
    if (policy.allowed) {
      stated.allowed = policy.absent_allowed;
      for (const SubClusterId id : *policy.allowed)
        stated.allowed->push_back(parts_.sub_clusters[index(id)].id);
    }
    if (policy.needs) {
      stated.needs.emplace();
      for (const ResourceId id : *policy.needs) stated.needs->push_back(static_cast<ResourceKey>(index(id)));
      for (const std::string& name : policy.absent_needs) stated.needs->push_back(draft_.resource(name));
    }
    for (const std::string& name : policy.has_needed) stated.has_needed.push_back(draft_.resource(name));
  }

  void restate_dormant() {
    for (const auto& [key, value] : parts_.dormant->statements) {
      const auto& [place, queue, quantity, name] = key;
      (place == Dormant::kGlobal ? draft_.global_statements : draft_.column(place).statements)
          .push_back({value, index(queue), static_cast<std::int16_t>(draft_.resource(name)), quantity});
    }
  }

  const Federation::Parts& parts_;
  const QueueTree& tree_;
  Draft& draft_;
  std::int16_t planes_;
};

}  // namespace

void reopen(const Federation::Parts& parts, Draft& draft) { Reopening(parts, draft).run(); }

}  // namespace fedq
