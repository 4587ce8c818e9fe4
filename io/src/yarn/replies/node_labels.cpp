#include "yarn/replies/node_labels.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/json/document.h"

#include "yarn/replies/reply_document.h"
#include "yarn/replies/reply_parser.h"
#include "yarn/replies/resource_reader.h"

namespace fedq::yarn {
namespace {

NodeLabel label_of(json::Value entry, const ResourceReader& reader) {
  NodeLabel label;
  if (const std::string text = text_of(entry, "exclusivity"); text == "true" || text == "false")
    label.is_exclusive = text == "true";
  // Despite its name, this is all that the label's nodes have.
  for (const json::Value partition : values_of(entry, "partitionInfo"))
    label.size = reader.amounts(partition, "resourceAvailable");
  return label;
}

/// Whether a list such as `a, b` has the label.
bool lists(std::string_view list, std::string_view label) {
  for (std::size_t comma = list.find(','); comma != std::string_view::npos; comma = list.find(',')) {
    if (json::trimmed(list.substr(0, comma)) == label) return true;
    list.remove_prefix(comma + 1);
  }
  return json::trimmed(list) == label;
}

/// A child inherits its parent's default label only if it lists every label that the parent does.
std::string_view default_label_of_children(const QueueFields& parent) {
  const auto& settings = parent.child_settings;
  if (const auto own = settings.find("default-node-label-expression"); own != settings.end())
    return own->second;
  const auto labels = settings.find("accessible-node-labels");
  const auto is_listed = [&](std::string_view label) { return lists(labels->second, label); };
  return labels == settings.end() || std::ranges::all_of(parent.labels, is_listed) ? parent.default_label
                                                                                   : "";
}

}  // namespace

NodeLabels read_node_labels(Source& source, const SchedulerReply& tree, std::vector<std::string>& warnings,
                            const std::stop_token& stop) try {
  if (!source.has(Topic::kNodeLabels)) return {};
  const Reply reply = source.get(Topic::kNodeLabels, "/ws/v1/cluster/get-node-labels", stop);
  // Jersey 1 writes an empty list so.
  if (json::trimmed(reply.body) == "null") return {};
  const ReplyDocument document(reply);
  const ResourceReader reader(reply, tree.resources);
  NodeLabels labels;
  for (const json::Value entry : values_of(document.unwrapped("nodeLabelsInfo"), "nodeLabelInfo")) {
    const std::string name = text_of(entry, "name");
    if (name.empty()) refuse(reply, "a label has no name");
    labels[name] = label_of(entry, reader);
  }
  return labels;
} catch (const TurnedAway& error) {
  warnings.push_back(fmt::format(
      "its node labels cannot be read, so one is taken as exclusive until it is seen to lend its nodes ({})",
      error.what()));
  return {};
}

std::string_view default_label_of(const QueueFields& fields) {
  const std::string_view label =
      json::trimmed(fields.auto_create ? default_label_of_children(fields) : fields.default_label);
  return label == "*" || label == "<DEFAULT_PARTITION>" ? "" : label;
}

}  // namespace fedq::yarn
