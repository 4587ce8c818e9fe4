#include "explanation/phrases.h"

#include <algorithm>

#include <fmt/core.h>

namespace fedq::documents {
namespace {

/// A user limit takes nothing back, so a leaf that has passed it stops at what it holds.
bool stops_at_what_it_holds(const Federation& federation, const Stop& stop) {
  const bool is_memory = federation.name(stop.resource) == kMemoryResource;
  Amount held = 0;
  for (const SubClusterId sub_cluster : federation.sub_clusters()) {
    if (is_memory || federation.details(sub_cluster).schedules_by != SchedulesBy::kMemory)
      held += federation.used(stop.queue, sub_cluster, stop.resource);
  }
  return stop.limit == held;
}

}  // namespace

std::string enforcement(const Federation& federation, const Explanation& explanation,
                        const Derivation& derivation) {
  if (!derivation.holder) return "enforced for the queues below it";
  if (*derivation.holder == explanation.queue) return "enforced against every other queue";
  return "enforced only as part of the guarantee of " + federation.path(*derivation.holder);
}

std::string split_rule(const Split& split) {
  return fmt::format("{}evening out {} by weight",
                     split.by_priority ? "to the highest priority first, then " : "",
                     split.from_zero ? "their totals" : "what each holds above its guarantee");
}

std::string stop_reason(const Federation& federation, Fairness fairness, const Stop& stop,
                        std::string limit) {
  // One derivation covers all resources under `dominant`, so each limit names its own.
  if (fairness == Fairness::kDominant) limit += " of " + federation.name(stop.resource);
  const std::string sub_cluster = stop.sub_cluster ? federation.name(*stop.sub_cluster) : "";
  switch (stop.kind) {
    case Stop::Kind::kWant:
      return stop.sub_cluster ? fmt::format("In {} its ideal is everything that it uses and asks for, {}",
                                            sub_cluster, limit)
                              : "Its ideal is everything that it uses and asks for";
    case Stop::Kind::kGlobalMax:
      return fmt::format("{} is at its global max of {}", federation.path(stop.queue), limit);
    case Stop::Kind::kLocalMax:
      return fmt::format("{} is at its max of {} in {}", federation.path(stop.queue), limit, sub_cluster);
    case Stop::Kind::kUserLimit:
      if (stops_at_what_it_holds(federation, stop)) {
        return fmt::format("{} already holds {}, and its user limit allows no more",
                           federation.path(stop.queue), limit);
      }
      return fmt::format("{} is at its user limit of {}", federation.path(stop.queue), limit);
    case Stop::Kind::kPriority:
      return fmt::format("Queues of a higher priority than {} borrow first, and take {}",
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
