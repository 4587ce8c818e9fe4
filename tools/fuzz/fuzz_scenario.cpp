// A libFuzzer target. Any bytes are either refused with an InputError, or are a scenario that survives
// writing, what-ifs and every solver mode, explained too, with its sums and limits intact.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sstream>

#include "fedq/engine/capacity.h"
#include "fedq/engine/explain.h"
#include "fedq/engine/solve.h"
#include "fedq/engine/what_if.h"
#include "fedq/io/explanation.h"
#include "fedq/io/scenario.h"
#include "fedq/model/maxima_in_force.h"
#include "fedq/model/stranded.h"
#include "fedq/model/unroutable_sums.h"

#include "promises.h"

namespace fedq {
namespace {

using Wide = __int128;

Amount want(const Federation& federation, QueueId queue, SubClusterId sub_cluster, ResourceId resource) {
  return federation.used(queue, sub_cluster, resource) + federation.pending(queue, sub_cluster, resource);
}

template <typename Range, typename Term>
Wide sum(const Range& ids, const Term& term) {
  Wide total = 0;
  for (const auto id : ids) total += term(id);
  return total;
}

void check_sums(const Solution& solution, QueueId queue, ResourceId resource) {
  const Federation& federation = solution.federation();
  const auto children = federation.tree().children(queue);
  const auto cells = federation.sub_clusters();
  require(solution.ideal(queue, resource) ==
              sum(cells, [&](SubClusterId id) { return solution.ideal(queue, id, resource); }),
          "a queue's ideal is the sum of its cells'");
  require(solution.preempt(queue, resource) ==
              sum(cells, [&](SubClusterId id) { return solution.preempt(queue, id, resource); }),
          "a queue's preemption is the sum of its cells'");
  const Amount guaranteed = solution.guaranteed(queue, resource);
  require(guaranteed >= 0 && guaranteed <= solution.max(queue, resource), "a guarantee is within the max");
  require(guaranteed >= sum(children, [&](QueueId child) { return solution.guaranteed(child, resource); }),
          "children's guarantees fit their parent's");
  for (const SubClusterId id : cells) {
    const Amount ideal = solution.ideal(queue, id, resource);
    require(ideal >= 0 && ideal <= want(federation, queue, id, resource), "a cell gets at most its want");
    require(children.empty() ||
                ideal == sum(children, [&](QueueId child) { return solution.ideal(child, id, resource); }),
            "a parent's cell is the sum of its children's");
  }
}

void check_maxima(const Solution& solution, ResourceId resource) {
  const Federation& federation = solution.federation();
  const AmountMatrix local_max =
      solution.isolated() ? maxima_in_force(federation, resource) : local_capacity(federation, resource).max;
  for (const QueueId queue : federation.queues()) {
    require(solution.isolated() || solution.ideal(queue, resource) <= solution.max(queue, resource),
            "global maxima hold");
    for (const SubClusterId id : federation.sub_clusters()) {
      require(solution.ideal(queue, id, resource) <=
                  std::min(local_max(index(queue), index(id)), federation.capacity(id, resource)),
              "local maxima hold");
    }
  }
}

bool near(double left, double right) { return std::abs(left - right) <= 1e-6 * (1 + std::abs(right)); }

void check_shares(const Solution& solution) {
  const Federation& federation = solution.federation();
  for (const QueueId queue : federation.queues()) {
    const double share = solution.share(queue).value_or(-1);
    require(share >= 0 && share <= federation.resources().size() + 1e-4,
            "a share is at most one per resource");
    double below = 0;
    for (const QueueId child : federation.tree().children(queue)) below += solution.share(child).value_or(-1);
    require(federation.tree().is_leaf(queue) || near(below, share),
            "a parent's share is the sum of its children's");
  }
}

void check_stranded(const Solution& solution) {
  const std::vector<double> amounts = stranded(solution);
  for (const ResourceId resource : solution.federation().resources()) {
    const auto ideal = static_cast<double>(solution.ideal(kRoot, resource));
    const double amount = amounts[index(resource)];
    require(amount >= 0 && (amount <= ideal || near(amount, ideal)), "only what is handed out is stranded");
  }
}

void check_explanation(const Solution& solution, QueueId queue, const SolveOptions& options) {
  const Explanation explanation = explain(solution.federation(), queue, options);
  for (const Derivation& derivation : explanation.derivations) {
    require(derivation.ideal == solution.ideal(queue, derivation.resource),
            "explain and solve give one ideal");
    require(near(derivation.total, solution.share(queue).value_or(derivation.total)),
            "explain and solve give one share");
    double gained = 0;
    for (const RoundGain& gain : derivation.rounds) gained += gain.gained;
    require(near(gained, derivation.total), "the rounds' gains add up to the total");
  }
  std::ostringstream out;
  write_explanation(solution.federation(), explanation, out);
  // A figure that is not finite is written as nothing at all.
  for (const char* const gap : {R"(":,")", R"(":})"}) {
    require(out.str().find(gap) == std::string::npos ||
                written(solution.federation()).find(gap) != std::string::npos,
            "an explanation's figures are finite");
  }
}

void check_modes(const Federation& federation) {
  const auto memory = federation.find_resource(kMemoryResource);
  for (const Fairness fairness : {Fairness::kEach, Fairness::kMemory, Fairness::kDominant}) {
    if (fairness == Fairness::kMemory && !memory) continue;
    for (const SolveOptions& options :
         {SolveOptions{.fairness = fairness, .threads = 1},
          SolveOptions{.fairness = fairness, .keep_running = false, .threads = 1},
          SolveOptions{.fairness = fairness, .isolated = true, .threads = 1}}) {
      const Solution solution = solve(federation, options);
      for (const ResourceId resource : federation.resources()) {
        for (const QueueId queue : federation.queues()) check_sums(solution, queue, resource);
        if (fairness != Fairness::kMemory || resource == memory) check_maxima(solution, resource);
      }
      check_stranded(solution);
      if (options.isolated) continue;
      if (fairness == Fairness::kDominant) check_shares(solution);
      const QueueId last{federation.queues().size() - 1};
      check_explanation(solution, options.keep_running ? last : federation.tree().parent(last), options);
    }
  }
}

void check_loss_of_a_sub_cluster(const Federation& before) {
  if (before.sub_clusters().size() == 1) return;
  const Federation after = without(before, SubClusterId{0});
  for (const ResourceId resource : before.resources()) {
    const auto all_want = [&](const Federation& federation) {
      Wide total = sum(federation.sub_clusters(),
                       [&](SubClusterId id) { return want(federation, kRoot, id, resource); });
      for (const UnroutableWork& work : federation.unroutable_work())
        total += amount_in(work.want, federation.name(resource));
      return total;
    };
    // Default labels and unlabelled work move want between partitions.
    require(!before.partitions().empty() || all_want(after) == all_want(before),
            "want is moved in full, or has nowhere to go");
  }
}

void check(std::string_view text) {
  static const Federation base = parse_scenario(R"({"subClusters": [{"id": "east", "capacity": {"vcores": 9},
      "queues": [{"name": "etl", "max": "50%", "used": {"vcores": 1, "memory-mb": 2}}]}]})");
  unless_refused([&] { return parse_overlay(base, text); });

  const auto federation = unless_refused([&] { return parse_scenario(text); });
  if (!federation) return;
  const std::string rewritten = written(*federation);
  require(written(parse_scenario(rewritten)) == rewritten, "a written scenario reads back the same");
  require(written(parse_overlay(*federation, "{}")) == rewritten, "an empty overlay changes nothing");
  check_loss_of_a_sub_cluster(*federation);
  check_modes(*federation);
}

}  // namespace
}  // namespace fedq

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  fedq::check({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
