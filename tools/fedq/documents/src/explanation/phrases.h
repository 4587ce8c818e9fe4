// What both forms of an explanation say: the full text and the dashboard's summary.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "fedq/model/explanation.h"
#include "fedq/model/federation.h"

namespace fedq::documents {

constexpr std::string_view kStopsHeading = "Why its ideal is no higher";

/// How the queue's guarantee is enforced, as in "enforced against every other queue".
std::string enforcement(const Federation& federation, const Explanation& explanation,
                        const Derivation& derivation);

/// Whether a leaf at or below the queue runs unlabelled work on a shareable label's nodes.
bool has_unlabelled_work(const Federation& federation, QueueId queue);
/// Whether unlabelled work of the queue uses some of what the derivation is about. The figures and the rounds
/// leave that work out.
bool has_unlabelled_work(const Federation& federation, const Explanation& explanation,
                         const Derivation& derivation);
/// The sentences on that work. `wording` is for amounts of the derivation's resource.
std::string unlabelled_sentences(const Federation& federation, const Explanation& explanation,
                                 const Derivation& derivation,
                                 const std::function<std::string(Amount)>& wording);

/// How a parent chose among its children, as in "evening out their totals by weight".
std::string split_rule(const Split& split);

/// A sentence without its full stop. `limit` is `stop.limit` as text.
std::string stop_reason(const Federation& federation, Fairness fairness, const Stop& stop, std::string limit);
/// Whether the stop's sharers are worth listing, because one of them is another queue.
bool is_shared(const Stop& stop);

/// The sentence about the resources that have no derivation, if there are any.
std::optional<std::string> other_resources_sentence(const Federation& federation, Fairness fairness);

}  // namespace fedq::documents
