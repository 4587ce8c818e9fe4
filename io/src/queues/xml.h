// An XML file as a tree, with what Hadoop's own parsers do for it: encodings, entities and XInclude.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fedq::queues {

/// Of a file together with all that it includes.
inline constexpr std::size_t kMostXmlBytes = std::size_t{64} << 20;

/// Offsets into a file's own bytes, in whatever encoding it has.
struct ByteRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct XmlElement {
  /// Without a namespace or its prefix.
  std::string name;
  std::string prefix;
  std::map<std::string, std::string, std::less<>> attributes;
  /// In UTF-8 and not trimmed: all the text and CDATA directly in it.
  std::string text;
  /// Its first node, in a DOM without comments: a CDATA section, or the text before the first one or the
  /// first child. The Fair Scheduler reads no more than this.
  std::string first_text;
  /// An `xi:include` is replaced by the root of the file that it names, or else by what is in its fallback.
  /// In an allocation file it is an element like any other.
  std::vector<XmlElement> children;
  /// Whether it stands for an `xi:include`.
  bool is_included = false;

  /// The file that it stands in, for messages.
  std::shared_ptr<const std::string> source_name;
  std::size_t line = 0;
  /// With its tags, and between them. Both are empty if it came from an entity or another file. `content` is
  /// also empty for an element that is one tag.
  std::optional<ByteRange> whole;
  std::optional<ByteRange> content;

  /// Such as `capacity-scheduler.xml:12`. It is safe for a terminal.
  std::string place() const;
};

struct XmlComment {
  std::string text;
  ByteRange whole;
};

struct XmlDocument {
  XmlElement root;
  /// Those of the main file, in order.
  std::vector<XmlComment> comments;
  /// That of the main file, by a name that iconv knows.
  std::string encoding;
  bool has_doctype = false;
};

/// Entities and includes may name files in `folder` or below it, and none if there is no folder. Throws an
/// `InputError` that names the file, the line and the cause.
XmlDocument parse_xml(std::string_view bytes, std::string_view source_name,
                      const std::optional<std::filesystem::path>& folder);

}  // namespace fedq::queues
