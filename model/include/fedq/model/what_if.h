#pragma once

#include "fedq/model/federation.h"

namespace fedq {

/// The federation after it has lost one sub-cluster. Each leaf's want there becomes pending in its other
/// cells, in proportion to their local maxima and exactly in total. Want that no other cell can take is
/// dropped with a warning. It leaves every partition, and its unlabelled work waits in the default one. Ids
/// change. Throws an `InputError` if `lost` is the only sub-cluster.
Federation without(const Federation& federation, SubClusterId lost);
/// The same by its id, which may be that of a sub-cluster that only another partition has.
Federation without(const Federation& federation, std::string_view lost);

}  // namespace fedq
