#include <algorithm>
#include <cassert>
#include <deque>
#include <ostream>
#include <vector>

#include <boost/beast/core/detail/base64.hpp>
#include <fmt/core.h>
#include <zlib.h>

#include "fedq/documents/json.h"
#include "fedq/documents/page.h"
#include "fedq/engine/explain.h"
#include "fedq/model/error.h"
#include "fedq/model/partitions.h"

#include "json/json_object.h"
#include "json/queue.h"
#include "partitions/presence.h"

namespace fedq::documents {
namespace {

/// Explanations take most of a report's size.
constexpr std::int64_t kMostExplainedQueues = 20'000;
constexpr std::int64_t kMostQueuesOfAllPartitions = 10 * kMostExplainedQueues;
/// Neighbours have nearly the same sentences, so queues are packed in batches.
constexpr int kQueuesPerBatch = 32;

/// Base64 of zlib. The page unpacks only the batch of the queue that is opened, so it loads quickly however
/// many there are.
std::string packed(const std::string& text) {
  namespace base64 = boost::beast::detail::base64;
  uLongf size = ::compressBound(text.size());
  std::vector<Bytef> bytes(size);
  if (::compress(bytes.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string letters(base64::encoded_size(size), '\0');
  base64::encode(letters.data(), bytes.data(), size);
  return letters;
}

void require_room(std::int64_t queues, std::int64_t most, const Federation& federation) {
  if (queues <= most) return;
  throw InputError(
      fmt::format("a report holds at most {} queues, not {}; {}use fedq serve --scenario", most, queues,
                  federation.partitions().empty() ? "" : "pick a partition with --partition, or "));
}

/// One partition of a report.
class ReportPart {
 public:
  ReportPart(const Federation& partition, const SolveOptions& options, Weights weights)
      : explainer_(partition, options, kLongestExplainedList), weights_(std::move(weights)) {}

  const Solution& solution() const { return explainer_.solution(); }

  /// Leaves unexplained the queues that have no guarantee and no load.
  void explain_only_stakes() { explains_all_ = false; }

  std::int64_t count_explained() const {
    return std::ranges::count_if(solution().federation().queues(),
                                 [&](QueueId queue) { return is_explained(queue); });
  }

  void write_batches(std::ostream& out) {
    out << R"("batches":[)";
    const int queues = solution().federation().queues().size();
    for (int first = 0; first < queues; first += kQueuesPerBatch) {
      const IdRange<QueueId> batch{first, std::min(first + kQueuesPerBatch, queues)};
      out << (first == 0 ? "\n\"" : ",\n\"") << packed(batch_json(batch)) << '"';
    }
    out << ']';
  }

 private:
  bool is_explained(QueueId queue) const { return explains_all_ || has_stake(solution(), queue); }

  std::string batch_json(IdRange<QueueId> queues) {
    return written([&](std::ostream& out) {
      JsonOutput json(out);
      json.array(queues, [&](QueueId queue) {
        if (!is_explained(queue)) return json.null();
        json.object([&] {
          write_queue_for_page(solution().federation(), explainer_.explain(queue), weights_, json);
        });
      });
      json.end_line();
    });
  }

  Explainer explainer_;
  std::optional<Weights> weights_;
  bool explains_all_ = true;
};

/// The top level comes first. Every label has the whole tree, so its idle queues give way if room is short.
std::deque<ReportPart> solve_parts(const Federation& whole, const SolveOptions& options,
                                   const std::optional<std::string>& picked) {
  const Federation federation = picked ? only_partition(whole, *picked) : whole;
  std::int64_t queues = 0;
  for_each_partition(federation, [&](const Federation& partition) { queues += partition.queues().size(); });
  require_room(federation.queues().size(), kMostExplainedQueues, federation);
  require_room(queues, kMostQueuesOfAllPartitions, federation);

  const Weights weights = router_weights(with_fairness(whole, options.fairness));
  std::deque<ReportPart> parts;
  parts.emplace_back(federation, options, picked ? only_partition(weights, *picked) : weights);
  std::int64_t explained = federation.queues().size();
  for (const Federation& other : federation.partitions()) {
    const std::string& label = other.partition();
    try {
      parts.emplace_back(only_partition(federation, label), options, only_partition(weights, label));
    } catch (const InputError& error) {
      throw InputError(fmt::format("in {}: {}", describe_partition(label), error.what()));
    }
    if (queues > kMostExplainedQueues) parts.back().explain_only_stakes();
    explained += parts.back().count_explained();
  }
  require_room(explained, kMostExplainedQueues, federation);
  return parts;
}

Solution joined(const std::deque<ReportPart>& parts) {
  Solution::Parts whole = parts.front().solution().parts();
  whole.partitions.clear();
  for (auto part = parts.begin() + 1; part != parts.end(); ++part)
    whole.partitions.push_back(part->solution());
  return Solution(std::move(whole));
}

/// Without a "<", nothing can end the script element or start a comment in it.
void write_within_script(std::string_view json, std::ostream& out) {
  for (std::size_t next = 0; (next = json.find('<')) != std::string_view::npos;
       json.remove_prefix(next + 1)) {
    out << json.substr(0, next) << "\\u003c";
  }
  out << json;
}

/// `EmbeddedReport` in the dashboard's replies.d.ts.
void write_embedded_data(std::deque<ReportPart>& parts, std::ostream& out) {
  out << R"({"overview":)";
  write_within_script(overview_json(parts.front().solution()), out);
  out << R"(,"list":)";
  write_within_script(partitions_json(joined(parts)), out);
  out << fmt::format(R"(,"queuesPerBatch":{},)", kQueuesPerBatch);
  parts.front().write_batches(out);
  out << R"(,"others":[)";
  for (std::size_t other = 1; other < parts.size(); ++other) {
    out << (other == 1 ? "\n" : ",\n") << R"({"overview":")" << packed(overview_json(parts[other].solution()))
        << R"(",)";
    parts[other].write_batches(out);
    out << '}';
  }
  out << "]}";
}

}  // namespace

void write_report(const Federation& federation, const SolveOptions& options, std::ostream& out,
                  const std::optional<std::string>& partition) {
  std::deque<ReportPart> parts = solve_parts(federation, options, partition);

  // The page has "null" where the data goes.
  constexpr std::string_view kOpening = R"(<script type="application/json" id="report">)";
  constexpr std::string_view kNoData = "null";
  const std::string page = dashboard_page();
  const std::size_t data = page.find(kOpening) + kOpening.size();
  assert(page.compare(data, kNoData.size(), kNoData) == 0);
  out << page.substr(0, data);
  write_embedded_data(parts, out);
  out << page.substr(data + kNoData.size());
}

}  // namespace fedq::documents
