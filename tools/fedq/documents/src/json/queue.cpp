#include "json/queue.h"

#include <algorithm>

#include "fedq/io/explanation.h"
#include "fedq/io/result_parts.h"
#include "fedq/io/weights_parts.h"

#include "explanation/summary.h"
#include "json/json_object.h"

namespace fedq::documents {
namespace {

void write_weights_of(const std::string& path, const std::optional<Weights>& weights, JsonOutput& json) {
  json.key("weights");
  if (!weights) return json.null();
  const std::optional<QueueId> queue = weights->federation().find_queue(path);
  if (!queue) return json.null();
  if (weights->routes(*queue)) return write_shares(*weights, *queue, json);
  json.null();
  if (std::ranges::binary_search(weights->unroutable(), *queue)) {
    json.key("unroutable").text(why_unroutable(weights->federation(), *queue));
  }
}

}  // namespace

void write_queue_for_page(const Federation& federation, const Explanation& explanation,
                          const std::optional<Weights>& weights, JsonOutput& json) {
  write_weights_of(federation.path(explanation.queue), weights, json);
  write_summaries(federation, explanation, json.key("summaries"));
  write_present(federation, explanation, json.key("present"));
}

std::string queue_json(const Solution& solution, const Explanation& explanation,
                       const std::optional<Weights>& weights) {
  const Federation& federation = solution.federation();
  return json_object([&](JsonOutput& json) {
    json.key("version").integer(1);
    write_result_row(solution, explanation.queue, json.key("queue"));
    write_queue_for_page(federation, explanation, weights, json);
    json.key("explanation").embed(written([&](std::ostream& out) {
      write_explanation(federation, explanation, out);
    }));
  });
}

}  // namespace fedq::documents
