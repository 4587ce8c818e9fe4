// What a delta means. `apply_change` is the only code that reads one.
#include "fedq/model/delta.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/federation_builder.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"
#include "fedq/model/scheduler_rules.h"

#include "build/structure.h"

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

/// Lays the settings that `change` sets over `settings`, and returns whether it sets any.
bool lay_settings_over(auto& settings, const auto& change) {
  bool sets_any = false;
  const auto lay_over = [&](std::string_view /*key*/, auto& value, const auto& changed) {
    if (changed) value = *changed;
    sets_any = sets_any || changed;
  };
  for_each_setting(settings, lay_over, change);
  return sets_any;
}

void change_settings(const auto& editor, const auto& change) {
  if (auto settings = editor.settings(); lay_settings_over(settings, change)) editor.settings(settings);
}

void remove_queue(SubClusterEditor sub_cluster, std::string_view path) {
  std::optional<CellEditor> cell = sub_cluster.root();
  for (const std::string_view name : names_in(path)) {
    if (cell) cell = cell->find_queue(name);
  }
  if (cell) cell->remove();
}

/// The name for every resource sorts first, so the others replace it.
void state_quotas(FederationBuilder& builder, const QuotaMap& quotas, const auto& state) {
  for (const auto& [name, quota] : quotas) {
    if (name == kEveryResource && quota.is_percentage()) {
      state(quota.percentage());
    } else {
      state(builder.resource(name), quota);
    }
  }
}

void change_cell(FederationBuilder& builder, SubClusterEditor sub_cluster, const CellChange& change) {
  CellEditor cell = sub_cluster.root();
  for (const std::string_view name : names_in(change.queue)) cell = cell.queue(name);
  const auto restate = [&](const auto& values, auto clear, auto state) {
    if (!values) return;
    (cell.*clear)();
    for (const auto& [name, value] : *values) (cell.*state)(builder.resource(name), value);
  };
  if (change.guaranteed) {
    cell.clear_guaranteed();
    state_quotas(builder, *change.guaranteed, [&](auto... stated) { cell.guaranteed(stated...); });
  }
  if (change.max) {
    cell.clear_max();
    state_quotas(builder, *change.max, [&](auto... stated) { cell.max(stated...); });
  }
  restate(change.min, &CellEditor::clear_min, &CellEditor::min);
  restate(change.applied, &CellEditor::clear_applied, &CellEditor::applied);
  restate(change.applied_max, &CellEditor::clear_applied_max, &CellEditor::applied_max);
  restate(change.used, &CellEditor::clear_used, &CellEditor::used);
  restate(change.pending, &CellEditor::clear_pending, &CellEditor::pending);
  if (change.containers)
    cell.used_containers(change.containers->used).pending_containers(change.containers->pending);
  change_settings(cell, change);
}

void change_capacity(FederationBuilder& builder, SubClusterEditor sub_cluster, const AmountMap& amounts) {
  std::vector<std::pair<std::string_view, Amount>> capacity(amounts.begin(), amounts.end());
  std::ranges::stable_sort(capacity, model::is_listed_before, [](const auto& entry) { return entry.first; });
  sub_cluster.clear_capacity();
  for (const auto& [name, amount] : capacity) sub_cluster.capacity(builder.resource(name), amount);
}

Federation build_after(FederationBuilder builder, const Delta& delta) {
  std::set<std::string_view> ids;
  for (const SubClusterChange& change : delta.sub_clusters) {
    if (!ids.insert(change.id).second) {
      throw InputError(fmt::format("a delta changes the sub-cluster {} twice", in_quotes(change.id)));
    }
  }
  for (const std::string& id : delta.removed_sub_clusters) {
    if (const auto editor = builder.find_sub_cluster(id)) editor->remove();
  }
  for (const SubClusterChange& change : delta.sub_clusters) apply_change(builder, change);
  return std::move(builder).build();
}

/// Empty if the partition has no sub-cluster left.
std::optional<Federation> after_removals(const Federation& partition, const Delta& delta) {
  const auto ids = partition.sub_clusters();
  const auto removed = std::count_if(ids.begin(), ids.end(), [&](SubClusterId id) {
    return std::ranges::count(delta.removed_sub_clusters, partition.name(id)) > 0;
  });
  if (removed == 0) return partition;
  if (removed == ids.size()) return std::nullopt;
  return build_after(FederationBuilder(partition), {.removed_sub_clusters = delta.removed_sub_clusters});
}

}  // namespace

bool SubClusterChange::changes_only_load_fields() const {
  return changes_only_load_and_rules(*this) && std::ranges::none_of(cells, [](const CellChange& cell) {
           CellSettings settings;
           return lay_settings_over(settings, cell);
         });
}

bool changes_only_load_and_rules(const SubClusterChange& change) {
  SubClusterSettings own_settings;
  if (change.whole || change.capacity || change.auto_create || change.closed ||
      !change.removed_queues.empty())
    return false;
  return !lay_settings_over(own_settings, change) &&
         std::ranges::none_of(change.cells, [](const CellChange& cell) {
           return cell.guaranteed || cell.max || cell.min || cell.applied || cell.applied_max ||
                  cell.frozen || cell.auto_create || cell.closed || cell.unlabelled || cell.default_label;
         });
}

void apply_change(FederationBuilder& builder, const SubClusterChange& change) {
  const std::optional<SubClusterEditor> known = builder.find_sub_cluster(change.id);
  const SubClusterEditor editor = known ? *known : builder.add_sub_cluster(change.id);
  if (change.whole) editor.clear_queues();
  if (change.capacity) change_capacity(builder, editor, *change.capacity);
  change_settings(editor, change);
  change_settings(editor.root(), CellChange{.auto_create = change.auto_create, .closed = change.closed});
  for (const std::string& path : change.removed_queues) remove_queue(editor, path);
  for (const CellChange& cell : change.cells) change_cell(builder, editor, cell);
}

Federation apply_delta(const Federation& federation, const Delta& delta) {
  if (federation.partitions().empty() && !delta.partition)
    return build_after(FederationBuilder(federation), delta);
  const std::string changed =
      only_partition(federation, delta.partition.value_or(federation.partition())).partition();
  std::vector<Federation> others;
  for (const Federation& other : federation.partitions()) {
    if (other.partition() == changed) {
      others.push_back(build_after(FederationBuilder(other), delta));
    } else if (std::optional<Federation> rest = after_removals(other, delta)) {
      others.push_back(*std::move(rest));
    }
  }
  const Delta removals{.removed_sub_clusters = delta.removed_sub_clusters};
  return with_partitions(
      build_after(FederationBuilder(federation), federation.partition() == changed ? delta : removals),
      std::move(others));
}

Federation make_federation(const Delta& delta) {
  FederationBuilder builder;
  builder.partition(delta.partition.value_or(""));
  return build_after(std::move(builder), delta);
}

}  // namespace fedq
