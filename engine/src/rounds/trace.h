#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "rounds/rounds.h"

namespace fedq::detail {

/// A record of the rounds, from which any queue can be explained. Every vector is by queue.
struct Trace {
  /// Whom a round named, with what targets, and the totals after it.
  struct RoundRecord {
    Round round;
    std::vector<bool> named;
    std::vector<double> target;
    std::vector<double> total;
  };

  /// What the schedulers' own rules say of a queue.
  struct Rules {
    std::int32_t priority;
    /// Its weight comes from the sub-clusters' own, and its siblings are levelled by total ÷ weight.
    bool from_zero;
  };

  /// Queues are added in the order of their ids, which puts a parent before its children.
  void add_queue(int parent, double its_guarantee, double its_weight, HolderFacts facts,
                 Rules its_rules = {}) {
    role.push_back(role.empty() ? HolderRole::kAbove : holder_role(role[parent], facts));
    guarantee.push_back(its_guarantee);
    weight.push_back(its_weight);
    rules.push_back(its_rules);
  }

  std::vector<double> guarantee;
  std::vector<double> weight;
  std::vector<HolderRole> role;
  std::vector<Rules> rules;
  /// These four are set for leaves.
  std::vector<double> reach;
  std::vector<double> claim;
  std::vector<double> today;
  std::vector<double> safe;
  std::vector<RoundRecord> rounds;
};

/// Writes what happens on `tree`, in fixed point, into a trace that has all its queues.
template <typename N>
class TraceRecorder {
 public:
  using Fixed = typename N::Fixed;

  TraceRecorder(const Hierarchy& tree, Fixed unit, Trace& trace) : tree_(tree), unit_(unit), trace_(trace) {}

  typename Rounds<N>::Observer observer() const {
    return [*this](Round round, std::span<const Target<N>> targets, std::span<const Fixed> totals) {
      Trace::RoundRecord round_record{round, std::vector<bool>(queues()), std::vector<double>(queues()),
                                      by_queue(totals)};
      for (const auto& [node, amount] : targets) {
        round_record.named[tree_.queue(node)] = true;
        round_record.target[tree_.queue(node)] = in_units(amount);
      }
      trace_.rounds.push_back(std::move(round_record));
    };
  }

  void record(const IsolatedBaseline<N>& isolated, const Shares<N>& shares) const {
    trace_.reach = by_queue(isolated.reach);
    trace_.today = by_queue(isolated.today);
    trace_.safe = by_queue(isolated.safe);
    trace_.claim = by_queue(shares.claim);
  }

 private:
  std::size_t queues() const { return trace_.guarantee.size(); }
  double in_units(Fixed amount) const { return static_cast<double>(amount) / static_cast<double>(unit_); }
  std::vector<double> by_queue(std::span<const Fixed> by_node) const {
    std::vector<double> values(queues());
    for (int node = 0; node < tree_.size(); ++node) values[tree_.queue(node)] = in_units(by_node[node]);
    return values;
  }

  const Hierarchy& tree_;
  Fixed unit_;
  Trace& trace_;
};

/// `run_rounds`, recorded in `trace` if there is one. `unit` is 1 in fixed point.
template <typename N>
Shares<N> run_and_record(const Hierarchy& tree, std::span<const QueueParameters<N>> parameters,
                         const IsolatedBaseline<N>& isolated, FeasibilityOracle<N>& oracle, bool keep_running,
                         typename N::Fixed unit, Trace* trace) {
  if (trace == nullptr) return run_rounds<N>(tree, parameters, isolated, oracle, keep_running, {});
  const TraceRecorder<N> recorder(tree, unit, *trace);
  Shares<N> shares = run_rounds<N>(tree, parameters, isolated, oracle, keep_running, recorder.observer());
  recorder.record(isolated, shares);
  return shares;
}

}  // namespace fedq::detail
