#include "text/audit_text.h"

#include <algorithm>
#include <map>
#include <ostream>
#include <string>
#include <tuple>
#include <vector>

#include <fmt/format.h>

#include "fedq/documents/units.h"
#include "fedq/model/messages.h"
#include "fedq/model/partitions.h"

namespace fedq::cli {

namespace {

using yarn::Finding;
using yarn::FindingKind;
using yarn::Severity;

/// A finding, and all partitions of which the same is said.
struct FindingLine {
  const Finding* finding;
  std::vector<std::string> labels;
};

std::vector<FindingLine> lines_of(const yarn::Audit& audit) {
  std::vector<FindingLine> lines;
  std::map<std::tuple<Severity, std::string, std::string>, std::size_t> positions;
  for (const Finding& finding : audit.findings) {
    const auto [known, is_new] =
        positions.emplace(std::tuple(finding.severity, finding.sub_cluster, finding.message), lines.size());
    if (is_new) lines.push_back({&finding});
    lines[known->second].labels.push_back(finding.partition);
  }
  return lines;
}

/// Nothing for the default partition alone, or where the message names its partition.
std::string name_partitions(const FindingLine& line) {
  const std::string& first = line.labels.front();
  const bool is_named = first.empty() || line.finding->message.find(in_quotes(first)) != std::string::npos;
  if (line.labels.size() == 1 && is_named) return "";
  std::vector<std::string> names(line.labels.size());
  std::ranges::transform(line.labels, names.begin(), describe_partition);
  return fmt::format("in {}: ", fmt::join(names, " and "));
}

void print_verdict(const yarn::Audit& audit, std::ostream& out) {
  const auto count = [&](FindingKind kind) {
    return std::ranges::count(audit.findings, kind, &Finding::kind);
  };
  const auto unreadable = count(FindingKind::kUnreadable);
  const auto mistaken = count(FindingKind::kSameRm) + count(FindingKind::kSwappedId);
  if (unreadable > 0) out << fmt::format("{} could not be read.\n", counted(unreadable, "sub-cluster"));
  if (mistaken > 0) out << "The sub-clusters' ids do not match their ResourceManagers.\n";
  if (audit.count(Severity::kError) > unreadable + mistaken) {
    out << "The metrics are inconsistent.\n";
  } else if (unreadable + mistaken == 0) {
    const bool is_partial = audit.has(FindingKind::kNotChecked) || audit.has(FindingKind::kRouterUnreadable);
    out << (is_partial ? "What could be checked is consistent.\n" : "The metrics are consistent.\n");
  }
}

}  // namespace

void print_audit(const yarn::Audit& audit, bool names_partitions, std::ostream& out) {
  for (const FindingLine& line : lines_of(audit)) {
    const Finding& finding = *line.finding;
    out << fmt::format("{}: {}{}{} [{}]\n", to_string(finding.severity),
                       finding.sub_cluster.empty() ? "" : escaped(finding.sub_cluster) + ": ",
                       names_partitions ? name_partitions(line) : "", escaped(finding.message),
                       to_string(finding.kind));
  }
  if (!audit.findings.empty()) out << '\n';
  out << fmt::format(
      "Checked {} in {}: {}, {}, {}.\n", counted(audit.queues, "queue"),
      counted(audit.sub_clusters, "sub-cluster"), counted(audit.count(Severity::kError), "error"),
      counted(audit.count(Severity::kWarning), "warning"), counted(audit.count(Severity::kNote), "note"));
  print_verdict(audit, out);
}

}  // namespace fedq::cli
