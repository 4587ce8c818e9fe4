#include "what_if/files.h"

#include <string>

#include "fedq/io/sent_queues.h"
#include "fedq/json/document.h"
#include "fedq/json/shared_rules.h"

namespace fedq::service {
namespace {

std::string text_of_file(json::Value file) {
  if (file.type() != json::Type::kString) file.refuse("expected the file's text, as one string");
  return std::string(file.untrimmed_text());
}

}  // namespace

WhatIfFiles read_sent_files(std::string_view body, WhatIfBudget& budget) {
  json::Document document(json::Text::copy(body, "body"));
  const json::Value root = json::object(document.parse());
  const auto [queues, overlay] = root.fields({"queues", "overlay"});
  WhatIfFiles files;
  if (overlay) {
    files.overlays.push_back({"the overlay", text_of_file(overlay)});
    budget.check_reading(files.overlays.back().text);
  }
  const ReadingBudget spend = [&](double bytes) { budget.spend_on_files(bytes); };
  for (const json::Value file : root.require(queues, "queues").entries()) {
    const std::string id(file.key());
    files.queues.push_back({id, parse_sent_queue_file(text_of_file(file), "the file of " + id, spend)});
  }
  return files;
}

}  // namespace fedq::service
