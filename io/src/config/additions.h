// What a config adds to each partition of what the feeds have read.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "fedq/json/document.h"
#include "fedq/model/federation_builder.h"

namespace fedq {

/// It keeps the document, since a `global` section is read anew against whichever queues the feeds have.
struct ConfigAdditions {
  std::shared_ptr<const json::Document> document;
  json::Value global;
  /// By label.
  std::map<std::string, json::Value> global_of_partition;
  std::vector<SubCluster> marked;
  std::map<std::string, std::vector<std::string>> auto_create;

  void add_to_top_level(FederationBuilder& builder) const;
  /// Of the top level's `global`, a label takes only `allowed` and `needs`.
  void add_to_label(FederationBuilder& builder, const std::string& label) const;
};

}  // namespace fedq
