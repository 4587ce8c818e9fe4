#include "queues/edit/rewriting.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fedq/io/yarn/file_store.h"
#include "fedq/io/yarn/records.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "queues/capacity/capacity_file.h"
#include "queues/edit/capacity_edits.h"
#include "queues/edit/fair_edits.h"
#include "queues/edit/fair_settings.h"

namespace fedq::queues {
namespace {

bool is_allocation_file(const XmlText& text) { return kind_of_file(text) == yarn::SchedulerKind::kFair; }

yarn::Properties settings_as_written(const XmlText& text) {
  return is_allocation_file(text) ? fair_settings(text.document()) : capacity_settings(text.document());
}

/// The names of those whose original markup is in a note.
std::set<std::string> settings_with_notes(const XmlText& text) {
  std::set<std::string> names;
  const auto look_at = [&](const std::string& name, const XmlElement* element) {
    if (element != nullptr && original_markup(text, *element)) names.insert(name);
  };
  if (is_allocation_file(text)) {
    for (const auto& [path, queue] : queue_elements(text.document())) {
      for (const std::string_view key : {yarn::kMinResourcesKey, yarn::kMaxResourcesKey})
        look_at(yarn::property_name(path, key), find_setting(queue, key));
    }
    return names;
  }
  for (const auto& [name, elements] : xml_properties(text.document()).elements) {
    look_at(name, elements.property);
    look_at(name, elements.value);
  }
  return names;
}

void require_settings(const XmlText& text, const yarn::Properties& wanted) {
  const yarn::Properties found = settings_in(text);
  const auto value = [](const yarn::Properties& settings, const std::string& name) {
    return settings.contains(name) ? in_quotes(settings.at(name)) : "unset";
  };
  const auto [left, right] = std::ranges::mismatch(found, wanted);
  if (left == found.end() && right == wanted.end()) return;
  const bool is_left = right == wanted.end() || (left != found.end() && left->first < right->first);
  const std::string& name = is_left ? left->first : right->first;
  throw InputError(fmt::format(
      "{} would be {} and not {}, since it is repeated or follows another setting through a ${{variable}}",
      printable(name.starts_with(yarn::kPropertyPrefix) ? name.substr(yarn::kPropertyPrefix.size()) : name),
      value(found, name), value(wanted, name)));
}

}  // namespace

yarn::SchedulerKind kind_of_file(const XmlText& text) {
  const XmlElement& root = text.document().root;
  if (root.name == "allocations") return yarn::SchedulerKind::kFair;
  if (root.name == "configuration") return yarn::SchedulerKind::kCapacity;
  throw InputError(
      fmt::format("{}: the top-level element is <{}>, and should be <configuration> or <allocations>",
                  root.place(), printable(root.name)));
}

yarn::Properties settings_in(const XmlText& text) {
  yarn::Properties settings = settings_as_written(text);
  const std::optional<XmlText> original = with_original_markup(text);
  if (!original) return settings;
  const yarn::Properties meant = settings_as_written(*original);
  const std::set<std::string> noted = settings_with_notes(text);
  for (auto& [queue, record] : yarn::read_records(settings)) {
    for (auto& [key, replaced] : record) {
      if (noted.contains(yarn::property_name(queue, key))) replaced.was = yarn::setting(meant, queue, key);
    }
    settings[yarn::property_name(queue, yarn::kBaselineKey)] = yarn::to_text(record);
  }
  return settings;
}

XmlText rewritten(const XmlText& text, std::span<const yarn::SettingChange> changes) {
  const yarn::Properties settings = settings_in(text);
  const bool is_fair = is_allocation_file(text);
  const std::vector<yarn::SettingChange> all =
      is_fair ? std::vector(changes.begin(), changes.end()) : yarn::with_promises(changes);
  const SettingEdits edits = edits_for(settings, all);
  XmlText result = is_fair ? with_fair_edits(text, edits) : with_capacity_edits(text, edits);
  require_settings(result, yarn::changed(settings, all));
  return result;
}

}  // namespace fedq::queues
