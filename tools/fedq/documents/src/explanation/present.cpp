#include "explanation/present.h"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/core.h>

#include "fedq/documents/amounts_text.h"
#include "fedq/documents/units.h"
#include "fedq/model/unroutable_sums.h"

#include "explanation/phrases.h"

namespace fedq::documents {
namespace {

constexpr std::size_t kMostNamed = 5;

struct CauseWords {
  std::string_view title;
  std::string_view advice;
};

/// By `Wait::Kind`. A setting is the Capacity Scheduler's, with the Fair Scheduler's in brackets.
constexpr auto kCauseWords = std::to_array<CauseWords>({
    {"Application limit",
     "Raise max-parallel-apps (maxRunningApps) where it is reached, or wait for an application to end."},
    {"AM limit", "Raise maximum-am-resource-percent (maxAMShare), or use smaller ApplicationMasters."},
    {"Closed queue",
     "Check state, maximum-applications and max-parallel-apps (maxRunningApps and maxAMShare) from the root "
     "down to the leaf, or submit elsewhere."},
    {"User limit", "Raise user-limit-factor, or spread the work over more users."},
    {"Preemption is off",
     "The room comes back only as their containers end. To get it sooner, turn on the scheduler's "
     "preemption, "
     "and check disable_preemption (allowPreemptionFrom) on those queues."},
    {"Moved guarantee",
     "If that leaves it below its ideal, run fedq apply for the present load, or fedq apply --restore."},
    {"Local max", "Raise maximum-capacity (maxResources), or submit elsewhere."},
    {"Local guarantee",
     "Run fedq apply to move more of its guarantee there (raise its weight), or submit elsewhere."},
    {"Room that others hold", "It comes back as their containers end or are preempted."},
    {"Not settled yet",
     "If this lasts, check that its containers fit on a node, and their locality and labels."},
    {"Full sub-cluster",
     "More takes a larger guarantee, weight or priority, more nodes, or another sub-cluster."},
});
static_assert(kCauseWords.size() == static_cast<std::size_t>(Wait::Kind::kFullSubCluster) + 1);

std::string named_amount(const Federation& federation, Amount amount, ResourceId resource,
                         AmountWording wording) {
  const std::string& name = federation.name(resource);
  return wording(amount, name) + (name == kMemoryResource ? "" : ' ' + name);
}

class WaitWording {
 public:
  WaitWording(const Federation& federation, QueueId explained, const Wait& wait, AmountWording wording)
      : federation_(federation), explained_(explained), wait_(wait), wording_(wording) {}

  PlaceText text() const {
    PlaceText text{.sub_cluster = federation_.name(wait_.sub_cluster),
                   .sentences = wait_.queue ? cause() : ""};
    if (!text.sentences.empty()) text.sentences += ' ';
    text.sentences += load();
    if (!wait_.holders.empty()) text.lists.push_back(list("Who holds it", wait_.holders));
    if (wait_.leaf_count > 1 && wait_.pending > 0) text.lists.push_back(list("Who waits", wait_.leaves));
    return text;
  }

 private:
  std::string bare(Amount amount) const { return wording_(amount, federation_.name(wait_.resource)); }
  std::string named(Amount amount) const {
    return named_amount(federation_, amount, wait_.resource, wording_);
  }

  /// A clause, if some of the room is held by unlabelled work.
  std::string unlabelled_holders() const {
    double held = 0;
    for (const auto& [queue, amount] : wait_.holders) {
      if (federation_.is_unlabelled(queue, wait_.sub_cluster)) held += amount;
    }
    if (held == 0) return "";
    return fmt::format(", {} of it for unlabelled work",
                       held < static_cast<double>(*wait_.held) ? "some" : "all");
  }

  std::string cause() const {
    using Kind = Wait::Kind;
    const std::string queue = federation_.path(*wait_.queue);
    const std::string within = *wait_.queue == kRoot ? "" : " within the max of " + queue;
    switch (wait_.kind) {
      case Kind::kApplicationLimit:
        return fmt::format(
            "Applications wait in {}, because it, a parent or their user runs as many as it may.", queue);
      case Kind::kAmLimit:
        return fmt::format("Another ApplicationMaster would pass the AM limit of {}, or its user's.", queue);
      case Kind::kClosed:
        return queue + " starts no new application.";
      case Kind::kUserLimit:
        return fmt::format("The users of {} may hold {} together{}.", queue, named(*wait_.limit),
                           wait_.used > *wait_.limit ? ", and already hold more" : "");
      case Kind::kPreemptionOff:
      case Kind::kHeldByOthers:
        return fmt::format("Queues that {} be preempted hold {} more than their part{}{}, and {} is free.",
                           wait_.kind == Kind::kPreemptionOff ? "cannot" : "can", named(*wait_.held), within,
                           unlabelled_holders(), *wait_.free > 0 ? bare(*wait_.free) : "nothing");
      case Kind::kMovedGuarantee:
        return fmt::format("The guarantee of {} was lowered from {} to {}.", queue, bare(*wait_.baseline),
                           named(*wait_.limit));
      case Kind::kMax:
        if (federation_.is_unlabelled(*wait_.queue, wait_.sub_cluster))
          return queue + " may not use this label: it lacks it in accessible-node-labels, or has a max of 0.";
        if (wait_.baseline) {
          return fmt::format("The max of {} was lowered from {} to {}.", queue, bare(*wait_.baseline),
                             named(*wait_.limit));
        }
        return fmt::format("The max of {} is {}.", queue, named(*wait_.limit));
      case Kind::kLocalGuarantee:
        return fmt::format("The guarantee of {} there is {}.", queue, named(*wait_.limit));
      case Kind::kNotSettled:
        return wait_.free ? fmt::format("There is room for {}{}.", named(*wait_.free), within) : "";
      case Kind::kFullSubCluster:
        break;
    }
    return fmt::format("More is asked for than its {}.", named(*wait_.limit));
  }

  std::string load() const {
    const bool is_one = wait_.leaf_count == 1;
    const QueueId first = wait_.leaves.empty() ? explained_ : wait_.leaves.front().queue;
    const std::string subject = !is_one               ? counted(wait_.leaf_count, "queue")
                                : first == explained_ ? "It"
                                                      : federation_.path(first);
    const std::string_view ending = is_one ? "s" : "";
    if (wait_.pending == 0) return fmt::format("{} ask{} for no more there.", subject, ending);
    const std::string outlook =
        wait_.alone == wait_.ideal
            ? fmt::format("The ideal there is {}.", bare(wait_.ideal))
            : fmt::format("The ideal there is {}, and the ResourceManager alone settles at {}.",
                          bare(wait_.ideal), bare(wait_.alone));
    return fmt::format("{} use{} {} and wait{} for {}. {}", subject, ending, named(wait_.used), ending,
                       bare(wait_.pending), outlook);
  }

  ListText list(const std::string& caption, const std::vector<QueueAmount>& amounts) const {
    ListText text{amounts.size() > kMostNamed ? fmt::format("{} (the largest {})", caption, kMostNamed)
                                              : caption};
    for (const auto& [queue, amount] : std::span(amounts).first(std::min(amounts.size(), kMostNamed)))
      text.entries.push_back({bare(static_cast<Amount>(amount)), federation_.path(queue)});
    return text;
  }

  const Federation& federation_;
  QueueId explained_;
  const Wait& wait_;
  AmountWording wording_;
};

std::string preempt_sentence(const Federation& federation, const Preemption& preemption,
                             AmountWording wording) {
  const auto& [resource, amount, out_of_reach] = preemption;
  return fmt::format("It holds {} above its ideal, and preemption is off for {} of that.",
                     named_amount(federation, amount, resource, wording),
                     out_of_reach == amount ? "all" : wording(out_of_reach, federation.name(resource)));
}

CauseText unroutable_text(std::span<const UnroutableWork> all, AmountWording wording) {
  CauseText text{"Nowhere to go",
                 "This work is in no other figure. Let the queue run in another sub-cluster."};
  text.places.reserve(all.size());
  for (const UnroutableWork& work : all) {
    text.places.push_back(
        {work.sub_cluster,
         fmt::format("{} had {} there, which no sub-cluster can take{}{}.", work.queue,
                     amounts_text(work.want, wording), work.reason.empty() ? "" : ": ", work.reason)});
  }
  return text;
}

}  // namespace

PresentText present_text(const Federation& federation, const Explanation& explanation,
                         AmountWording wording) {
  PresentText text{.heading = "What holds it back now"};
  if (const auto unroutable = unroutable_work_of(federation, federation.path(explanation.queue));
      !unroutable.empty()) {
    text.causes.push_back(unroutable_text(unroutable, wording));
  } else if (explanation.waits.empty()) {
    text.nothing = has_unlabelled_work(federation, explanation.queue)
                       ? "Nothing here. Unlabelled work that waits is pending in the default partition."
                       : "Nothing: it has all that it wants.";
  }

  std::vector<const Wait*> waits;
  waits.reserve(explanation.waits.size());
  for (const Wait& wait : explanation.waits) waits.push_back(&wait);
  std::ranges::stable_sort(waits, {}, [&](const Wait* wait) {
    const auto capacity = static_cast<double>(std::max<Amount>(federation.capacity(wait->resource), 1));
    return std::pair(wait->kind, -static_cast<double>(wait->pending) / capacity);
  });
  for (const Wait* wait : waits) {
    const auto& [title, advice] = kCauseWords.at(static_cast<std::size_t>(wait->kind));
    if (text.causes.empty() || text.causes.back().title != title)
      text.causes.push_back({std::string(title), std::string(advice)});
    text.causes.back().places.push_back(WaitWording(federation, explanation.queue, *wait, wording).text());
  }
  for (const Preemption& preemption : explanation.preemptions) {
    if (preemption.unpreemptable > 0)
      text.unpreemptable.push_back(preempt_sentence(federation, preemption, wording));
  }
  return text;
}

}  // namespace fedq::documents
