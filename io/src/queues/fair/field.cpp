#include "queues/fair/field.h"

#include <utility>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "queues/java_text.h"

namespace fedq::queues::fair {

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
  if (text().empty() && !java::trim(element_.text).empty())
    refuse("Hadoop reads only the blanks before its CDATA section or child, so take them out");
  throw InputError(fmt::format("{} is {}: {}", place(), in_quotes(text()), rule));
}

std::string_view Field::text() const {
  if (element_.first_text.empty()) {
    refuse(element_.name.starts_with("acl")
               ? "Hadoop refuses an empty element; for nobody, write one space"
               : "Hadoop refuses an element without text; give a value, or take it out");
  }
  return java::trim(element_.first_text);
}

std::int32_t Field::int32() const {
  const std::int64_t number = int64();
  if (!std::in_range<std::int32_t>(number)) refuse_value("it must fit 32 bits, up to 2147483647");
  return static_cast<std::int32_t>(number);
}

std::int64_t Field::int64() const {
  const std::optional<std::int64_t> number = java::parse_long(text());
  if (!number) refuse_value("expected a whole number");
  return *number;
}

double Field::number() const {
  const std::optional<double> number = java::parse_float(text());
  if (!number) refuse_value("expected a finite number, such as 0.5");
  return *number;
}

}  // namespace fedq::queues::fair
