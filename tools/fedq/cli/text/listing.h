// A table that is cut short unless the user gives `--all`.
#pragma once

#include <algorithm>
#include <ostream>
#include <vector>

#include "fedq/documents/units.h"

#include "text/table.h"

namespace fedq::cli {

inline constexpr std::size_t kMostListedEntries = 12;

/// Prints nothing if there are no entries.
template <typename Entry, typename Row>
void print_some(Table table, const std::vector<Entry>& entries, bool all, Row row, std::ostream& out) {
  if (entries.empty()) return;
  const std::size_t listed = all ? entries.size() : std::min(entries.size(), kMostListedEntries);
  for (std::size_t i = 0; i < listed; ++i) table.add_row(row(entries[i]));
  out << '\n';
  table.print(out);
  if (listed < entries.size())
    out << "and " << grouped(std::ssize(entries) - static_cast<Amount>(listed))
        << " more; --all lists them\n";
}

}  // namespace fedq::cli
