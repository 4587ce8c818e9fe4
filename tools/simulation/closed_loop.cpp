#include "closed_loop.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "fedq/engine/weights.h"
#include "fedq/model/federation_builder.h"

#include "scheduler.h"

namespace fedq::simulation {
namespace {

/// The tree is flat, and its root comes first.
QueueId leaf(int queue) { return QueueId{queue + 1}; }

/// What docs/weights.md tells operators to set.
WeightDamper::Seconds damping_for(int refresh_seconds) {
  return std::max<WeightDamper::Seconds>(WeightDamper::kDefaultTimeConstant,
                                         WeightDamper::Seconds(1.5 * refresh_seconds));
}

class ClosedLoop {
 public:
  ClosedLoop(const Workload& workload, Policy policy, int refresh_seconds)
      : workload_(workload),
        policy_(policy),
        schedulers_(workload.sub_clusters.begin(), workload.sub_clusters.end()),
        refresh_ticks_(refresh_seconds / kTickSeconds),
        damper_(damping_for(refresh_seconds)) {
    for (const Application& application : workload.applications) {
      demand_[application.queue] += 1.0 / static_cast<double>(workload.applications.size());
    }
  }

  Outcome run() {
    auto next = workload_.applications.begin();
    for (int tick = 0; tick < kTicks; ++tick) {
      const Weights latest = compute_weights();
      if (tick % refresh_ticks_ == 0) refresh(latest);
      for (; next != workload_.applications.end() && next->submitted == tick; ++next) route(*next);
      for (Scheduler& scheduler : schedulers_) scheduler.run(tick, waits_);
      count_guarantees();
    }
    // What still waits is run to its start, so that no policy gains by leaving work behind.
    for (int tick = kTicks; std::ranges::any_of(schedulers_, &Scheduler::pending_applications); ++tick) {
      for (Scheduler& scheduler : schedulers_) scheduler.run(tick, waits_);
    }
    const auto p95 = waits_.begin() + std::ssize(waits_) * 95 / 100;
    std::ranges::nth_element(waits_, p95);
    const double mean =
        std::accumulate(waits_.begin(), waits_.end(), 0.0) / static_cast<double>(waits_.size());
    return {.mean_wait_seconds = kTickSeconds * mean,
            .p95_wait_seconds = static_cast<double>(kTickSeconds * *p95),
            .honoured = delivered_ / due_,
            .swing = reversed_ / refreshes_};
  }

 private:
  Federation snapshot() const {
    FederationBuilder builder;
    const ResourceKey memory = builder.resource("memory-mb");
    for (int sub_cluster = 0; sub_cluster < kSubClusters; ++sub_cluster) {
      const SubClusterEditor editor = builder.add_sub_cluster(std::to_string(sub_cluster))
                                          .capacity(memory, workload_.sub_clusters[sub_cluster].capacity);
      for (int queue = 0; queue < kQueues; ++queue) {
        const Scheduler::Queue& state = schedulers_[sub_cluster].queues()[queue];
        editor.add_queue(std::to_string(queue))
            .guaranteed(memory, fedq::Quota::of(state.quota.guarantee))
            .max(memory, fedq::Quota::of(state.quota.max))
            .preemptable(false)
            .used(memory, state.used)
            .pending(memory, state.pending);
      }
    }
    return builder.build();
  }

  /// The same for every queue, so only the shape of the federation matters.
  Weights blind_weights() const {
    std::array<double, kSubClusters> row{};
    for (int sub_cluster = 0; sub_cluster < kSubClusters; ++sub_cluster) {
      row[sub_cluster] =
          policy_ == Policy::kUniform ? 1 : 1.0 / (1 + schedulers_[sub_cluster].pending_applications());
    }
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    std::vector<double> rows(row.size() * shape_.queues().size());
    for (std::size_t cell = 0; cell < rows.size(); ++cell) rows[cell] = row[cell % kSubClusters] / sum;
    return {shape_, std::move(rows)};
  }

  Weights compute_weights() {
    const std::chrono::seconds tick(kTickSeconds);
    if (policy_ == Policy::kFedq) return damper_.step(router_weights(snapshot()), tick);
    return policy_ == Policy::kPendingDamped ? damper_.step(blind_weights(), tick) : blind_weights();
  }

  void refresh(const Weights& latest) {
    for (int queue = 0; in_force_ && queue < kQueues; ++queue) {
      for (int sub_cluster = 0; sub_cluster < kSubClusters; ++sub_cluster) {
        const double move = latest.of(leaf(queue))[sub_cluster] - in_force_->of(leaf(queue))[sub_cluster];
        const double before = std::exchange(moves_[queue][sub_cluster], move);
        // Halved, since what leaves one sub-cluster is counted again where it arrives.
        if (move * before < 0) reversed_ += demand_[queue] * std::min(std::abs(move), std::abs(before)) / 2;
      }
    }
    in_force_ = latest;
    ++refreshes_;
  }

  void route(const Application& application) {
    const SubClusterId picked = in_force_.value().pick(leaf(application.queue), application.draw).value();
    schedulers_[application.sub_cluster.value_or(index(picked))].submit(application);
  }

  void count_guarantees() {
    for (int queue = 0; queue < kQueues; ++queue) {
      int guarantee = 0;
      int used = 0;
      int pending = 0;
      for (const Scheduler& scheduler : schedulers_) {
        const Scheduler::Queue& state = scheduler.queues()[queue];
        guarantee += state.quota.guarantee;
        used += state.used;
        pending += state.pending;
      }
      delivered_ += std::min(guarantee, used);
      due_ += std::min(guarantee, used + pending);
    }
  }

  const Workload& workload_;
  Policy policy_;
  std::vector<Scheduler> schedulers_;
  Federation shape_ = snapshot();
  int refresh_ticks_;
  WeightDamper damper_;
  std::optional<Weights> in_force_;

  /// Each queue's part of all applications.
  std::array<double, kQueues> demand_{};
  std::array<std::array<double, kSubClusters>, kQueues> moves_{};
  std::vector<int> waits_;
  double delivered_ = 0;
  double due_ = 0;
  double reversed_ = 0;
  int refreshes_ = 0;
};

}  // namespace

Outcome simulate(const Workload& workload, Policy policy, int refresh_seconds) {
  return ClosedLoop(workload, policy, refresh_seconds).run();
}

}  // namespace fedq::simulation
