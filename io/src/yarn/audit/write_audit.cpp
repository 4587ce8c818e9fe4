#include <array>

#include "fedq/io/yarn/audit.h"
#include "fedq/json/output.h"
#include "fedq/model/messages.h"

namespace fedq::yarn {

std::string_view to_string(FindingKind kind) {
  constexpr std::array<std::string_view, 14> kNames{
      "unreadable",    "not-checked",         "children-sum",        "jmx-against-rest", "negative-gauge",
      "leftover-bean", "missing-bean",        "units-differ",        "trees-differ",     "same-rm",
      "swapped-id",    "missing-sub-cluster", "unknown-sub-cluster", "router-unreadable"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(Severity severity) {
  constexpr std::array<std::string_view, 3> kNames{"note", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(severity));
}

void write_json(const Audit& audit, std::ostream& out) {
  JsonOutput json(out);
  const auto name = [&](std::string_view key, const std::string& text) {
    if (!text.empty()) json.key(key).text(is_utf8(text) ? text : escaped(text));
  };
  json.object([&] {
    json.key("version").integer(1);
    json.key("subClusters").integer(audit.sub_clusters);
    json.key("queues").integer(audit.queues);
    json.key("errors").integer(audit.count(Severity::kError));
    json.key("warnings").integer(audit.count(Severity::kWarning));
    json.key("notes").integer(audit.count(Severity::kNote));
    json.key("findings").array(audit.findings, [&](const Finding& finding) {
      json.object_on_new_line([&] {
        json.key("kind").text(to_string(finding.kind));
        json.key("severity").text(to_string(finding.severity));
        name("subCluster", finding.sub_cluster);
        name("partition", finding.partition);
        name("queue", finding.queue);
        name("resource", finding.resource);
        json.key("message").text(finding.message);
      });
    });
  });
  json.end_line();
}

}  // namespace fedq::yarn
