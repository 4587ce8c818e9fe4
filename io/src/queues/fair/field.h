// The text of an element of an allocation file, as Java reads it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "queues/xml.h"

namespace fedq::queues::fair {

/// The scheduler's parser knows no namespaces.
inline bool is_seen(const XmlElement& element) { return element.prefix.empty(); }
/// Empty if there is none.
std::string_view attribute_of(const XmlElement& element, std::string_view name);

/// Each of its functions throws an `InputError` with the file, the line, the element and the rule.
class Field {
 public:
  /// `queue` is the path of the queue that it stands in, if any.
  explicit Field(const XmlElement& element, std::string_view queue = {}) : element_(element), queue_(queue) {}

  /// Such as `fair-scheduler.xml:4: <weight> of root.ml`.
  std::string place() const;
  [[noreturn]] void refuse(std::string_view rule) const;
  [[noreturn]] void refuse_value(std::string_view rule) const;

  std::string_view text() const;
  std::int32_t int32() const;
  std::int64_t int64() const;
  double number() const;

 private:
  const XmlElement& element_;
  std::string_view queue_;
};

}  // namespace fedq::queues::fair
