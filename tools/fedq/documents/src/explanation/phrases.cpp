#include "explanation/phrases.h"

#include <algorithm>

#include <fmt/core.h>

namespace fedq::documents {

std::string promise_name(Fairness fairness) {
  return fairness == Fairness::kDominant ? "entitlement" : "guarantee";
}

std::string enforcement(const Federation& federation, const Explanation& explanation,
                        const Derivation& derivation) {
  if (!derivation.holder) return "enforced for the queues below it";
  if (*derivation.holder == explanation.queue) return "enforced against every other queue";
  return fmt::format("enforced only as part of the {} of {}", promise_name(explanation.fairness),
                     federation.path(*derivation.holder));
}

std::string stop_reason(const Federation& federation, Fairness fairness, const Stop& stop,
                        std::string limit) {
  // One derivation covers all resources under `dominant`, so each limit names its own.
  if (fairness == Fairness::kDominant) limit += " of " + federation.name(stop.resource);
  const std::string sub_cluster = stop.sub_cluster ? federation.name(*stop.sub_cluster) : "";
  switch (stop.kind) {
    case Stop::Kind::kWant:
      return stop.sub_cluster ? fmt::format("It has all that it wants in {}, {}", sub_cluster, limit)
                              : "It has all that it wants";
    case Stop::Kind::kGlobalMax:
      return fmt::format("{} is at its global max of {}", federation.path(stop.queue), limit);
    case Stop::Kind::kLocalMax:
      return fmt::format("{} is at its max of {} in {}", federation.path(stop.queue), limit, sub_cluster);
    case Stop::Kind::kUserLimit:
      return fmt::format("{} is at its user limit of {}", federation.path(stop.queue), limit);
    case Stop::Kind::kPriority:
      return fmt::format("Queues of a higher priority under {} borrow first, and take {}",
                         federation.path(stop.queue), limit);
    case Stop::Kind::kFullSubCluster:
      break;
  }
  return fmt::format("Sub-cluster {} is full at {}", sub_cluster, limit);
}

bool is_shared(const Stop& stop) {
  return std::ranges::any_of(stop.sharers,
                             [&](const QueueAmount& sharer) { return sharer.queue != stop.queue; });
}

std::optional<std::string> other_resources_sentence(const Federation& federation, Fairness fairness) {
  if (fairness != Fairness::kMemory || federation.resources().size() <= 1) return std::nullopt;
  return "The other resources follow memory, in the proportions of the running and the pending work.";
}

}  // namespace fedq::documents
