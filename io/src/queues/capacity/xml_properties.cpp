// Hadoop's `Configuration`: which properties a file has, and what their variables stand for.
#include <set>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "queues/capacity/capacity_file.h"
#include "queues/java_text.h"

namespace fedq::queues {
namespace {

/// Hadoop gives up on a value after this many replacements.
constexpr int kMostReplacements = 20;
/// All the text that the variables of one file may make.
constexpr std::size_t kMostReplacedBytes = std::size_t{64} << 20;

/// Like Hadoop's parser, it goes by the names of elements alone, at any depth.
class PropertyCollector {
 public:
  void visit(const XmlElement& element) {
    if (element.name == "property") start(element);
    for (const XmlElement& child : element.children) visit(child);
    if (element.name == "name" && !element.text.empty()) open_.name = java::trim(element.text);
    if (element.name == "final") open_.is_final = element.text == "true";
    if (element.name == "value" && !element.text.empty()) {
      open_.value = element.text;
      open_.value_element = &element;
    }
    if (element.name == "property") finish(element);
  }

  XmlProperties take() { return std::move(found_); }

 private:
  struct Property {
    std::string_view name;
    std::string_view value;
    const XmlElement* value_element = nullptr;
    bool is_final = false;
  };

  void start(const XmlElement& element) {
    const auto attribute = [&](std::string_view name) {
      const auto found = element.attributes.find(name);
      return found == element.attributes.end() ? std::string_view() : std::string_view(found->second);
    };
    open_ = {attribute("name"), attribute("value"), nullptr, attribute("final") == "true"};
  }

  void finish(const XmlElement& element) {
    if (open_.name.empty() || final_names_.contains(open_.name)) return;
    const std::string name(open_.name);
    if (!open_.value.empty()) found_.values[name] = open_.value;
    if (!open_.value.empty() || (open_.is_final && !found_.values.contains(name)))
      found_.elements[name] = {&element, open_.value_element};
    if (open_.is_final) final_names_.insert(open_.name);
  }

  Property open_;
  std::set<std::string_view> final_names_;
  XmlProperties found_;
};

/// `budget` is in bytes. The value stays as it is if its variables lead in a circle.
std::string replace_variables(const std::string& value, const yarn::Properties& properties,
                              std::size_t& budget) {
  std::string text = value;
  for (int count = 0; count < kMostReplacements; ++count) {
    const std::string_view variable = first_variable(text);
    const auto found = variable.empty() ? properties.end() : properties.find(variable);
    if (found == properties.end()) return text;
    if (found->second.size() > budget) {
      throw InputError(fmt::format("its variables, such as {}, make more than {} MiB of text",
                                   in_quotes(variable), kMostReplacedBytes >> 20));
    }
    budget -= found->second.size();
    text.replace(variable.data() - text.data() - 2, variable.size() + 3, found->second);
  }
  return value;
}

}  // namespace

std::string_view first_variable(std::string_view text) {
  for (std::size_t start = text.find("${"); start != std::string_view::npos;) {
    start += 2;
    const std::size_t end = text.find_first_of("} $", start);
    if (end == std::string_view::npos) break;
    if (text[end] == '}' && end > start) return text.substr(start, end - start);
    start = text.find("${", end);
  }
  return {};
}

XmlProperties xml_properties(const XmlDocument& document) {
  PropertyCollector collector;
  collector.visit(document.root);
  return collector.take();
}

yarn::Properties with_variables_replaced(const yarn::Properties& properties) {
  yarn::Properties replaced;
  std::size_t budget = kMostReplacedBytes;
  for (const auto& [name, value] : properties)
    replaced.emplace_hint(replaced.end(), name, replace_variables(value, properties, budget));
  return replaced;
}

}  // namespace fedq::queues
