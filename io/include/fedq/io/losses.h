// Writes what `try_losses` finds, in the formats of docs/commands.md.
#pragma once

#include <iosfwd>

#include "fedq/model/losses.h"

namespace fedq {

void write_losses(const Losses& losses, std::ostream& out);
/// A row per shortfall, and per resource of work with nowhere to go. Today's come last.
void write_losses_csv(const Losses& losses, std::ostream& out);

}  // namespace fedq
