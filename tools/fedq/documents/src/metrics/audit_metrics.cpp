#include "metrics/audit_metrics.h"

#include <map>
#include <tuple>

#include "metrics/partition_series.h"
#include "text.h"

namespace fedq::documents {
namespace {

void write_by_severity(const AuditRun& run, const std::vector<SubClusterStatus>& sub_clusters,
                       std::ostream& out) {
  using yarn::Severity;
  std::map<std::tuple<std::optional<std::string>, std::string, Severity>, std::int64_t> counts;
  for (const SubClusterStatus& one : sub_clusters) {
    // An audit that broke off does not show that there is nothing to find.
    if (run.broke_off) break;
    for (const Severity severity : {Severity::kNote, Severity::kWarning, Severity::kError})
      counts[{std::nullopt, one.id, severity}] = 0;
  }
  for (const yarn::Finding& finding : run.audit.findings) {
    const bool is_of_top = finding.partition.empty() || finding.partition == run.top_level;
    ++counts[{is_of_top ? std::nullopt : std::optional(as_utf8(finding.partition)),
              as_utf8(finding.sub_cluster), finding.severity}];
  }
  const auto family_for = [](const PartitionSeries& series) {
    return series.family("audit_findings",
                         "Of the last audit. Those about no one sub-cluster have an empty label.");
  };
  MetricFamily top = family_for({});
  MetricFamily others = family_for({""});
  for (const auto& [key, count] : counts) {
    const auto& [label, id, severity] = key;
    (label ? others : top)
        .add(PartitionSeries{label}.labels(
                 {{"sub_cluster", id}, {"severity", std::string(to_string(severity))}}),
             count);
  }
  top.write(out);
  others.write(out);
}

void write_by_kind(const yarn::Audit& audit, std::ostream& out) {
  std::map<std::tuple<std::string, std::string, yarn::FindingKind, yarn::Severity>, std::int64_t> counts;
  for (const yarn::Finding& finding : audit.findings)
    ++counts[{as_utf8(finding.partition), as_utf8(finding.sub_cluster), finding.kind, finding.severity}];
  MetricFamily family("audit_findings_by_kind", "Of the last audit, in all partitions.");
  for (const auto& [key, count] : counts) {
    const auto& [label, id, kind, severity] = key;
    family.add({{"partition", label},
                {"sub_cluster", id},
                {"kind", std::string(to_string(kind))},
                {"severity", std::string(to_string(severity))}},
               count);
  }
  family.write(out);
}

}  // namespace

void write_audit_metrics(const AuditRun& run, const std::vector<SubClusterStatus>& sub_clusters,
                         std::ostream& out) {
  write_by_severity(run, sub_clusters, out);
  write_by_kind(run.audit, out);
  MetricFamily("audit_age_seconds", "Since the last audit ended.")
      .add({}, seconds_since(run.ended))
      .write(out);
}

}  // namespace fedq::documents
