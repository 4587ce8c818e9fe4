// What fedq notes in a file's comments, which every Hadoop passes over: `<!-- KEY {JSON} -->`.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "queues/edit/xml_text.h"

namespace fedq::queues {

/// The note's JSON, if the comment is one with this key.
std::optional<std::string> note_in(const XmlComment& comment, std::string_view key);
std::string note_markup(const XmlText& text, std::string_view key, std::string_view json);

/// The comments that begin in this range.
std::span<const XmlComment> comments_in(const XmlDocument& document, ByteRange range);
/// The first comment from this offset on, if only white space comes before it.
const XmlComment* comment_at(const XmlText& text, std::size_t offset);

}  // namespace fedq::queues
