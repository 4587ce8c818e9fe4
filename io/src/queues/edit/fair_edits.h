// Changes the settings of an allocation file in place. New ones follow the other settings of their queue.
#pragma once

#include "queues/edit/value_editor.h"

namespace fedq::queues {

/// The edits are of `fair_settings`. Throws an `InputError` that names a setting or a queue that stands in
/// another file or in an entity.
XmlText with_fair_edits(const XmlText& text, const SettingEdits& edits);

}  // namespace fedq::queues
