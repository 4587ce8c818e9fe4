#include "queues/edit/value_editor.h"

#include <cassert>

#include "fedq/io/yarn/records.h"

#include "queues/edit/notes.h"
#include "yarn/replies/reply_document.h"
#include "yarn/store/json_object.h"

namespace fedq::queues {
namespace {

constexpr std::string_view kMarkupKey = "fedq-markup";

/// The part of the content that holds the value, without the white space and the comments around it.
ByteRange value_range(const XmlText& text, ByteRange content) {
  std::vector<ByteRange> pieces;
  std::size_t begin = content.begin;
  const auto add_piece = [&](std::size_t end) {
    if (const ByteRange piece = text.trimmed({begin, end}); piece.begin < piece.end) pieces.push_back(piece);
  };
  for (const XmlComment& comment : comments_in(text.document(), content)) {
    add_piece(comment.whole.begin);
    begin = comment.whole.end;
  }
  add_piece(content.end);
  if (pieces.empty()) return {content.begin, content.begin};
  return {pieces.front().begin, pieces.back().end};
}

void put_back_markup(const XmlText& text, const XmlElement& element, std::vector<Splice>& splices) {
  const std::optional<std::string> markup = original_markup(text, element);
  if (markup && element.whole && markup->empty()) return splices.push_back({*element.whole, ""});
  // The note of a queue holds the end of its tag, and no value.
  if (markup && element.content && !markup->ends_with("/>"))
    splices.push_back({value_range(text, *element.content), *markup});
  for (const XmlElement& child : element.children) put_back_markup(text, child, splices);
}

}  // namespace

SettingEdits edits_for(const yarn::Properties& settings, std::span<const yarn::SettingChange> changes) {
  const yarn::Properties after = yarn::changed(settings, changes);
  SettingEdits edits;
  for (const yarn::SettingChange& change : changes) edits.try_emplace({change.queue, change.key});
  const auto add_records = [&](const yarn::Properties& of, std::optional<std::string> SettingEdit::*was) {
    for (const auto& [queue, record] : yarn::read_records(of)) {
      for (const auto& [key, replaced] : record) edits[{queue, key}].*was = replaced.was;
    }
  };
  add_records(settings, &SettingEdit::was_now);
  add_records(after, &SettingEdit::was_then);
  for (auto& [name, edit] : edits) {
    edit.now = yarn::setting(settings, name.first, name.second);
    edit.then = yarn::setting(after, name.first, name.second);
  }
  return edits;
}

void ValueEditor::set(const XmlElement& element, const SettingEdit& edit) {
  assert(element.whole && element.content);
  const ByteRange range = value_range(text_, element.content.value_or(ByteRange()));
  const std::optional<std::string> original = original_markup(text_, element);
  if (original && edit.goes_home()) return replace(range, *original);
  if (edit.keeps_its_original()) keep_note_of(element);
  if (edit.now == edit.then) return;
  replace(range, text_.as_text(edit.then));
  const std::string markup = text_.markup(range);
  if (!original && edit.was_then == edit.now && markup != text_.as_text(edit.now)) {
    // It goes first, so that nothing else that is inserted there parts it from its element.
    const std::size_t end = element.whole.value_or(ByteRange()).end;
    splices_.insert(splices_.begin(), {{end, end}, markup_note(text_, element.name, markup)});
  }
}

void ValueEditor::keep_note_of(const XmlElement& element) {
  if (element.whole) kept_.insert(comment_at(text_, element.whole->end));
}

XmlText ValueEditor::finish() && {
  for (const XmlComment& comment : text_.document().comments) {
    if (!kept_.contains(&comment) && note_in(comment, kMarkupKey)) remove(comment.whole);
  }
  return text_.edited(std::move(splices_));
}

std::string markup_note(const XmlText& text, const std::string& element, const std::string& markup) {
  return note_markup(text, kMarkupKey,
                     yarn::json_object([&](JsonOutput& json) { json.key(element).text(markup); }));
}

std::optional<std::string> original_markup(const XmlText& text, const XmlElement& element) {
  const XmlComment* const comment = element.whole ? comment_at(text, element.whole->end) : nullptr;
  const std::optional<std::string> note = comment != nullptr ? note_in(*comment, kMarkupKey) : std::nullopt;
  if (!note) return std::nullopt;
  const yarn::ReplyDocument document({*note, "the comment after " + element.place()});
  const std::vector<std::string> found = yarn::texts_of(document.root(), element.name);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::optional<XmlText> with_original_markup(const XmlText& text) {
  std::vector<Splice> splices;
  put_back_markup(text, text.document().root, splices);
  return splices.empty() ? std::nullopt : std::optional(text.edited(std::move(splices)));
}

}  // namespace fedq::queues
