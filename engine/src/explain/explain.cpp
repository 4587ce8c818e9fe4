#include "fedq/engine/explain.h"

#include <algorithm>
#include <map>

#include "fedq/model/error.h"
#include "fedq/model/partitions.h"
#include "fedq/model/unpreemptable.h"

#include "explain/is_checked.h"
#include "explain/stops.h"
#include "explain/trace_reader.h"
#include "explain/waits.h"
#include "modes/dispatch.h"
#include "modes/unlabelled.h"

namespace fedq {
namespace {

/// The resource of which the queue holds the largest part of the federation, or would if it holds nothing.
ResourceId dominant_resource(const Solution& solution, QueueId queue) {
  const Federation& federation = solution.federation();
  return *std::ranges::max_element(
      federation.resources().begin(), federation.resources().end(), {}, [&](ResourceId r) {
        const auto capacity = static_cast<double>(std::max<Amount>(federation.capacity(r), 1));
        return std::pair(
            static_cast<double>(solution.ideal(queue, r)) / capacity,
            static_cast<double>(solution.used(queue, r) + solution.pending(queue, r)) / capacity);
      });
}

}  // namespace

struct Explainer::Parts {
  Solution solution;
  std::size_t longest_list;
  detail::StopFinder stops;
  detail::LocalView local_view;
  /// For each resource that was divided.
  std::map<ResourceId, detail::TraceReader> readers;
};

Explainer::Explainer(const Federation& federation, const SolveOptions& options,
                     std::optional<std::size_t> longest_list) {
  if (options.isolated) throw InputError("only the global allocation can be explained, not the isolated one");
  std::vector<detail::Trace> traces(federation.resources().size());
  const Solution solution = detail::dispatch_solve(only_partition(federation, federation.partition()),
                                                   options, {.traces = &traces});
  const std::size_t longest = longest_list.value_or(federation.queues().size());
  parts_ = std::make_unique<Parts>(
      Parts{solution, longest, {solution, longest}, {solution.federation(), options, longest}, {}});
  for (const ResourceId resource : federation.resources()) {
    detail::Trace& trace = traces[index(resource)];
    if (trace.rounds.empty()) continue;
    parts_->readers.try_emplace(resource, federation.tree(), std::move(trace),
                                solution.fairness() == Fairness::kDominant, longest);
  }
}

Explainer::~Explainer() = default;

const Solution& Explainer::solution() const { return parts_->solution; }

Explanation Explainer::explain(QueueId queue) {
  const Solution& solution = parts_->solution;
  const bool by_shares = solution.fairness() == Fairness::kDominant;
  Explanation explanation{queue, solution.fairness(), {}, solution.warnings()};
  for (auto& [resource, reader] : parts_->readers) {
    Derivation derivation = reader.derive(queue);
    derivation.resource = by_shares ? dominant_resource(solution, queue) : resource;
    derivation.ideal = solution.ideal(queue, derivation.resource);
    derivation.follows_memory = detail::following_memory(solution, queue, derivation.resource);
    derivation.unlabelled = detail::unlabelled_ideal(solution, queue, derivation.resource);
    derivation.stops =
        by_shares ? parts_->stops.of_share(queue, derivation.resource) : parts_->stops.of(queue, resource);
    explanation.derivations.push_back(std::move(derivation));
  }
  explanation.waits = detail::find_waits(solution, parts_->local_view, queue, parts_->longest_list);
  for (const ResourceId resource : solution.federation().resources()) {
    if (const Amount amount = solution.preempt(queue, resource); amount > 0)
      explanation.preemptions.push_back({resource, amount, unpreemptable(solution, queue, resource)});
  }
  return explanation;
}

Explanation explain(const Federation& federation, QueueId queue, const SolveOptions& options) {
  return Explainer(federation, options).explain(queue);
}

}  // namespace fedq
