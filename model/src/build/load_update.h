// The common change, which only states the load of known leaves and the settings of known cells, without
// assembling the federation again.
#pragma once

#include <optional>

#include "fedq/model/matrices.h"

#include "build/layout.h"
#include "build/statements.h"

namespace fedq::model {

/// What `assemble(statements)` would give, sharing all that is unchanged with `base`. It is empty if more
/// than those has changed, or if the change calls for a warning or a refusal. Precondition:
/// `statements` are those of `base`, with more stated since.
std::optional<Federation> update_load(const Federation& base, const Statements& statements);

// Where a statement of load goes, here and in `assemble`.

constexpr bool counts_containers(Number number) {
  return number == Number::kUsedContainers || number == Number::kPendingContainers;
}
inline Amount& count_of(Containers& containers, Number number) {
  return number == Number::kUsedContainers ? containers.used : containers.pending;
}
auto& matrix_of(ConstOrNot<Load> auto& load, Number number) {
  return number == Number::kUsed ? load.used : load.pending;
}
inline Amount load_of(const Statement& statement) {
  return statement.value.is_stated() ? statement.value.amount() : 0;
}
/// Whether it names a resource that no sub-cluster has.
inline bool is_ignored(const Statement& statement, const Layout& layout) {
  return statement.resource != Statement::kEveryResource && layout.resources[statement.resource] == kNowhere;
}

}  // namespace fedq::model
