#include <array>

#include "fedq/io/explanation.h"
#include "fedq/io/unroutable_work.h"
#include "fedq/json/output.h"
#include "fedq/model/unroutable_sums.h"

namespace fedq {
namespace {

std::string_view json_name(Round round) {
  constexpr std::array<std::string_view, 5> kNames{"keep", "baseline", "guarantee", "borrow", "spare"};
  return kNames.at(static_cast<std::size_t>(round));
}

std::string_view json_name(Stop::Kind kind) {
  constexpr std::array<std::string_view, 6> kNames{"want",           "globalMax", "localMax",
                                                   "fullSubCluster", "userLimit", "priority"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view json_name(Wait::Kind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"applicationLimit", "amLimit", "closed", "userLimit", "preemptionOff", "movedGuarantee", "localMax",
       "localGuarantee", "heldByOthers", "notSettled", "fullSubCluster"});
  static_assert(kNames.size() == static_cast<std::size_t>(Wait::Kind::kFullSubCluster) + 1);
  return kNames.at(static_cast<std::size_t>(kind));
}

class ExplanationWriter {
 public:
  ExplanationWriter(const Federation& federation, JsonOutput& json) : federation_(federation), json_(json) {}

  void write_members(std::string_view path, const Explanation& explanation) {
    json_.key("version").integer(1);
    json_.key("queue").text(path);
    if (!federation_.partition().empty()) json_.key("partition").text(federation_.partition());
    json_.key("fairness").text(to_string(explanation.fairness));
    if (explanation.fairness == Fairness::kDominant && !explanation.derivations.empty()) {
      json_.key("dominantResource").text(federation_.name(explanation.derivations.front().resource));
    }
    json_.key("resources").array(explanation.derivations, [&](const Derivation& each) { write(each); });
    json_.key("waits").array(explanation.waits, [&](const Wait& wait) { write(wait); });
    json_.key("preempt").array(explanation.preemptions, [&](const Preemption& each) { write(each); });
    write_unroutable_work(unroutable_work_of(federation_, path), json_);
  }

 private:
  void write(const Derivation& derivation) {
    json_.object_on_new_line([&] {
      json_.key("resource").text(federation_.name(derivation.resource));
      if (derivation.holder) json_.key("holder").text(federation_.path(*derivation.holder));
      json_.key("guarantee").number(derivation.guarantee);
      json_.key("weight").number(derivation.weight);
      json_.key("siblingWeight").number(derivation.sibling_weight);
      if (derivation.priority) json_.key("priority").integer(*derivation.priority);
      json_.key("reach").number(derivation.reach);
      json_.key("claim").number(derivation.claim);
      json_.key("today").number(derivation.today);
      json_.key("safe").number(derivation.safe);
      json_.key("total").number(derivation.total);
      json_.key("ideal").integer(derivation.ideal);
      if (derivation.follows_memory > 0) json_.key("followsMemory").integer(derivation.follows_memory);
      if (derivation.unlabelled > 0) json_.key("unlabelled").integer(derivation.unlabelled);
      json_.key("rounds").array(derivation.rounds, [&](const RoundGain& gain) { write(gain); });
      json_.key("stops").array(derivation.stops, [&](const Stop& stop) { write(stop); });
    });
  }

  void write(const RoundGain& gain) {
    json_.object_on_new_line([&] {
      json_.key("round").text(json_name(gain.round));
      json_.key("through").text(federation_.path(gain.through));
      json_.key("target").number(gain.target);
      json_.key("gained").number(gain.gained);
      json_.key("total").number(gain.total);
      json_.key("lenders").array(gain.lenders, [&](const QueueAmount& lender) { write(lender); });
      json_.key("splits").array(gain.splits, [&](const Split& split) { write(split); });
    });
  }

  void write(const Split& split) {
    json_.object([&] {
      json_.key("parent").text(federation_.path(split.parent));
      if (split.from_zero) json_.key("fromZero").boolean(true);
      json_.key("takers").array(split.takers,
                                [&](const Split::Taker& taker) { write(taker, split.by_priority); });
    });
  }

  void write(const Split::Taker& taker, bool with_priority) {
    json_.object([&] {
      json_.key("queue").text(federation_.path(taker.queue));
      json_.key("guarantee").number(taker.guarantee);
      json_.key("weight").number(taker.weight);
      if (with_priority) json_.key("priority").integer(taker.priority);
      json_.key("gained").number(taker.gained);
      json_.key("total").number(taker.total);
    });
  }

  void write(const Stop& stop) {
    json_.object_on_new_line([&] {
      json_.key("kind").text(json_name(stop.kind));
      json_.key("queue").text(federation_.path(stop.queue));
      if (stop.sub_cluster) json_.key("subCluster").text(federation_.name(*stop.sub_cluster));
      json_.key("resource").text(federation_.name(stop.resource));
      json_.key("limit").integer(stop.limit);
      json_.key("sharers").array(stop.sharers, [&](const QueueAmount& sharer) { write(sharer); });
    });
  }

  void write(const Wait& wait) {
    const auto write_known = [&](std::string_view key, std::optional<Amount> amount) {
      if (amount) json_.key(key).integer(*amount);
    };
    json_.object_on_new_line([&] {
      json_.key("kind").text(json_name(wait.kind));
      json_.key("subCluster").text(federation_.name(wait.sub_cluster));
      json_.key("resource").text(federation_.name(wait.resource));
      if (wait.queue) json_.key("queue").text(federation_.path(*wait.queue));
      write_known("limit", wait.limit);
      write_known("baseline", wait.baseline);
      write_known("free", wait.free);
      write_known("held", wait.held);
      if (wait.held) json_.key("holders").array(wait.holders, [&](const QueueAmount& each) { write(each); });
      json_.key("used").integer(wait.used);
      json_.key("pending").integer(wait.pending);
      json_.key("alone").integer(wait.alone);
      json_.key("ideal").integer(wait.ideal);
      json_.key("leafCount").integer(wait.leaf_count);
      json_.key("leaves").array(wait.leaves, [&](const QueueAmount& each) { write(each); });
    });
  }

  void write(const Preemption& preemption) {
    json_.object([&] {
      json_.key("resource").text(federation_.name(preemption.resource));
      json_.key("amount").integer(preemption.amount);
      json_.key("unpreemptable").integer(preemption.unpreemptable);
    });
  }

  void write(const QueueAmount& entry) {
    json_.object([&] {
      json_.key("queue").text(federation_.path(entry.queue));
      json_.key("amount").number(entry.amount);
    });
  }

  const Federation& federation_;
  JsonOutput& json_;
};

}  // namespace

void write_explanation(const Federation& federation, const Explanation& explanation, std::ostream& out) {
  JsonOutput json(out);
  json.object([&] {
    ExplanationWriter(federation, json).write_members(federation.path(explanation.queue), explanation);
  });
  json.end_line();
}

void write_explanations(const Federation& top, std::string_view path,
                        std::span<const ExplainedPartition> partitions, std::ostream& out) {
  const bool has_top = !partitions.empty() && partitions.front().federation.partition() == top.partition();
  const Explanation nothing{.fairness = top.fairness()};
  const std::span<const ExplainedPartition> others = partitions.subspan(has_top ? 1 : 0);
  JsonOutput json(out);
  json.object([&] {
    ExplanationWriter(has_top ? partitions.front().federation : top, json)
        .write_members(path, has_top ? partitions.front().explanation : nothing);
    if (top.partitions().empty()) return;
    json.key_on_new_line("partitions").array(others, [&](const ExplainedPartition& other) {
      json.object_on_new_line(
          [&] { ExplanationWriter(other.federation, json).write_members(path, other.explanation); });
    });
  });
  json.end_line();
}

}  // namespace fedq
