#include "fedq/io/yarn/audit.h"

#include "fedq/io/output.h"

#include "cluster_arguments.h"
#include "commands/commands.h"
#include "shared_options.h"
#include "text/audit_text.h"

namespace fedq::cli {
namespace {

struct AuditArguments {
  ClusterArguments cluster;
  OutputOptions output;
  std::optional<std::filesystem::path> record;
};

void declare_audit(Arguments& arguments, AuditArguments& options) {
  options.cluster.declare(arguments);
  options.cluster.declare_jmx_cache(arguments);
  declare_record(arguments, options.record);
  options.output.declare(arguments, {"text", "json"});
}

ExitCode audit_exit_code(const yarn::Audit& audit, const runtime::Cluster& cluster) {
  // A standby that is listed as a sub-cluster is unreadable too, but the fault is the config's.
  if (audit.has(yarn::FindingKind::kSameRm) || audit.has(yarn::FindingKind::kSwappedId))
    return ExitCode::kCheckFailed;
  for (const yarn::Finding& finding : audit.findings) {
    if (finding.kind == yarn::FindingKind::kUnreadable) {
      return cluster.is_live(finding.sub_cluster) ? ExitCode::kClusterFailed : ExitCode::kBadInput;
    }
  }
  return audit.count(yarn::Severity::kError) > 0 ? ExitCode::kCheckFailed : ExitCode::kSuccess;
}

ExitCode run_audit(const AuditArguments& options) {
  const runtime::Cluster cluster = options.cluster.open(runtime::RememberedNeeds::kIgnore);
  const yarn::Audit audit = cluster.audit(options.record);
  write_output(options.output.path, [&](std::ostream& out) {
    options.output.format == "json" ? yarn::write_json(audit, out)
                                    : print_audit(audit, !cluster.config().partition, out);
  });
  return audit_exit_code(audit, cluster);
}

}  // namespace

Command audit_command() {
  return make_command("audit", "Check ResourceManagers' queue metrics and ids for inconsistencies",
                      "  fedq audit --config fedq.json\n"
                      "  fedq audit --rm east=http://rm1:8088 --record evidence\n"
                      "  fedq audit --from evidence --format json",
                      declare_audit, run_audit);
}

}  // namespace fedq::cli
