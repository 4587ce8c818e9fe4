#pragma once

#include <iosfwd>
#include <vector>

#include "fedq/documents/status.h"

namespace fedq::documents {

void write_audit_metrics(const AuditRun& run, const std::vector<SubClusterStatus>& sub_clusters,
                         std::ostream& out);

}  // namespace fedq::documents
