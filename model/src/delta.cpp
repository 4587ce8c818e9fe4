#include "fedq/model/delta.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/federation_builder.h"
#include "fedq/model/messages.h"

#include "load_update.h"

namespace fedq {
namespace {

/// The names below the root.
std::vector<std::string_view> names_in(std::string_view path) {
  constexpr std::string_view kStart = "root.";
  if (!path.starts_with(kStart)) {
    throw InputError(fmt::format("the queue path {} must begin with \"root.\"", in_quotes(path)));
  }
  std::vector<std::string_view> names;
  for (std::size_t start = kStart.size(); start <= path.size(); start += names.back().size() + 1) {
    names.push_back(path.substr(start, path.find('.', start) - start));
  }
  return names;
}

void remove_queue(SubClusterEditor sub_cluster, std::string_view path) {
  std::optional<CellEditor> cell = sub_cluster.root();
  for (const std::string_view name : names_in(path)) {
    if (cell) cell = cell->find_queue(name);
  }
  if (cell) cell->remove();
}

void change_cell(FederationBuilder& builder, SubClusterEditor sub_cluster, const CellChange& change) {
  CellEditor cell = sub_cluster.root();
  for (const std::string_view name : names_in(change.queue)) cell = cell.queue(name);
  const auto restate = [&](const auto& values, auto clear, auto state) {
    if (!values) return;
    (cell.*clear)();
    for (const auto& [name, value] : *values) (cell.*state)(builder.resource(name), value);
  };
  using StateQuota = CellEditor (CellEditor::*)(ResourceKey, Quota) const;
  restate(change.guaranteed, &CellEditor::clear_guaranteed, StateQuota{&CellEditor::guaranteed});
  restate(change.max, &CellEditor::clear_max, StateQuota{&CellEditor::max});
  restate(change.applied, &CellEditor::clear_applied, &CellEditor::applied);
  restate(change.used, &CellEditor::clear_used, &CellEditor::used);
  restate(change.pending, &CellEditor::clear_pending, &CellEditor::pending);
  if (change.containers)
    cell.used_containers(change.containers->used).pending_containers(change.containers->pending);
  if (change.frozen) cell.frozen(*change.frozen);
  if (change.closed) cell.closed(*change.closed);
  if (change.auto_create) cell.auto_create(*change.auto_create);
}

/// Queues that come again are emptied rather than removed, so that they keep their place among their
/// siblings.
void forget_queues(const Federation& federation, SubClusterId site, SubClusterEditor editor,
                   const SubClusterChange& change) {
  std::set<std::string_view> staying;
  for (const CellChange& cell : change.cells) {
    for (std::string_view path = cell.queue; staying.insert(path).second;)
      path = path.substr(0, path.rfind('.'));
  }
  const auto forget = [&](const auto& self, QueueId parent, CellEditor above) -> void {
    for (const QueueId queue : federation.tree().children(parent)) {
      const std::optional<CellEditor> cell = above.find_queue(federation.tree().name(queue));
      if (!cell || !federation.exists(queue, site)) continue;
      if (!staying.contains(federation.path(queue))) {
        cell->remove();
        continue;
      }
      cell->clear_guaranteed().clear_max().clear_applied().clear_used().clear_pending().frozen(false);
      cell->used_containers(0).pending_containers(0).auto_create(false).closed(false);
      self(self, queue, *cell);
    }
  };
  forget(forget, kRoot, editor.root().auto_create(false).closed(false));
}

void check_ids_differ(const Delta& delta) {
  std::set<std::string_view> ids;
  for (const SubClusterChange& change : delta.sub_clusters) {
    if (!ids.insert(change.id).second) {
      throw InputError(fmt::format("a delta changes the sub-cluster {} twice", in_quotes(change.id)));
    }
  }
}

Federation rebuild(const Federation* before, const Delta& delta) {
  FederationBuilder builder = before != nullptr ? FederationBuilder(*before) : FederationBuilder();
  for (const std::string& id : delta.removed_sub_clusters) {
    if (const auto editor = builder.find_sub_cluster(id)) editor->remove();
  }
  for (const SubClusterChange& change : delta.sub_clusters) {
    const std::optional<SubClusterEditor> known = builder.find_sub_cluster(change.id);
    if (before != nullptr && known) {
      if (change.whole) forget_queues(*before, before->sub_cluster(change.id), *known, change);
      for (const ResourceId resource : before->resources()) {
        if (change.capacity) known->capacity(builder.resource(before->name(resource)), 0);
      }
    }
    apply_change(builder, change);
  }
  return builder.build();
}

}  // namespace

bool SubClusterChange::changes_only_load_fields() const {
  return !whole && !capacity && !frozen && !draining && !tied && !auto_create && !closed &&
         removed_queues.empty() && std::none_of(cells.begin(), cells.end(), [](const CellChange& cell) {
           return cell.guaranteed || cell.max || cell.applied || cell.frozen || cell.auto_create ||
                  cell.closed;
         });
}

void apply_change(FederationBuilder& builder, const SubClusterChange& change) {
  const std::optional<SubClusterEditor> known = builder.find_sub_cluster(change.id);
  const SubClusterEditor editor = known ? *known : builder.add_sub_cluster(change.id);
  if (change.capacity) {
    // Memory and vcores lead, as they do everywhere in YARN.
    std::vector<std::pair<std::string_view, Amount>> capacity(change.capacity->begin(),
                                                              change.capacity->end());
    std::stable_partition(capacity.begin(), capacity.end(), [](const auto& entry) {
      return resolve_alias(entry.first) == kMemoryResource || resolve_alias(entry.first) == "vcores";
    });
    for (const auto& [name, amount] : capacity) editor.capacity(builder.resource(name), amount);
  }
  if (change.frozen) editor.frozen(*change.frozen);
  if (change.draining) editor.draining(*change.draining);
  if (change.tied) editor.tied(*change.tied);
  if (change.closed) editor.root().closed(*change.closed);
  if (change.auto_create) editor.root().auto_create(*change.auto_create);
  for (const std::string& path : change.removed_queues) remove_queue(editor, path);
  for (const CellChange& cell : change.cells) change_cell(builder, editor, cell);
}

Federation apply_delta(const Federation& federation, const Delta& delta) {
  check_ids_differ(delta);
  if (std::optional<Federation> updated = LoadUpdate(federation).apply(delta)) return *std::move(updated);
  return rebuild(&federation, delta);
}

Federation make_federation(const Delta& delta) {
  check_ids_differ(delta);
  return rebuild(nullptr, delta);
}

}  // namespace fedq
