#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>

#include <fmt/core.h>

#include "fedq/documents/explanation_text.h"
#include "fedq/documents/units.h"

#include "explanation/phrases.h"
#include "explanation/present.h"

namespace fedq::documents {
namespace {

/// Longer lists of lenders, takers or sharers end with the sum of the rest.
constexpr std::size_t kMostListed = 8;

std::string round_name(Round round) {
  constexpr std::array kNames{"Keep", "Baseline", "Guarantee", "Borrow", "Spare"};
  return kNames.at(static_cast<std::size_t>(round));
}

std::string weight_percentage(double weight, double all) {
  return grouped(weight > 0 ? 100 * weight / all : 0, 2) + '%';
}

class DerivationWording {
 public:
  DerivationWording(const Federation& federation, const Explanation& explanation,
                    const Derivation& derivation)
      : federation_(federation),
        explanation_(explanation),
        derivation_(derivation),
        queue_(explanation.queue),
        in_shares_(explanation.fairness == Fairness::kDominant),
        has_unlabelled_(has_unlabelled_work(federation, explanation, derivation)),
        unit_(in_shares_ ? CommonUnit::for_shares(derivation.total > 0 ? derivation.total : derivation.reach)
                         : resource_unit(derivation.resource,
                                         derivation.total + static_cast<double>(derivation.unlabelled))) {}

  DerivationText text() const {
    DerivationText text{.heading = heading(), .stops_heading = std::string(kStopsHeading) + ':'};
    const bool has_rounds = !has_unlabelled_ || derivation_.reach > 0 || derivation_.guarantee > 0;
    if (has_unlabelled_) {
      const CommonUnit unit =
          in_shares_ ? resource_unit(derivation_.resource, static_cast<double>(derivation_.ideal)) : unit_;
      text.unlabelled = unlabelled_sentences(federation_, explanation_, derivation_, unit) +
                        (has_rounds ? " The figures and rounds below are of its labelled work alone." : "");
    }
    if (has_rounds) {
      text.figures = figures();
      text.rounds = rounds();
      for (const RoundGain& gain : derivation_.rounds) text.sources.push_back(sources(gain));
    }
    for (const Stop& stop : derivation_.stops) text.stops.push_back(stop_text(stop));
    return text;
  }

 private:
  std::string path(QueueId queue) const { return federation_.path(queue); }
  bool is_leaf() const { return federation_.tree().is_leaf(queue_); }

  CommonUnit resource_unit(ResourceId resource, double typical) const {
    return CommonUnit::for_amounts(
        typical > 0 ? typical : static_cast<double>(federation_.capacity(resource)),
        federation_.name(resource));
  }

  std::string heading() const {
    const std::string& resource = federation_.name(derivation_.resource);
    const std::string exact = unit_(derivation_.total);
    if (in_shares_) {
      const CommonUnit unit = resource_unit(derivation_.resource, static_cast<double>(derivation_.ideal));
      return fmt::format("share {}{}, dominant resource {}: ideal {}", exact,
                         has_unlabelled_ ? " in labelled work" : "", resource, unit(derivation_.ideal));
    }
    const std::string ideal = unit_(derivation_.ideal);
    if (derivation_.follows_memory > 0) {
      return fmt::format("{}: ideal {}, of which {} follows memory where only memory is scheduled", resource,
                         ideal, unit_(derivation_.follows_memory));
    }
    if (derivation_.unlabelled > 0) {
      return fmt::format("{}: ideal {}, of which {} is unlabelled work", resource, ideal,
                         unit_(derivation_.unlabelled));
    }
    return fmt::format("{}: ideal {}{}", resource, ideal, exact == ideal ? "" : ", rounded from " + exact);
  }

  std::vector<FigureText> figures() const {
    std::vector<FigureText> figures = in_shares_ ? share_figures() : amount_figures();
    figures.push_back({"safe", unit_(derivation_.safe), "its running work that none of them would preempt"});
    if (queue_ == kRoot) return figures;
    const std::string parent = path(federation_.tree().parent(queue_));
    figures.push_back({"weight", weight_percentage(derivation_.weight, derivation_.sibling_weight),
                       "of the weight of all children of " + parent});
    if (derivation_.priority) {
      figures.push_back({"priority", std::to_string(*derivation_.priority),
                         fmt::format("among the children of {}, the highest borrows first", parent)});
    }
    return figures;
  }

  std::vector<FigureText> amount_figures() const {
    return {{"guarantee", unit_(derivation_.guarantee), enforcement(federation_, explanation_, derivation_)},
            {"reach", unit_(derivation_.reach), "what it wants, within its local maxima"},
            {"claim", unit_(derivation_.claim), "the guarantee that it could use if place did not matter"},
            {"today", unit_(derivation_.today), "what the ResourceManagers give it when each acts alone"}};
  }

  std::vector<FigureText> share_figures() const {
    return {{"owed", unit_(derivation_.guarantee), "its work that fits in what it gets by guarantee"},
            {"reach", unit_(derivation_.reach), "the size of all its work"},
            {"today", unit_(derivation_.today),
             "its work that fits in what the ResourceManagers give when each acts alone"}};
  }

  std::string aim(const RoundGain& gain) const {
    if (in_shares_) {
      constexpr std::array kAims{"its running work, within owed and safe", "min(owed, today)", "owed",
                                 "its work that fits in its ideal under each", "all that is left"};
      return kAims.at(static_cast<std::size_t>(gain.round));
    }
    if (gain.round == Round::kKeep || gain.round == Round::kBaseline) {
      return fmt::format("min(claim, {}){}", gain.round == Round::kKeep ? "safe" : "today",
                         is_leaf() ? "" : " of each leaf");
    }
    if (gain.through != queue_) return "the guarantee of " + path(gain.through);
    return is_leaf() ? "its guarantee" : "guarantees at or below it";
  }

  TableText rounds() const {
    TableText table{.headings = {"Round", "Rises towards", "Target", "Gained", "Total"}};
    for (const RoundGain& gain : derivation_.rounds) {
      table.rows.push_back({round_name(gain.round), aim(gain),
                            gain.round == Round::kSpare ? "-" : unit_(gain.target), '+' + unit_(gain.gained),
                            unit_(gain.total)});
    }
    return table;
  }

  SourcesText sources(const RoundGain& gain) const {
    SourcesText text;
    if (!gain.lenders.empty()) {
      text.lenders = {fmt::format("The {} through {} came from guarantees that these queues do not fill:",
                                  unit_(gain.gained), path(gain.through)),
                      entries(gain.lenders, unit_, gain.through)};
    }
    for (const Split& split : gain.splits) text.splits.push_back(split_text(split));
    return text;
  }

  SplitText split_text(const Split& split) const {
    double gained = 0;
    double weight = 0;
    for (const Split::Taker& taker : split.takers) {
      gained += taker.gained;
      weight += taker.weight;
    }
    TableText table{.headings = {"Queue", "Weight", "Gained", split.from_zero ? "Total" : "Above guarantee"}};
    if (split.by_priority) table.headings.emplace_back("Priority");
    const auto add = [&](const std::string& name, const Split::Taker& taker) {
      const double above = taker.total - (split.from_zero ? 0 : taker.guarantee);
      table.rows.push_back({name, weight_percentage(taker.weight, weight),
                            fmt::format("+{}", unit_(taker.gained)),
                            fmt::format("{}{}", above < 0 ? "-" : "", unit_(std::abs(above)))});
      if (split.by_priority)
        table.rows.back().push_back(taker.queue == kRoot ? "-" : std::to_string(taker.priority));
    };
    Split::Taker rest;
    std::size_t unlisted = 0;
    for (const Split::Taker& taker : split.takers) {
      const IdRange<QueueId> below = federation_.tree().subtree(taker.queue);
      const bool leads_to_queue = queue_ >= *below.begin() && queue_ < *below.end();
      if (leads_to_queue || table.rows.size() < kMostListed) {
        add(path(taker.queue), taker);
        continue;
      }
      ++unlisted;
      rest = {kRoot, rest.guarantee + taker.guarantee, rest.weight + taker.weight, rest.gained + taker.gained,
              rest.total + taker.total};
    }
    if (unlisted > 0) add(counted(unlisted, "other queue"), rest);
    return {fmt::format("{} handed down {}, {}:", path(split.parent), unit_(gained), split_rule(split)),
            std::move(table)};
  }

  ListText stop_text(const Stop& stop) const {
    const CommonUnit unit =
        in_shares_ ? resource_unit(stop.resource, static_cast<double>(stop.limit)) : unit_;
    const std::string reason = stop_reason(federation_, explanation_.fairness, stop, unit(stop.limit));
    if (!is_shared(stop)) return {reason + '.'};
    return {reason + ", held by:", entries(stop.sharers, unit, std::nullopt)};
  }

  /// Among lenders, `lending_parent` stands for the guarantee that none of its children has.
  std::vector<ListText::Entry> entries(std::span<const QueueAmount> amounts, const CommonUnit& unit,
                                       std::optional<QueueId> lending_parent) const {
    const std::size_t listed = amounts.size() <= kMostListed + 1 ? amounts.size() : kMostListed;
    const char* const unassigned = " (guaranteed to none of its children)";
    std::vector<ListText::Entry> list;
    for (const QueueAmount& entry : amounts.first(listed)) {
      list.push_back(
          {unit(entry.amount), path(entry.queue) + (entry.queue == lending_parent ? unassigned : "")});
    }
    if (const auto rest = amounts.subspan(listed); !rest.empty()) {
      const double sum = std::transform_reduce(rest.begin(), rest.end(), 0.0, std::plus(),
                                               std::mem_fn(&QueueAmount::amount));
      list.push_back({unit(sum), counted(rest.size(), "other queue")});
    }
    return list;
  }

  const Federation& federation_;
  const Explanation& explanation_;
  const Derivation& derivation_;
  QueueId queue_;
  bool in_shares_;
  bool has_unlabelled_;
  CommonUnit unit_;
};

}  // namespace

ExplanationText explanation_text(const Federation& federation, const Explanation& explanation) {
  ExplanationText text{.heading = fmt::format("{}, fairness {}", federation.path(explanation.queue),
                                              to_string(explanation.fairness)),
                       .other_resources = other_resources_sentence(federation, explanation.fairness),
                       .present = present_text(federation, explanation, rounded_amount)};
  for (const Derivation& derivation : explanation.derivations) {
    text.derivations.push_back(DerivationWording(federation, explanation, derivation).text());
  }
  return text;
}

}  // namespace fedq::documents
