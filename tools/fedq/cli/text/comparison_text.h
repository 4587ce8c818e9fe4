#pragma once

#include <iosfwd>

#include "fedq/io/comparison.h"

namespace fedq::cli {

/// Rounded, unless that would hide the change.
std::string before_and_after(Amount before, Amount after, std::string_view resource, std::string_view arrow);

std::vector<const Comparison*> differing_partitions(const Comparison& comparison);

/// The changes in shares. For each resource, the changes in capacity and load and those in the allocation.
/// Then the queues that came or went. Each partition that differs has a section.
void print_comparison(const Comparison& comparison, std::ostream& out);

/// The first few differences of each partition as queue, sub-cluster, resource, expected and found, indented.
void print_mismatches(const Comparison& expected_to_found, std::ostream& out);

}  // namespace fedq::cli
