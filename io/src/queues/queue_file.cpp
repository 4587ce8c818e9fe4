// Tells the three kinds of file apart by their content, and hands each to its reader.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "fedq/io/queues.h"
#include "fedq/io/sent_queues.h"
#include "fedq/json/document.h"
#include "fedq/json/shared_rules.h"
#include "fedq/model/system_fault.h"

#include "file_kind.h"
#include "queues/capacity/capacity_file.h"
#include "queues/fair/fair_file.h"
#include "queues/reading_cost.h"
#include "queues/xml.h"

namespace fedq {
namespace {

using queues::XmlElement;

constexpr std::string_view kRootQueuePrefix = "yarn.scheduler.capacity.root.";
constexpr std::size_t kQuotedStart = 24;

bool is_queue_property(std::string_view name) { return json::trimmed(name).starts_with(kRootQueuePrefix); }

bool has_queue_property(const XmlElement& element) {
  const auto attribute = element.attributes.find("name");
  return (element.name == "name" && is_queue_property(element.text)) ||
         (attribute != element.attributes.end() && is_queue_property(attribute->second)) ||
         std::ranges::any_of(element.children, has_queue_property);
}

[[noreturn]] void refuse_settings_without_queues(std::string_view source_name) {
  throw InputError(fmt::format(
      "{}: has no queues, since no property begins with {} A yarn-site.xml or a /conf page has none; give "
      "capacity-scheduler.xml, the reply of /ws/v1/cluster/scheduler-conf, or a Fair Scheduler's allocation "
      "file",
      printable(source_name), kRootQueuePrefix));
}

void spend_on_properties(const yarn::Properties& written, std::string_view source_name,
                         const ReadingBudget& spend) {
  spend(queues::variables_cost(written));
  yarn::Properties replaced;
  try {
    replaced = queues::with_variables_replaced(written);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", printable(source_name), error.what()));
  }
  spend(queues::properties_cost(replaced));
}

QueueFile queue_file_of_xml(const queues::XmlDocument& document, std::string_view source_name,
                            const ReadingBudget& spend) {
  const XmlElement& root = document.root;
  if (root.name == "allocations") {
    if (spend) spend(queues::allocations_cost(root));
    return queues::fair_scheduler_file(document);
  }
  if (root.name != "configuration") {
    KindCheck(FileKind::kQueues, fmt::format("<{}>", root.name), source_name).refuse_other_kind();
    throw InputError(fmt::format(
        "{}: the root element is <{}>, but the Capacity Scheduler's is <configuration> and the Fair "
        "Scheduler's is <allocations>",
        root.place(), printable(root.name)));
  }
  if (!has_queue_property(root)) refuse_settings_without_queues(source_name);
  if (spend) spend_on_properties(queues::xml_properties(document).values, source_name, spend);
  return queues::capacity_scheduler_file(document);
}

/// Some serialisers send a value that looks like a number or a boolean without its quotes.
std::string property_value(json::Value value) {
  if (value.is_array() || value.is_object()) value.refuse("expected a string");
  if (value.type() == json::Type::kTrue) return "true";
  return std::string(value.type() == json::Type::kFalse ? "false" : value.untrimmed_text());
}

/// `scheduler-conf` has `property` and `name`, and /conf has `properties` and `key`. A list of one may be
/// bare.
yarn::Properties properties_in(json::Value root) {
  if (const json::Value wrapped = root.fields({"configuration"}, json::OtherKeys::kIgnore)[0])
    root = json::object(wrapped);
  const auto [stored, site] = root.fields({"property", "properties"}, json::OtherKeys::kIgnore);
  const json::Value list = site ? site : root.require(stored, "property");
  yarn::Properties properties;
  const auto add = [&](json::Value entry) {
    const auto [name, key, value] =
        json::object(entry).fields({"name", "key", "value"}, json::OtherKeys::kIgnore);
    const std::string_view own_name = (key ? key : entry.require(name, "name")).text();
    // Hadoop takes an empty value for none.
    if (std::string text = property_value(value); !text.empty())
      properties[std::string(own_name)] = std::move(text);
  };
  if (list.is_object()) {
    add(list);
  } else {
    for (const json::Value entry : list.elements()) add(entry);
  }
  return properties;
}

QueueFile queue_file_of_json(json::Text text, std::string_view source_name, const ReadingBudget& spend) {
  const KindCheck check(FileKind::kQueues, {text.data(), text.size()}, source_name);
  json::Document document(std::move(text));
  yarn::Properties properties = check.run([&] { return properties_in(json::object(document.parse())); });
  if (std::ranges::none_of(properties, [](const auto& entry) { return is_queue_property(entry.first); }))
    refuse_settings_without_queues(source_name);
  if (spend) spend_on_properties(properties, source_name, spend);
  return queues::capacity_scheduler_file(std::move(properties), document.source_name());
}

/// In any encoding: the bytes of a byte-order mark, of spaces and of wide characters are passed over.
std::optional<char> first_mark(std::string_view bytes) {
  const auto* const found = std::ranges::find_if(bytes, [](char byte) { return byte > ' ' && byte <= '~'; });
  return found == bytes.end() ? std::nullopt : std::optional(*found);
}

QueueFile queue_file_of(std::string_view bytes, std::string_view source_name,
                        const std::optional<std::filesystem::path>& folder, const ReadingBudget& spend = {}) {
  if (bytes.size() > queues::kMostXmlBytes) {
    throw InputError(fmt::format("{}: is larger than the limit of {} MiB for a scheduler's file",
                                 printable(source_name), queues::kMostXmlBytes >> 20));
  }
  const std::optional<char> first = first_mark(bytes);
  if (!first) throw InputError(printable(source_name) + ": is empty, but should hold a scheduler's queues");
  if (first == '{' || first == '[' || first == '/')
    return queue_file_of_json(json::Text::copy(bytes, source_name), source_name, spend);
  if (first != '<') {
    throw InputError(fmt::format("{}: is neither XML nor JSON, since it begins with {}",
                                 printable(source_name),
                                 in_quotes(bytes.substr(0, std::min(bytes.find('\n'), kQuotedStart)))));
  }
  return queue_file_of_xml(queues::parse_xml(bytes, source_name, folder), source_name, spend);
}

/// It stops once it is past the limit.
std::string bytes_of(std::FILE* file, const std::string& source_name) {
  std::string bytes;
  std::array<char, 1 << 14> block{};
  while (bytes.size() <= queues::kMostXmlBytes && std::feof(file) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    if (std::ferror(file) != 0) throw_system_fault(printable(source_name) + ": cannot be read", errno);
  }
  return bytes;
}

/// A pipe or a descriptor has no folder of its own, so it can include nothing.
std::optional<std::filesystem::path> folder_of_queue_file(const std::filesystem::path& path) {
  std::filesystem::path folder = path.parent_path();
  const bool is_descriptor = folder == "/dev" || folder == "/dev/fd" || folder == "/proc/self/fd";
  std::error_code ignored;
  if (is_descriptor || !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  return folder;
}

/// Line ends stay, so that messages give the right lines.
void blank_xml_declaration(std::string& text) {
  const std::size_t start = text.find('<');
  if (start == std::string::npos || text.compare(start, 5, "<?xml") != 0) return;
  const std::size_t end = text.find("?>", start);
  if (end == std::string::npos) return;
  for (char& letter : std::span(text).subspan(start, end + 2 - start)) {
    if (letter != '\n') letter = ' ';
  }
}

}  // namespace

QueueFile read_queue_file(const std::filesystem::path& path) {
  if (path == "-") return parse_queue_file(bytes_of(stdin, "standard input"), "standard input");
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw_system_fault(printable(path.string()) + ": cannot be opened", errno);
  return queue_file_of(bytes_of(file.get(), path.string()), path.string(), folder_of_queue_file(path));
}

QueueFile parse_queue_file(std::string_view text, std::string_view source_name) {
  return queue_file_of(text, source_name, std::nullopt);
}

QueueFile parse_sent_queue_file(std::string text, std::string_view source_name, const ReadingBudget& spend) {
  if (!is_utf8(text) || text.find('\0') != std::string::npos)
    throw InputError(printable(source_name) + ": is not text; convert it to UTF-8 before you send it");
  // What these two expand to is not known before they have.
  if (text.find("<!ENTITY") != std::string::npos || text.find("<!ATTLIST") != std::string::npos) {
    throw InputError(printable(source_name) +
                     ": declares entities or attributes, which a file that is sent may not; use --queues, or "
                     "expand them with xmllint --noent --dropdtd");
  }
  spend(queues::parsing_cost(text));
  blank_xml_declaration(text);
  return queue_file_of(text, source_name, std::nullopt, spend);
}

}  // namespace fedq
