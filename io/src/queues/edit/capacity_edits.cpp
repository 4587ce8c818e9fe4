#include "queues/edit/capacity_edits.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/json/document.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "queues/capacity/capacity_file.h"

namespace fedq::queues {
namespace {

/// The white space before a property, before its name, before its value and before its end tag.
struct PropertyLayout {
  std::string outer;
  std::string name;
  std::string value;
  std::string end;
};

PropertyLayout layout_of_properties(const XmlText& text, ByteRange content) {
  const auto space = [&](const XmlElement& element) {
    return text.markup(text.space_before(element.whole.value_or(ByteRange()).begin));
  };
  const std::string last_line = text.line_start(content.end);
  PropertyLayout layout{.outer = last_line.empty() ? "" : last_line + text.indentation()};
  for (const XmlElement& property : text.document().root.children) {
    if (!is_own(property) || !property.content || property.children.size() < 2) continue;
    const std::string outer = space(property);
    const bool starts_a_line = outer.find_first_of("\r\n") != std::string::npos;
    layout = {starts_a_line || last_line.empty() ? outer : layout.outer, space(property.children[0]),
              space(property.children[1]), text.markup(text.space_before(property.content->end))};
  }
  return layout;
}

bool is_final(const XmlElement& property) {
  const auto attribute = property.attributes.find("final");
  return (attribute != property.attributes.end() && attribute->second == "true") ||
         std::ranges::any_of(property.children, [](const XmlElement& child) {
           return child.name == "final" && child.text == "true";
         });
}

class CapacityEditor {
 public:
  explicit CapacityEditor(const XmlText& text)
      : text_(text),
        editor_(text),
        elements_(xml_properties(text.document()).elements),
        content_(text.document().root.content.value_or(ByteRange())),
        layout_(layout_of_properties(text, content_)) {}

  void edit(const std::string& name, const SettingEdit& edit) {
    const auto found = elements_.find(name);
    const PropertyElements winner = found == elements_.end() ? PropertyElements() : found->second;
    if (winner.value != nullptr && winner.value->content && !edit.now.empty()) {
      edit_in_place(*winner.property, *winner.value, edit);
    } else if (edit.now != edit.then) {
      if (winner.property != nullptr) check_override(name, *winner.property, edit);
      add(name, edit);
    }
  }

  XmlText finish() && { return std::move(editor_).finish(); }

 private:
  void edit_in_place(const XmlElement& property, const XmlElement& value, const SettingEdit& edit) {
    const bool overrides = original_markup(text_, property).has_value();
    if (edit.then.empty() || (overrides && edit.goes_home()))
      return editor_.remove(property.whole.value_or(ByteRange()));
    if (overrides && edit.keeps_its_original()) editor_.keep_note_of(property);
    editor_.set(value, edit);
  }

  static void check_override(const std::string& name, const XmlElement& property, const SettingEdit& edit) {
    if (edit.then.empty())
      throw InputError(fmt::format("{} is set at {}; remove it there", printable(name), property.place()));
    if (is_final(property)) {
      throw InputError(
          fmt::format("{} is final at {}, where fedq cannot change it", printable(name), property.place()));
    }
  }

  void add(const std::string& name, const SettingEdit& edit) {
    // Even where it overrides nothing yet: the operator may set the property later, further up.
    const bool overrides = edit.was_then == edit.now;
    editor_.insert(
        text_.space_before(content_.end).begin,
        fmt::format("{}<property>{}<name>{}</name>{}<value>{}</value>{}</property>{}", layout_.outer,
                    layout_.name, text_.as_text(name), layout_.value, text_.as_text(edit.then), layout_.end,
                    overrides ? markup_note(text_, "property", "") : ""));
  }

  const XmlText& text_;
  ValueEditor editor_;
  std::map<std::string, PropertyElements, std::less<>> elements_;
  ByteRange content_;
  PropertyLayout layout_;
};

}  // namespace

yarn::Properties capacity_settings(const XmlDocument& document) {
  yarn::Properties settings;
  for (const auto& [name, value] : with_variables_replaced(xml_properties(document).values)) {
    if (const std::string_view text = json::trimmed(value); !text.empty()) settings[name] = text;
  }
  return settings;
}

XmlText with_capacity_edits(const XmlText& text, const SettingEdits& edits) {
  CapacityEditor editor(text);
  for (const auto& [name, edit] : edits) editor.edit(yarn::property_name(name.first, name.second), edit);
  return std::move(editor).finish();
}

}  // namespace fedq::queues
