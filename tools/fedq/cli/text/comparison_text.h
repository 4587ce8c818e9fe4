#pragma once

#include <iosfwd>

#include "fedq/io/comparison.h"

namespace fedq::cli {

/// The changes in shares. For each resource, the changes in capacity and load and those in the allocation.
/// Then the queues that came or went. Each partition that differs has a section.
void print_comparison(const Comparison& comparison, std::ostream& out);

/// The first few differences of each partition as queue, sub-cluster, resource, expected and found, indented.
void print_mismatches(const Comparison& expected_to_found, std::ostream& out);

}  // namespace fedq::cli
