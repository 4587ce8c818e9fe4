#include "queues/edit/fair_settings.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "fedq/io/yarn/file_store.h"
#include "fedq/io/yarn/records.h"
#include "fedq/json/document.h"
#include "fedq/model/error.h"

#include "queues/edit/notes.h"
#include "queues/fair/allocations.h"
#include "queues/java_text.h"

namespace fedq::queues {
namespace {

/// Calls `visit` with the path and the element of each queue below `element`, parents first.
template <typename Element, typename Visit>
void visit_queues(Element& element, const std::string& path, const Visit& visit) {
  for (Element& child : element.children) {
    if (!fair::is_queue_element(child)) continue;
    const auto attribute = child.attributes.find("name");
    const std::string_view name =
        attribute == child.attributes.end() ? "" : fair::trimmed_queue_name(attribute->second);
    const bool is_root = element.name == "allocations" && name == "root";
    const std::string child_path = is_root ? path : fmt::format("{}.{}", path, name);
    visit(child_path, child);
    visit_queues(child, child_path, visit);
  }
}

bool is_directly_in(const XmlElement& element, const XmlComment& comment) {
  return std::ranges::none_of(element.children, [&](const XmlElement& child) {
    return child.whole && child.whole->begin < comment.whole.begin && comment.whole.begin < child.whole->end;
  });
}

/// Java also reads such numbers as `0.1f` and `.1`.
std::string plain_value(std::string_view key, std::string_view text) {
  const bool is_am_share = key == "maxAMShare" || key == "queueMaxAMShareDefault";
  const std::optional<double> number = is_am_share ? java::parse_float(text) : std::nullopt;
  return number ? fmt::format("{}", *number) : std::string(text);
}

void put_back_record(const yarn::QueueRecord& record, XmlElement& queue) {
  std::erase_if(queue.children, [&](const XmlElement& child) { return record.contains(child.name); });
  for (const auto& [key, replaced] : record) {
    if (replaced.was.empty()) continue;
    XmlElement& setting = queue.children.emplace_back();
    setting.name = key;
    setting.text = setting.first_text = replaced.was;
    setting.source_name = queue.source_name;
    setting.line = queue.line;
  }
}

}  // namespace

QueueElements queue_elements(const XmlDocument& document) {
  QueueElements queues;
  visit_queues(document.root, "root",
               [&](const std::string& path, const XmlElement& queue) { queues[path].push_back(&queue); });
  queues["root"].push_back(&document.root);
  return queues;
}

const XmlElement* find_setting(const std::vector<const XmlElement*>& queue, std::string_view key) {
  const XmlElement* last = nullptr;
  for (const XmlElement* const element : queue) {
    for (const XmlElement& child : element->children) last = child.name == key ? &child : last;
  }
  return last;
}

const XmlComment* find_note(const XmlDocument& document, const std::vector<const XmlElement*>& queue,
                            std::string_view key) {
  const XmlComment* last = nullptr;
  for (const XmlElement* const element : queue) {
    for (const XmlComment& comment : comments_in(document, element->content.value_or(ByteRange())))
      last = note_in(comment, key) && is_directly_in(*element, comment) ? &comment : last;
  }
  return last;
}

yarn::Properties fair_settings(const XmlDocument& document) {
  yarn::Properties settings;
  for (const auto& [path, elements] : queue_elements(document)) {
    for (const XmlElement* const element : elements) {
      for (const XmlElement& child : element->children) {
        if (const std::string_view text = json::trimmed(child.first_text); !text.empty())
          settings[yarn::property_name(path, child.name)] = plain_value(child.name, text);
      }
    }
    settings[yarn::property_name(path, yarn::kDeclaredKey)] = "true";
    const std::string_view key = path == "root" ? yarn::kRunKey : yarn::kBaselineKey;
    if (const XmlComment* const note = find_note(document, elements, key))
      settings[yarn::property_name(path, key)] = note_in(*note, key).value_or("");
  }
  return settings;
}

std::optional<XmlDocument> fair_baseline(const XmlDocument& document) try {
  const auto is_record = [](const XmlComment& each) { return note_in(each, yarn::kBaselineKey).has_value(); };
  if (std::ranges::none_of(document.comments, is_record)) return std::nullopt;
  const yarn::Records records = yarn::read_records(fair_settings(document));
  XmlDocument baseline = document;
  baseline.comments.clear();
  visit_queues(baseline.root, "root", [&](const std::string& path, XmlElement& queue) {
    if (records.contains(path)) put_back_record(records.at(path), queue);
  });
  return baseline;
} catch (const ClusterError& error) {
  throw InputError(fmt::format("{}: {}", document.root.place(), error.what()));
}

}  // namespace fedq::queues
