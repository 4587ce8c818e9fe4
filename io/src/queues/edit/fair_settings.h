// An allocation file as settings by queue and key, in the form that a Capacity Scheduler's properties have,
// so that plans, records and journals are the same for both. A record is a note directly in its queue's
// element.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/io/yarn/store.h"

#include "queues/xml.h"

namespace fedq::queues {

/// By path. A queue may be declared more than once. The root's last element is `allocations` itself.
using QueueElements = std::map<std::string, std::vector<const XmlElement*>, std::less<>>;
QueueElements queue_elements(const XmlDocument& document);

/// The last of each, since that one counts. Null if there is none.
const XmlElement* find_setting(const std::vector<const XmlElement*>& queue, std::string_view key);
const XmlComment* find_note(const XmlDocument& document, const std::vector<const XmlElement*>& queue,
                            std::string_view key);

/// A key is the name of an element, or of a note. The file's defaults are the root's settings. A share for
/// masters is a plain decimal, however the file spells it.
yarn::Properties fair_settings(const XmlDocument& document);

/// The tree as it would be without fedq. Empty if it has no record. Throws an `InputError` if one is damaged.
std::optional<XmlDocument> fair_baseline(const XmlDocument& document);

}  // namespace fedq::queues
