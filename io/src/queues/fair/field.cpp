#include "queues/fair/field.h"

#include <charconv>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"

namespace fedq::queues::fair {
namespace {

/// `std::from_chars` takes no plus sign.
std::string_view without_plus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

}  // namespace

std::string_view without_blanks(std::string_view text) {
  const auto is_blank = [](unsigned char character) { return character <= ' '; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<std::int64_t> whole_number_in(std::string_view text) {
  text = without_plus(text);
  std::int64_t number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (fault != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string_view attribute_of(const XmlElement& element, std::string_view name) {
  const auto found = element.attributes.find(name);
  return found == element.attributes.end() ? std::string_view() : found->second;
}

std::string Field::place() const {
  return fmt::format("{}: <{}{}{}>{}{}", element_.place(), printable(element_.prefix),
                     element_.prefix.empty() ? "" : ":", printable(element_.name),
                     queue_.empty() ? "" : " of ", printable(queue_));
}

void Field::refuse(std::string_view rule) const { throw InputError(fmt::format("{}: {}", place(), rule)); }

void Field::refuse_value(std::string_view rule) const {
  if (text().empty() && !without_blanks(element_.text).empty())
    refuse("Hadoop reads only the blanks before its CDATA section or child, so take them out");
  throw InputError(fmt::format("{} is {}: {}", place(), in_quotes(text()), rule));
}

std::string_view Field::text() const {
  if (element_.first_text.empty()) {
    refuse(element_.name.starts_with("acl")
               ? "Hadoop refuses an empty element; for nobody, write one space"
               : "Hadoop refuses an element without text; give a value, or take it out");
  }
  return without_blanks(element_.first_text);
}

std::int32_t Field::int32() const {
  const std::int64_t number = int64();
  if (!std::in_range<std::int32_t>(number)) refuse_value("it must fit 32 bits, up to 2147483647");
  return static_cast<std::int32_t>(number);
}

std::int64_t Field::int64() const {
  const std::optional<std::int64_t> number = whole_number_in(text());
  if (!number) refuse_value("expected a whole number");
  return *number;
}

double Field::number() const {
  std::string_view digits = without_plus(text());
  if (digits == "NaN") return std::numeric_limits<double>::quiet_NaN();
  if (digits == "Infinity") return std::numeric_limits<double>::infinity();
  if (digits == "-Infinity") return -std::numeric_limits<double>::infinity();
  // Java takes the suffixes of its own literals.
  if (!digits.empty() && std::string_view("fFdD").find(digits.back()) != std::string_view::npos)
    digits.remove_suffix(1);
  double number = 0;
  const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (fault != std::errc() || end != digits.data() + digits.size() ||
      digits.find_first_of("nN") != std::string_view::npos)
    refuse_value("expected a number, such as 0.5");
  return number;
}

}  // namespace fedq::queues::fair
