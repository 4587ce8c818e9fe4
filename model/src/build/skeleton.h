#pragma once

#include "federation/parts.h"

namespace fedq::model {

/// Its cells, policies and absent queues. Precondition: the structure is tidy.
Skeleton make_skeleton(const Structure& structure, Layout layout);

/// A `(self)` leaf has the settings of the cell that it stands in for, without the priority and the weight:
/// those rank that cell among its own siblings.
std::vector<CellSettings> self_settings(const Skeleton& skeleton, const Statements& statements);

}  // namespace fedq::model
