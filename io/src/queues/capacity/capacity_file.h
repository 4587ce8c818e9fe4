// A Capacity Scheduler's configuration. docs/capacity-scheduler.md says how it is read.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "fedq/io/queues.h"
#include "fedq/io/yarn/store.h"

#include "queues/xml.h"

namespace fedq::queues {

/// The elements that give a property its value. They point into an `XmlDocument`.
struct PropertyElements {
  const XmlElement* property = nullptr;
  /// Null if the value is an attribute of `property`.
  const XmlElement* value = nullptr;
};

struct XmlProperties {
  /// As they are written: not trimmed, and with any `${variable}` still in them.
  yarn::Properties values;
  std::map<std::string, PropertyElements, std::less<>> elements;
};

/// What Hadoop's `Configuration` makes of the document: the last value of a name wins, unless an earlier one
/// is final, and an empty one is passed over. A name that is final and has no value is in `elements` alone.
XmlProperties xml_properties(const XmlDocument& document);
/// The same properties, with each `${variable}` replaced by the property that it names. One that they do not
/// define stays as it is. Throws an `InputError` if that makes too much text.
yarn::Properties with_variables_replaced(const yarn::Properties& properties);
/// The name in the first `${variable}`, as a part of `text`. Empty if there is none.
std::string_view first_variable(std::string_view text);

/// Both throw an `InputError` for what Hadoop would refuse at any capacity.
QueueFile capacity_scheduler_file(const XmlDocument& document);
QueueFile capacity_scheduler_file(yarn::Properties properties, std::string source_name);

}  // namespace fedq::queues
