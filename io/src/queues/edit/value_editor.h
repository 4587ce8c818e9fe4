// Changes the values of elements, so that each can get its original markup back.
//
// A record has what a setting was, as text. Where the markup was more than that text, as with an entity,
// CDATA or a `${variable}`, a note right after the element keeps it: `<!-- fedq-markup {"value":"${share}"}
// -->`.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "fedq/io/yarn/store.h"

#include "queues/edit/xml_text.h"

namespace fedq::queues {

/// What becomes of one setting. An empty value is one that is not set.
struct SettingEdit {
  std::string now;
  std::string then;
  /// What its record says that it was, now and then. Empty without a record.
  std::optional<std::string> was_now;
  std::optional<std::string> was_then;

  bool goes_home() const { return was_now == then && !was_then; }
  bool keeps_its_original() const { return was_now && was_now == was_then; }
};

/// By queue and key.
using SettingEdits = std::map<std::pair<std::string, std::string>, SettingEdit>;

/// One for each setting that changes, or that has a record before or after the changes.
SettingEdits edits_for(const yarn::Properties& settings, std::span<const yarn::SettingChange> changes);

class ValueEditor {
 public:
  explicit ValueEditor(XmlText text) : text_(std::move(text)) {}

  /// The element is the file's own, and has content.
  void set(const XmlElement& element, const SettingEdit& edit);
  void remove(ByteRange range) { replace(text_.with_space(range), ""); }
  void insert(std::size_t offset, std::string markup) { replace({offset, offset}, std::move(markup)); }
  void replace(ByteRange range, std::string markup) { splices_.push_back({range, std::move(markup)}); }
  /// Lets the element's note stay.
  void keep_note_of(const XmlElement& element);

  /// It has only those notes on markup that were kept or added.
  XmlText finish() &&;

 private:
  XmlText text_;
  std::vector<Splice> splices_;
  std::set<const XmlComment*> kept_;
};

/// The note that follows an element with this name and original markup.
std::string markup_note(const XmlText& text, const std::string& element, const std::string& markup);
/// What the element's note keeps. That is empty for an element that only overrides another.
std::optional<std::string> original_markup(const XmlText& text, const XmlElement& element);
/// The file with each value that has a note in its original markup. Empty if there is none.
std::optional<XmlText> with_original_markup(const XmlText& text);

}  // namespace fedq::queues
