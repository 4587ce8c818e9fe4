#include "config/additions.h"

#include <optional>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "fedq/model/messages.h"

#include "scenario/global_section.h"

namespace fedq {
namespace {

/// The cell at a path that begins with `root`.
std::optional<CellEditor> find_cell(SubClusterEditor sub_cluster, std::string_view path) {
  std::optional<CellEditor> cell = sub_cluster.root();
  for (std::size_t dot = path.find('.'); cell && dot != std::string_view::npos; dot = path.find('.')) {
    path.remove_prefix(dot + 1);
    cell = cell->find_queue(path.substr(0, path.find('.')));
  }
  return cell;
}

void pass_on(const CappedWarnings& warnings, FederationBuilder& builder) {
  for (std::string& warning : warnings.sentences()) builder.warn(std::move(warning));
}

void state_marks(FederationBuilder& builder, const std::vector<SubCluster>& marked) {
  for (const SubCluster& marks : marked) {
    if (const auto editor = builder.find_sub_cluster(marks.id))
      editor->frozen(marks.frozen).draining(marks.draining);
  }
}

/// Returns a warning for each path that the sub-cluster does not have.
CappedWarnings state_auto_create(FederationBuilder& builder, const std::string& id,
                                 const std::vector<std::string>& paths) {
  CappedWarnings missing(fmt::format("queues in the autoCreate of {} that it does not have", printable(id)));
  const std::optional<SubClusterEditor> sub_cluster = builder.find_sub_cluster(id);
  if (!sub_cluster) return missing;
  for (const std::string& path : paths) {
    if (const std::optional<CellEditor> cell = find_cell(*sub_cluster, path)) {
      cell->auto_create(true);
    } else {
      missing.add([&] {
        return fmt::format("{}: autoCreate lists {}, which is no queue there now", printable(id),
                           in_quotes(path));
      });
    }
  }
  return missing;
}

auto presence_in(FederationBuilder& builder) {
  return [&builder](json::Value id) { return builder.find_sub_cluster(id.text()).has_value(); };
}

/// `where` says which sub-clusters a missing queue was looked for in.
void state_global(FederationBuilder& builder, json::Value global, std::string_view where) {
  CappedWarnings missing("global queues that no sub-cluster has now");
  const auto find_queue = [&](GlobalEditor parent, json::Value name) -> std::optional<GlobalEditor> {
    try {
      return parent.queue(name.text());
    } catch (const InputError& error) {
      missing.add([&] { return fmt::format("{} is ignored: {}{}", name.place(), where, error.what()); });
      return std::nullopt;
    }
  };
  scenario::ResourceMaps maps(builder);
  scenario::read_global_section(global, maps, {find_queue, presence_in(builder)});
  pass_on(missing, builder);
  pass_on(maps.decimal_units(), builder);
}

}  // namespace

void ConfigAdditions::add_to_top_level(FederationBuilder& builder) const {
  state_marks(builder, marked);
  for (const auto& [id, paths] : auto_create) pass_on(state_auto_create(builder, id, paths), builder);
  state_global(builder, global, "");
}

/// A sub-cluster that lacks the label has only its root here, so only the top level can tell that one of its
/// own names is wrong.
void ConfigAdditions::add_to_label(FederationBuilder& builder, const std::string& label) const {
  state_marks(builder, marked);
  for (const auto& [id, paths] : auto_create) state_auto_create(builder, id, paths);
  const auto find_queue = [](GlobalEditor parent, json::Value name) {
    return parent.find_queue(name.text());
  };
  scenario::read_global_rules(global, builder, {find_queue, presence_in(builder)});
  if (const auto own = global_of_partition.find(label); own != global_of_partition.end())
    state_global(builder, own->second, "where this partition is, ");
}

}  // namespace fedq
