// An XML file's own bytes beside its tree, for edits that leave every other byte as it is.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "queues/xml.h"

namespace fedq::queues {

/// `markup` is in UTF-8, and takes the place of the range.
struct Splice {
  ByteRange range;
  std::string markup;
};

/// Immutable, and cheap to copy.
class XmlText {
 public:
  /// `path` names it in messages, and its folder holds what it includes. Throws an `InputError`.
  XmlText(std::string bytes, std::filesystem::path path);

  const std::string& bytes() const { return parsed_->bytes; }
  const XmlDocument& document() const { return parsed_->document; }
  /// The bytes of an ASCII character.
  std::size_t width() const { return parsed_->width; }
  /// The markup in that range, in UTF-8.
  std::string markup(ByteRange range) const;

  /// The white space that ends at this offset.
  ByteRange space_before(std::size_t offset) const;
  ByteRange trimmed(ByteRange range) const;
  /// The range with the white space before it. Taking this out undoes an insertion.
  ByteRange with_space(ByteRange range) const { return {space_before(range.begin).begin, range.end}; }
  /// The last line break before this offset, with the indentation after it. Empty if more than white space
  /// stands between the two.
  std::string line_start(std::size_t offset) const;
  /// What the file indents each level by.
  std::string indentation() const;

  /// Character data that reads as this text, whatever the file's encoding can hold.
  std::string as_text(std::string_view text) const;
  /// The same for JSON that is to stand in a comment.
  std::string as_comment_text(std::string_view json) const;

  /// Insertions at one offset keep their order. A splice within another's range is dropped.
  XmlText edited(std::vector<Splice> splices) const;

 private:
  struct Parsed {
    std::string bytes;
    std::filesystem::path path;
    XmlDocument document;
    std::size_t width = 1;
  };

  bool is_space_at(std::size_t offset) const;
  bool is_unicode() const;

  std::shared_ptr<const Parsed> parsed_;
};

/// The JSON that `XmlText::as_comment_text` was given.
std::string from_comment_text(std::string_view text);

/// Whether the element stands in the file itself, and not in an entity or behind an include.
inline bool is_own(const XmlElement& element) { return element.whole && !element.is_included; }

}  // namespace fedq::queues
