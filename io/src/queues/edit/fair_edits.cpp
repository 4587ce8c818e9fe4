// There are three passes: queues that are one tag are opened, the settings change, and queues that are empty
// again are closed.
#include "queues/edit/fair_edits.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/io/yarn/file_store.h"
#include "fedq/io/yarn/records.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "queues/edit/fair_settings.h"
#include "queues/edit/notes.h"
#include "queues/fair/allocations.h"

namespace fedq::queues {
namespace {

[[noreturn]] void refuse_foreign(const std::string& what, const XmlElement& element) {
  throw InputError(fmt::format("{} comes from an include or an entity, at {}; move it into the file itself",
                               what, element.place()));
}

/// The element that takes the queue's new settings.
const XmlElement& own_declaration(const QueueElements& queues, const std::string& path) {
  const auto found = queues.find(path);
  if (found == queues.end()) throw InputError(fmt::format("it has no queue {}", printable(path)));
  const auto own = std::ranges::find_if(found->second.rbegin(), found->second.rend(),
                                        [](const XmlElement* each) { return each->whole.has_value(); });
  if (own == found->second.rend()) refuse_foreign("the queue " + printable(path), *found->second.back());
  return **own;
}

XmlText with_queues_opened(const XmlText& text, const SettingEdits& edits) {
  const QueueElements queues = queue_elements(text.document());
  std::set<const XmlElement*> closed;
  for (const auto& [name, edit] : edits) {
    if (edit.now == edit.then || edit.then.empty()) continue;
    if (const XmlElement& queue = own_declaration(queues, name.first); !queue.content) closed.insert(&queue);
  }
  std::vector<Splice> splices;
  splices.reserve(closed.size());
  for (const XmlElement* const queue : closed) {
    const ByteRange whole = queue->whole.value_or(ByteRange());
    const ByteRange end = text.with_space({whole.end - (2 * text.width()), whole.end});
    const std::string tag = queue->prefix.empty() ? queue->name : queue->prefix + ":" + queue->name;
    splices.push_back({end, fmt::format(">{}</{}>{}", text.line_start(whole.begin), tag,
                                        markup_note(text, queue->name, text.markup(end)))});
  }
  return text.edited(std::move(splices));
}

/// An opened queue keeps its note for as long as it has a record. Without one it is closed, unless someone
/// has put something in it.
XmlText with_queues_closed(const XmlText& text) {
  std::vector<Splice> splices;
  for (const auto& [path, declarations] : queue_elements(text.document())) {
    for (const XmlElement* const queue : declarations) {
      const std::optional<std::string> end = original_markup(text, *queue);
      if (!end || !queue->whole || !queue->content) continue;
      if (find_note(text.document(), declarations, yarn::kBaselineKey) != nullptr) continue;
      if (const ByteRange inner = text.trimmed(*queue->content); inner.begin == inner.end)
        splices.push_back({{queue->content->begin - text.width(), queue->whole->end}, *end});
      splices.push_back({text.with_space(comment_at(text, queue->whole->end)->whole), ""});
    }
  }
  return text.edited(std::move(splices));
}

class FairEditor {
 public:
  explicit FairEditor(const XmlText& text)
      : text_(text), editor_(text), queues_(queue_elements(text.document())) {
    for (const auto& [path, declarations] : queues_) {
      for (const XmlElement* const queue : declarations) editor_.keep_note_of(*queue);
    }
  }

  void edit_setting(const std::string& path, const std::string& key, const SettingEdit& edit) {
    if (key != yarn::kMinResourcesKey && key != yarn::kMaxResourcesKey)
      throw InputError(fmt::format("the record of {} is not as fedq wrote it", printable(path)));
    const XmlElement* const element = queues_.contains(path) ? find_setting(queues_.at(path), key) : nullptr;
    if (element == nullptr) {
      if (!edit.then.empty()) add(path, fmt::format("<{0}>{1}</{0}>", key, text_.as_text(edit.then)));
    } else if (!element->whole || !element->content) {
      if (edit.now != edit.then) refuse_foreign(fmt::format("{} of {}", key, printable(path)), *element);
    } else if (edit.then.empty()) {
      editor_.remove(*element->whole);
    } else {
      editor_.set(*element, edit);
    }
  }

  void edit_record(const std::string& path, const std::string& key, const SettingEdit& edit) {
    if (edit.now == edit.then) return;
    const XmlComment* const note =
        queues_.contains(path) ? find_note(text_.document(), queues_.at(path), key) : nullptr;
    if (note == nullptr) return add(path, note_markup(text_, key, edit.then));
    if (edit.then.empty()) return editor_.remove(note->whole);
    editor_.replace(note->whole, note_markup(text_, key, edit.then));
  }

  XmlText finish() && { return std::move(editor_).finish(); }

 private:
  void add(const std::string& path, const std::string& markup) {
    const XmlElement& queue = own_declaration(queues_, path);
    editor_.insert(end_of_settings(queue), separator_in(queue) + markup);
  }

  /// After the settings that come before its first child queue, and after any comment on their last line.
  std::size_t end_of_settings(const XmlElement& queue) const {
    const ByteRange content = queue.content.value_or(ByteRange());
    if (&queue == &text_.document().root) return text_.space_before(content.end).begin;
    std::size_t end = content.begin;
    for (const XmlElement& child : queue.children) {
      if (fair::is_queue_element(child)) break;
      if (child.whole) end = child.whole->end;
    }
    for (const XmlComment* comment = comment_at(text_, end);
         comment != nullptr && text_.line_start(comment->whole.begin).empty();
         comment = comment_at(text_, end))
      end = comment->whole.end;
    return end;
  }

  std::string separator_in(const XmlElement& queue) const {
    for (const XmlElement& child : queue.children) {
      if (!child.whole) continue;
      const std::string start = text_.line_start(child.whole->begin);
      return start.empty() ? text_.markup(text_.space_before(child.whole->begin)) : start;
    }
    const std::string last_line = text_.line_start(queue.content.value_or(ByteRange()).end);
    return last_line.empty() ? "" : last_line + text_.indentation();
  }

  const XmlText& text_;
  ValueEditor editor_;
  QueueElements queues_;
};

}  // namespace

XmlText with_fair_edits(const XmlText& text, const SettingEdits& edits) {
  const XmlText opened = with_queues_opened(text, edits);
  FairEditor editor(opened);
  const auto is_record = [](const std::string& key) { return yarn::SettingChange{.key = key}.is_record(); };
  // In reverse, so that a new min stands before a new max. Records come last.
  std::for_each(edits.rbegin(), edits.rend(), [&](const auto& each) {
    const auto& [path, key] = each.first;
    if (!is_record(key)) editor.edit_setting(path, key, each.second);
  });
  for (const auto& [name, edit] : edits) {
    if (is_record(name.second)) editor.edit_record(name.first, name.second, edit);
  }
  return with_queues_closed(std::move(editor).finish());
}

}  // namespace fedq::queues
