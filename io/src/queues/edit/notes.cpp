#include "queues/edit/notes.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/json/document.h"

namespace fedq::queues {

std::optional<std::string> note_in(const XmlComment& comment, std::string_view key) {
  const std::string_view text = json::trimmed(comment.text);
  if (!text.starts_with(key)) return std::nullopt;
  const std::string_view rest = json::trimmed(text.substr(key.size()));
  return rest.starts_with('{') ? std::optional(from_comment_text(rest)) : std::nullopt;
}

std::string note_markup(const XmlText& text, std::string_view key, std::string_view json) {
  return fmt::format("<!-- {} {} -->", key, text.as_comment_text(json));
}

std::span<const XmlComment> comments_in(const XmlDocument& document, ByteRange range) {
  const auto from = [&](std::size_t offset) {
    return std::ranges::lower_bound(document.comments, offset, {},
                                    [](const XmlComment& comment) { return comment.whole.begin; });
  };
  return {from(range.begin), from(range.end)};
}

const XmlComment* comment_at(const XmlText& text, std::size_t offset) {
  const std::span<const XmlComment> later = comments_in(text.document(), {offset, text.bytes().size()});
  if (later.empty() || text.space_before(later.front().whole.begin).begin > offset) return nullptr;
  return later.data();
}

}  // namespace fedq::queues
