#include "scenario/global_section.h"

#include <unordered_set>

#include "fedq/json/shared_rules.h"

#include "scenario/settings.h"

namespace fedq::scenario {
namespace {

using json::Value;

void read_allowed(Value list, GlobalEditor editor, const GlobalNames& names) {
  std::vector<std::string> ids;
  std::vector<std::string> absent;
  for (const Value id : list.elements()) (names.has_sub_cluster(id) ? ids : absent).emplace_back(id.text());
  editor.allowed(list ? std::optional<std::span<const std::string>>(ids) : std::nullopt, absent);
}

std::vector<ResourceKey> read_resources(Value list, FederationBuilder& builder) {
  std::vector<ResourceKey> resources;
  for (const Value name : list.elements()) {
    const std::string_view text = name ? name.text() : "";
    resources.push_back(name.blame([&] { return builder.resource(text); }));
  }
  return resources;
}

void read_needs(Value list, GlobalEditor editor, FederationBuilder& builder) {
  const std::vector<ResourceKey> resources = read_resources(list, builder);
  editor.needs(list ? std::optional<std::span<const ResourceKey>>(resources) : std::nullopt);
}

/// A queue can be gone with the only sub-cluster that it is allowed in. It must not then go elsewhere.
/// `allowed` is the nearest list above it, if that is an absent queue's too.
void read_absent_queue(Value queue, const std::string& parent_path, Value allowed,
                       FederationBuilder& builder) {
  const Value name = json::object(queue).require(queue.find("name"), "name");
  AbsentQueue absent{.path = parent_path + '.' + std::string(name.text())};
  if (const Value own = queue.find("allowed")) allowed = own;
  for (const Value child : queue.find("children").elements())
    read_absent_queue(child, absent.path, allowed, builder);
  for (const Value id : allowed.elements()) absent.allowed.emplace_back(id.text());
  if (allowed) name.blame([&] { builder.absent_queue(std::move(absent)); });
}

void read_queues(Value list, GlobalEditor parent, const std::string& parent_path, ResourceMaps& maps,
                 const GlobalNames& names) {
  std::unordered_set<std::string_view> siblings;
  for (const Value queue : list.elements()) {
    const auto members = members_of<GlobalSettings>(
        json::object(queue), {"name", "guaranteed", "max", "allowed", "needs", "hasNeeded", "children"});
    const auto& [name, guaranteed, max, allowed, needs, has_needed, children] = members.others;
    if (!siblings.insert(queue.require(name, "name").text()).second) name.refuse("this queue is repeated");
    const std::string path = parent_path + '.' + std::string(name.text());
    const std::optional<GlobalEditor> editor =
        names.is_gone && names.is_gone(path) ? std::nullopt : names.find_queue(parent, name);
    if (!editor) {
      read_absent_queue(queue, parent_path, Value(), maps.builder());
      continue;
    }
    maps.read_quotas(guaranteed, max, *editor);
    members.state_settings(*editor);
    if (!allowed.is_absent()) read_allowed(allowed, *editor, names);
    if (!needs.is_absent()) read_needs(needs, *editor, maps.builder());
    if (!has_needed.is_absent()) editor->has_needed(read_resources(has_needed, maps.builder()));
    read_queues(children, *editor, path, maps, names);
  }
}

void read_rules(Value list, GlobalEditor parent, const std::string& parent_path, FederationBuilder& builder,
                const GlobalNames& names) {
  for (const Value queue : list.elements()) {
    const Value name = queue.find("name");
    const std::optional<GlobalEditor> editor = names.find_queue(parent, name);
    if (!editor) {
      read_absent_queue(queue, parent_path, Value(), builder);
      continue;
    }
    if (const Value allowed = queue.find("allowed")) read_allowed(allowed, *editor, names);
    if (const Value needs = queue.find("needs")) read_needs(needs, *editor, builder);
    read_rules(queue.find("children"), *editor, parent_path + '.' + std::string(name.text()), builder, names);
  }
}

}  // namespace

GlobalNames names_known_to(FederationBuilder& builder) {
  const auto find_queue = [](GlobalEditor parent, Value name) {
    const std::string_view text = name.text();
    return name.blame([&] { return parent.queue(text); });
  };
  const auto require_sub_cluster = [&builder](Value id) {
    const std::string_view text = id ? id.text() : "";
    id.blame([&] { builder.sub_cluster(text); });
    return true;
  };
  return {find_queue, require_sub_cluster};
}

void read_global_rules(Value global, FederationBuilder& builder, const GlobalNames& names) {
  read_rules(global.fields({"queues"})[0], builder.global_root(), "root", builder, names);
}

void read_global_section(Value global, ResourceMaps& maps, const GlobalNames& names) {
  read_queues(global.fields({"queues"})[0], maps.builder().global_root(), "root", maps, names);
}

}  // namespace fedq::scenario
