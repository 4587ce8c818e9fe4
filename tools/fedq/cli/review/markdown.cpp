#include "review/markdown.h"

#include <cctype>

#include <fmt/core.h>

#include "fedq/model/messages.h"

namespace fedq::cli {

std::string markdown_code(std::string_view name) {
  const std::string text = printable(name);
  // A code span has no escapes, and a table is cut into cells before its spans are read.
  if (text.find_first_of("`|\\<") == std::string::npos) return '`' + text + '`';
  std::string code = "<code>";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    code += byte < 0x80 && std::ispunct(byte) != 0 ? fmt::format("&#{};", byte) : std::string(1, character);
  }
  return code + "</code>";
}

std::string markdown_block(std::span<const std::string> lines) {
  std::string block = "```text\n";
  // Only a line that begins with a fence could end the block.
  for (const std::string& line : lines) block += "- " + escaped(line) + '\n';
  return block + "```\n";
}

}  // namespace fedq::cli
