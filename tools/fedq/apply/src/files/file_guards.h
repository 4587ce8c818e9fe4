// What must hold of the sub-clusters that keep their queues in files. Each `check_` function adds its reasons
// to the plan's refusals.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "fedq/io/yarn/apply.h"

namespace fedq::yarn {

bool has_allocation_file(const ApplyTarget& target);

/// Throws an `InputError` if two targets have one file, under whatever names.
void refuse_shared_files(std::span<const ApplyTarget> targets);

/// A plan takes what is in force from both the file and its ResourceManager, so the two must agree. Empty if
/// they do, or if the target has no file.
std::optional<std::string> why_not_loaded(const ApplyTarget& target, const Properties& properties);
/// Returns whether all files are loaded.
bool check_loaded(ApplyPlan& plan, std::span<const ApplyTarget> targets);

/// Tries the plan's changes out on each file, in memory.
void check_rewritable(ApplyPlan& plan, std::span<const ApplyTarget> targets, const ApplyOptions& options);

}  // namespace fedq::yarn
