// Changes the properties of a `capacity-scheduler.xml` in place. New ones go at its end.
#pragma once

#include "queues/edit/value_editor.h"

namespace fedq::queues {

/// Trimmed, and with their variables replaced.
yarn::Properties capacity_settings(const XmlDocument& document);

/// A value that has no element of its own in this file, as one from an included file, is overridden by a new
/// property. Throws an `InputError` that names a setting which cannot change, such as a final one.
XmlText with_capacity_edits(const XmlText& text, const SettingEdits& edits);

}  // namespace fedq::queues
