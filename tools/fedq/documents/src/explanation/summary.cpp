#include "explanation/summary.h"

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "fedq/documents/units.h"

#include "explanation/phrases.h"
#include "explanation/present.h"

namespace fedq::documents {
namespace {

/// Gains below this part of the total are the solver's rounding noise.
constexpr double kLeastGain = 1e-9;
constexpr int kShareDigits = 4;

void write_amount_list(const ListText& list, JsonOutput& json) {
  json.object([&] {
    json.key("caption").text(list.sentence);
    json.key("entries").array(list.entries, [&](const ListText::Entry& entry) {
      json.object([&] {
        json.key("queue").text(entry.name);
        json.key("amount").text(entry.amount);
      });
    });
  });
}

class SummaryWriter {
 public:
  SummaryWriter(const Federation& federation, const Explanation& explanation, const Derivation& derivation,
                JsonOutput& json)
      : federation_(federation),
        explanation_(explanation),
        derivation_(derivation),
        in_shares_(explanation.fairness == Fairness::kDominant),
        has_unlabelled_(has_unlabelled_work(federation, explanation, derivation)),
        json_(json) {}

  void write() const {
    json_.key("resource").text(federation_.name(derivation_.resource));
    json_.key("heading").text(
        in_shares_ ? fmt::format("Why its share{} is {}", has_unlabelled_ ? " in labelled work" : "",
                                 figure(derivation_.total))
                   : "Why its ideal is " + figure(static_cast<double>(derivation_.ideal)));
    write_mode();
    write_holder();
    write_steps();
    write_unlabelled();
    json_.key("alone").text(fmt::format("With each ResourceManager acting alone, {} gets {}.", subject(),
                                        figure(derivation_.today)));
    write_stops();
  }

 private:
  std::string amount(double value, ResourceId resource) const {
    return unbroken_amount(value, federation_.name(resource));
  }

  /// One of the derivation's own figures, which are shares under `dominant`.
  std::string figure(double value) const {
    return in_shares_ ? share_percentage(value, share_decimals(value, kShareDigits))
                      : amount(value, derivation_.resource);
  }

  /// What the rounds are about.
  std::string_view subject() const { return has_unlabelled_ ? "its labelled work" : "it"; }

  void write_unlabelled() const {
    if (!has_unlabelled_) return;
    json_.key("unlabelled")
        .text(unlabelled_sentences(federation_, explanation_, derivation_, [&](Amount value) {
          return amount(static_cast<double>(value), derivation_.resource);
        }));
  }

  void write_mode() const {
    if (in_shares_) {
      json_.key("shares").text(fmt::format(
          "Resources are divided together, as shares of the federation. Its dominant resource is {}, and its "
          "guarantees owe it {}.",
          federation_.name(derivation_.resource), figure(derivation_.guarantee)));
    }
    if (const auto sentence = other_resources_sentence(federation_, explanation_.fairness)) {
      json_.key("otherResources").text("Only memory is divided. " + *sentence);
    }
  }

  void write_holder() const {
    if (!derivation_.holder || *derivation_.holder == explanation_.queue) return;
    json_.key("holder").object([&] {
      json_.key("text").text(
          fmt::format("Its guarantee is {}.", enforcement(federation_, explanation_, derivation_)));
      json_.key("queue").text(federation_.path(*derivation_.holder));
    });
  }

  std::string step_sentence(const RoundGain& gain) const {
    if (gain.round == Round::kKeep) return "It keeps running work that no ResourceManager would preempt.";
    if (gain.round == Round::kBaseline)
      return "The ResourceManagers, each acting alone, already give it this within its guarantee.";
    if (gain.round == Round::kSpare) return "This is its part of what would otherwise be stranded.";
    const bool is_borrowed = gain.round == Round::kBorrow;
    if (in_shares_)
      return is_borrowed ? "This work fits in what it borrows of each resource." : "Its guarantees add this.";
    if (gain.through == explanation_.queue)
      return is_borrowed ? "Queues below it borrow this within its guarantee."
                         : "Its global guarantee adds this.";
    const std::string through = federation_.path(gain.through);
    if (!is_borrowed) return fmt::format("This is its part of the guarantee of {}.", through);
    return fmt::format("It borrows what is spare in {}.", gain.through == kRoot ? "the federation" : through);
  }

  void write_steps() const {
    const auto is_real = [&](const RoundGain& gain) { return gain.gained > kLeastGain * derivation_.total; };
    const bool follows_memory = !in_shares_ && derivation_.follows_memory > 0;
    if (!follows_memory && std::ranges::none_of(derivation_.rounds, is_real)) {
      if (derivation_.reach > 0) {
        json_.key("nothing").text(fmt::format("Nothing is left for {}.", subject()));
      } else if (!has_unlabelled_) {
        json_.key("nothing").text("It asks for nothing that it may have.");
      }
    }
    json_.key("steps").array(derivation_.rounds, [&](const RoundGain& gain) {
      if (is_real(gain)) json_.object([&] { write_step(gain); });
    });
    if (!follows_memory) return;
    json_.key("followsMemory")
        .text(fmt::format("Another {} follows its memory, where only memory is scheduled.",
                          figure(static_cast<double>(derivation_.follows_memory))));
  }

  void write_step(const RoundGain& gain) const {
    json_.key("gained").text('+' + figure(gain.gained));
    json_.key("text").text(step_sentence(gain));
    if (!gain.lenders.empty()) {
      json_.key("lenders");
      write_list("Largest unfilled guarantees", gain.lenders,
                 [&](const QueueAmount& lender) { return figure(lender.amount); });
    }
    if (gain.splits.empty()) return;
    json_.key("splits").array(gain.splits, [&](const Split& split) {
      const bool is_plain = !split.by_priority && !split.from_zero;
      write_list(fmt::format("How {} shared it out{}", federation_.path(split.parent),
                             is_plain ? "" : ": " + split_rule(split)),
                 split.takers, [&](const Split::Taker& taker) { return figure(taker.gained); });
    });
  }

  void write_stops() const {
    // A limit says more than a want that is met, so the limits come first.
    std::vector<Stop> stops = derivation_.stops;
    std::ranges::stable_partition(stops, [](const Stop& stop) { return stop.kind != Stop::Kind::kWant; });
    json_.key("stopsHeading").text(kStopsHeading);
    json_.key("stops").array(stops, [&](const Stop& stop) { json_.object([&] { write_stop(stop); }); });
  }

  void write_stop(const Stop& stop) const {
    const std::string limit = amount(static_cast<double>(stop.limit), stop.resource);
    json_.key("text").text(stop_reason(federation_, explanation_.fairness, stop, limit) + '.');
    if (!is_shared(stop)) return;
    json_.key("sharers");
    write_list("Who holds most of it", stop.sharers,
               [&](const QueueAmount& sharer) { return amount(sharer.amount, stop.resource); });
  }

  template <typename Entry, typename AmountText>
  void write_list(const std::string& caption, const std::vector<Entry>& entries,
                  const AmountText& amount_text) const {
    ListText list{caption};
    for (const Entry& entry : entries)
      list.entries.push_back({amount_text(entry), federation_.path(entry.queue)});
    write_amount_list(list, json_);
  }

  const Federation& federation_;
  const Explanation& explanation_;
  const Derivation& derivation_;
  bool in_shares_;
  bool has_unlabelled_;
  JsonOutput& json_;
};

void write_place(const PlaceText& place, JsonOutput& json) {
  json.key("subCluster").text(place.sub_cluster);
  json.key("text").text(place.sentences);
  json.key("lists").array(place.lists, [&](const ListText& list) { write_amount_list(list, json); });
}

}  // namespace

void write_summaries(const Federation& federation, const Explanation& explanation, JsonOutput& json) {
  json.array(explanation.derivations, [&](const Derivation& derivation) {
    json.object([&] { SummaryWriter(federation, explanation, derivation, json).write(); });
  });
}

void write_present(const Federation& federation, const Explanation& explanation, JsonOutput& json) {
  const PresentText text =
      present_text(federation, explanation, [](Amount amount, std::string_view resource) {
        return unbroken_amount(static_cast<double>(amount), resource);
      });
  json.object([&] {
    json.key("heading").text(text.heading);
    if (text.nothing) json.key("nothing").text(*text.nothing);
    json.key("causes").array(text.causes, [&](const CauseText& cause) {
      json.object([&] {
        json.key("title").text(cause.title);
        json.key("advice").text(cause.advice);
        json.key("places").array(
            cause.places, [&](const PlaceText& place) { json.object([&] { write_place(place, json); }); });
      });
    });
  });
}

}  // namespace fedq::documents
