#include "queues/edit/xml_text.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

#include <fmt/core.h>
#include <iconv.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"

namespace fedq::queues {
namespace {

std::string transcoded(std::string_view text, const std::string& from, const std::string& to) {
  if (text.empty() || equal_ignoring_case(from, to)) return std::string(text);
  std::string input(text);
  std::string output(4 * text.size(), '\0');
  char* in = input.data();
  char* out = output.data();
  std::size_t in_left = input.size();
  std::size_t out_left = output.size();
  iconv_t converter = ::iconv_open(to.c_str(), from.c_str());
  const bool is_open = reinterpret_cast<std::intptr_t>(converter) != -1;
  const bool is_whole = is_open && ::iconv(converter, &in, &in_left, &out, &out_left) == 0;
  if (is_open) ::iconv_close(converter);
  if (!is_whole)
    throw InputError(fmt::format("text cannot go from {} to {}", printable(from), printable(to)));
  output.resize(output.size() - out_left);
  return output;
}

/// Spells each character that is not ASCII with `spell`, which gets its code units of `width` bytes.
template <typename Spell>
std::string in_ascii(std::string_view text, std::size_t width, const Spell& spell) {
  const std::string wide = transcoded(text, "UTF-8", width == 2 ? "UTF-16BE" : "UTF-32BE");
  std::string ascii;
  for (std::size_t offset = 0; offset < wide.size(); offset += width) {
    std::uint32_t unit = 0;
    for (const char byte : std::string_view(wide).substr(offset, width))
      unit = (unit << 8U) | static_cast<unsigned char>(byte);
    ascii += unit < 0x80 ? std::string(1, static_cast<char>(unit)) : spell(unit);
  }
  return ascii;
}

}  // namespace

XmlText::XmlText(std::string bytes, std::filesystem::path path) {
  XmlDocument document = parse_xml(bytes, path.string(), path.parent_path());
  const std::size_t width = document.encoding.starts_with("UTF-16") ? 2 : 1;
  parsed_ =
      std::make_shared<const Parsed>(Parsed{std::move(bytes), std::move(path), std::move(document), width});
}

std::string XmlText::markup(ByteRange range) const {
  return transcoded(std::string_view(bytes()).substr(range.begin, range.end - range.begin),
                    document().encoding, "UTF-8");
}

bool XmlText::is_space_at(std::size_t offset) const {
  std::string_view unit = std::string_view(bytes()).substr(offset, width());
  if (width() == 2) {
    const std::size_t high = document().encoding.ends_with("BE") ? 0 : 1;
    if (unit[high] != '\0') return false;
    unit = unit.substr(1 - high, 1);
  }
  return unit.find_first_of(" \t\r\n") == 0;
}

bool XmlText::is_unicode() const { return width() == 2 || equal_ignoring_case(document().encoding, "UTF-8"); }

ByteRange XmlText::space_before(std::size_t offset) const {
  ByteRange space{offset, offset};
  while (space.begin >= width() && is_space_at(space.begin - width())) space.begin -= width();
  return space;
}

ByteRange XmlText::trimmed(ByteRange range) const {
  while (range.begin < range.end && is_space_at(range.begin)) range.begin += width();
  return {range.begin, std::max(range.begin, space_before(range.end).begin)};
}

std::string XmlText::line_start(std::size_t offset) const {
  const std::string space = markup(space_before(offset));
  const std::size_t last = space.find_last_of("\r\n");
  if (last == std::string::npos) return "";
  return space.substr(last > 0 && space.compare(last - 1, 2, "\r\n") == 0 ? last - 1 : last);
}

std::string XmlText::indentation() const {
  for (const XmlElement& child : document().root.children) {
    const std::string start = child.whole ? line_start(child.whole->begin) : "";
    if (const std::size_t first = start.find_first_of(" \t"); first != std::string::npos)
      return start.substr(first);
  }
  return "  ";
}

std::string XmlText::as_text(std::string_view text) const {
  std::string data;
  for (const char character : text) {
    switch (character) {
      case '&':
        data += "&amp;";
        break;
      case '<':
        data += "&lt;";
        break;
      case '>':
        data += "&gt;";
        break;
      case '\r':
        data += "&#13;";
        break;
      default:
        data += character;
    }
  }
  return is_unicode() ? data
                      : in_ascii(data, 4, [](std::uint32_t code) { return fmt::format("&#{};", code); });
}

std::string XmlText::as_comment_text(std::string_view json) const {
  std::string text;
  // Two hyphens would end the comment. They can only be within a string.
  for (const char character : json)
    text += character == '-' && text.ends_with('-') ? std::string("\\u002d") : std::string(1, character);
  if (is_unicode()) return text;
  return in_ascii(text, 2, [](std::uint32_t unit) { return fmt::format("\\u{:04x}", unit); });
}

std::string from_comment_text(std::string_view text) {
  constexpr std::size_t kEscapeSize = 6;
  std::string json;
  std::string units;
  while (!text.empty()) {
    std::uint16_t unit = 0;
    if (text.starts_with("\\u") && text.size() >= kEscapeSize)
      std::from_chars(text.data() + 2, text.data() + kEscapeSize, unit, 16);
    if (unit == '-' || unit >= 0x80) {
      units += {static_cast<char>(unit >> 8U), static_cast<char>(unit & 0xFFU)};
      text.remove_prefix(kEscapeSize);
      continue;
    }
    const std::string_view next = text.substr(0, text.starts_with('\\') ? 2 : 1);
    if (!units.empty()) json += transcoded(std::exchange(units, {}), "UTF-16BE", "UTF-8");
    json += next;
    text.remove_prefix(next.size());
  }
  return json + transcoded(units, "UTF-16BE", "UTF-8");
}

XmlText XmlText::edited(std::vector<Splice> splices) const {
  if (splices.empty()) return *this;
  std::ranges::stable_sort(splices, {}, [](const Splice& splice) {
    return std::pair(splice.range.begin, splice.range.end != splice.range.begin);
  });
  std::string result;
  std::size_t done = 0;
  for (const auto& [range, text] : splices) {
    if (range.begin < done) continue;
    result.append(bytes(), done, range.begin - done);
    result += transcoded(text, "UTF-8", document().encoding);
    done = range.end;
  }
  result.append(bytes(), done);
  return {std::move(result), parsed_->path};
}

}  // namespace fedq::queues
