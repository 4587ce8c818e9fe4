#pragma once

#include <string>

namespace fedq {

/// Quoted if need be. Text that a spreadsheet would run as a formula gets an apostrophe in front.
inline std::string text_field(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(text.begin(), '\'');
  // Spreadsheets also split at semicolons and tabs, which would let a formula start in mid-name.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char character : text) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

}  // namespace fedq
