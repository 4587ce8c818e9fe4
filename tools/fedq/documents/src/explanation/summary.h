#pragma once

#include "fedq/json/output.h"
#include "fedq/model/explanation.h"
#include "fedq/model/federation.h"

namespace fedq::documents {

/// Writes the explanation in the few sentences that the dashboard shows: an array with a `Summary` of
/// docs/openapi.yaml for each derivation.
void write_summaries(const Federation& federation, const Explanation& explanation, JsonOutput& json);

/// Writes what holds the queue back today, as a `Present` of docs/openapi.yaml.
void write_present(const Federation& federation, const Explanation& explanation, JsonOutput& json);

}  // namespace fedq::documents
