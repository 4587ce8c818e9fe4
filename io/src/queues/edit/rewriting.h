// A scheduler's file as settings, and the file that changes of them make.
#pragma once

#include <span>

#include "fedq/io/yarn/scheduler.h"
#include "fedq/io/yarn/store.h"

#include "queues/edit/xml_text.h"

namespace fedq::queues {

/// Throws an `InputError` if it is of neither kind.
yarn::SchedulerKind kind_of_file(const XmlText& text);

/// What a record says that a setting `was` is what its original markup means now. So a change to a variable,
/// an entity or an included file is a change to the baseline.
yarn::Properties settings_in(const XmlText& text);

/// The result is read back. Throws an `InputError` that names the setting unless exactly these have changed.
XmlText rewritten(const XmlText& text, std::span<const yarn::SettingChange> changes);

}  // namespace fedq::queues
