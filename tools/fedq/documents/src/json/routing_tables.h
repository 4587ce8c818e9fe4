// The part of the weights' reply that says where each queue's applications go, partition by partition.
#pragma once

#include "fedq/json/output.h"
#include "fedq/model/weights.h"

namespace fedq::documents {

/// The members `queues`, `unroutable`, `other`, `parents`, `rules`, `defaultLabels` and `partitions`.
void write_routing_tables(const Weights& weights, JsonOutput& json);

}  // namespace fedq::documents
