#include "explanation/phrases.h"

#include <algorithm>

#include <fmt/core.h>

#include "fedq/model/scheduler_rules.h"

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

/// How much the leaves at or below the queue use for unlabelled work.
Amount unlabelled_use(const Federation& federation, QueueId queue, ResourceId resource) {
  Amount sum = 0;
  if (!stated_rules(federation).unlabelled) return sum;
  for (const QueueId leaf : federation.tree().subtree(queue)) {
    if (!federation.tree().is_leaf(leaf)) continue;
    for (const SubClusterId sub_cluster : federation.sub_clusters()) {
      const Amount used = federation.used(leaf, sub_cluster, resource);
      if (used > 0 && federation.is_unlabelled(leaf, sub_cluster)) sum += used;
    }
  }
  return sum;
}

}  // namespace

bool has_unlabelled_work(const Federation& federation, QueueId queue) {
  return std::ranges::any_of(federation.resources(), [&](ResourceId resource) {
    return unlabelled_use(federation, queue, resource) > 0;
  });
}

bool has_unlabelled_work(const Federation& federation, const Explanation& explanation,
                         const Derivation& derivation) {
  return explanation.fairness == Fairness::kDominant
             ? has_unlabelled_work(federation, explanation.queue)
             : unlabelled_use(federation, explanation.queue, derivation.resource) > 0;
}

std::string unlabelled_sentences(const Federation& federation, const Explanation& explanation,
                                 const Derivation& derivation,
                                 const std::function<std::string(Amount)>& wording) {
  constexpr std::string_view kRule = "Such work has no guarantee here, and gives way to all labelled work.";
  const Amount used = unlabelled_use(federation, explanation.queue, derivation.resource);
  if (used == 0) return fmt::format("It runs unlabelled work on this shareable label's nodes. {}", kRule);
  const std::string kept = derivation.unlabelled == used ? "all"
                           : derivation.unlabelled == 0  ? "none"
                                                         : wording(derivation.unlabelled);
  const bool in_shares = explanation.fairness == Fairness::kDominant;
  return fmt::format(
      "It uses {}{} for unlabelled work on this shareable label's nodes, and its ideal keeps {} of that. {}",
      wording(used), in_shares ? " of " + federation.name(derivation.resource) : "", kept, kRule);
}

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
      if (federation.is_unlabelled(stop.queue, *stop.sub_cluster)) {
        return fmt::format("{} may not use this label in {}, so its pending work gets nothing there",
                           federation.path(stop.queue), sub_cluster);
      }
      return fmt::format("{} is at its max of {} in {}", federation.path(stop.queue), limit, sub_cluster);
    case Stop::Kind::kUserLimit:
      if (unlabelled_use(federation, stop.queue, stop.resource) > 0) {
        return fmt::format("The user limit of {} stops its labelled work at {}", federation.path(stop.queue),
                           limit);
      }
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
