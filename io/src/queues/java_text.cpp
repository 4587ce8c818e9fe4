#include "queues/java_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

namespace fedq::queues::java {
namespace {

/// Takes a sign off the front, and returns whether it is a minus.
bool take_sign(std::string_view& text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  return is_negative;
}

bool take_hex_prefix(std::string_view& text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);
  return is_hex;
}

template <typename Number, typename Format>
std::optional<Number> unsigned_number(std::string_view text, Format format) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number, format);
  return stop == text.end() && error == std::errc() && !text.starts_with('-') ? std::optional(number)
                                                                              : std::nullopt;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char letter) { return static_cast<unsigned char>(letter) <= ' '; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> tokens(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end > 0) parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::optional<double> parse_float(std::string_view text) {
  text = trim(text);
  const bool is_negative = take_sign(text);
  const bool is_hex = take_hex_prefix(text);
  if (is_hex && text.find_first_of("pP") == std::string_view::npos) return std::nullopt;
  if (!text.empty() && text.find_last_of("fFdD") == text.size() - 1) text.remove_suffix(1);
  const auto size =
      unsigned_number<double>(text, is_hex ? std::chars_format::hex : std::chars_format::general);
  if (!size || !std::isfinite(*size)) return std::nullopt;
  return is_negative && *size != 0 ? -*size : *size;
}

std::optional<std::int64_t> parse_long(std::string_view text, int base) {
  const bool is_negative = take_sign(text);
  const auto size = unsigned_number<std::int64_t>(text, base);
  return size && is_negative ? -*size : size;
}

std::optional<std::int32_t> parse_int(std::string_view text) {
  text = trim(text);
  const bool is_negative = text.starts_with('-');
  std::string_view digits = text.substr(is_negative ? 1 : 0);
  const auto number = take_hex_prefix(digits) ? parse_long((is_negative ? "-" : "") + std::string(digits), 16)
                                              : parse_long(text);
  if (!number || !std::in_range<std::int32_t>(*number)) return std::nullopt;
  return static_cast<std::int32_t>(*number);
}

}  // namespace fedq::queues::java
