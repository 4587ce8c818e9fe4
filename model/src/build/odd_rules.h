// Warnings about a scheduler's rules that will not do what they seem to.
#pragma once

#include "build/statements.h"
#include "federation/parts.h"

namespace fedq::model {

/// Precondition: the statements are sealed and tidy.
void warn_of_odd_rules(const Statements& statements, Skeleton& skeleton);

/// Whether those warnings can differ once a cell has the settings `after`.
inline bool bears_on_warnings(const CellSettings& before, const CellSettings& after, bool is_parent) {
  return before.weight.has_value() != after.weight.has_value() ||
         (is_parent && before.user_limit_in_force().has_value() != after.user_limit_in_force().has_value());
}

}  // namespace fedq::model
