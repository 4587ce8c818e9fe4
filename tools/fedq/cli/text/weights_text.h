#pragma once

#include <iosfwd>

#include "fedq/model/weights.h"

#include "shared_options.h"

namespace fedq::cli {

/// A row per leaf for an application that names no label, and then a section for each label that one may
/// name.
void print_weights(const Weights& weights, const QueueSelection& selection, std::ostream& out);

}  // namespace fedq::cli
