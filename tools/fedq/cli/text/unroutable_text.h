// The table of work with nowhere to go. All its columns are text.
#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "fedq/model/unroutable_work.h"

namespace fedq::cli {

std::vector<std::string> unroutable_headings();
std::vector<std::string> unroutable_row(const UnroutableWork& work);
/// After an empty line. Prints nothing if there is none.
void print_unroutable_work(std::span<const UnroutableWork> all, std::ostream& out);

}  // namespace fedq::cli
