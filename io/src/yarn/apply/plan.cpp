#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fedq/io/yarn/apply.h"
#include "fedq/model/delta.h"
#include "fedq/model/matrices.h"

#include "yarn/apply/encoding.h"
#include "yarn/apply/guards.h"
#include "yarn/apply/health.h"
#include "yarn/apply/opening.h"

namespace fedq::yarn {
namespace {

/// Joins a site to its column of a federation, whose units may be smaller.
class Column {
 public:
  Column(const Federation& federation, const std::string& id, const Site& site)
      : federation_(federation), id_(federation.sub_cluster(id)), site_(site) {
    for (const ResourceType& type : site.scheduler.resources)
      resources_.push_back(federation.resource(type.name));
  }

  /// Whether the federation shows the same cluster and the same baseline as the site.
  bool agrees() const {
    if (federation_.capacity(id_, resources_[kMemory]) != site_.scheduler.capacity[kMemory]) return false;
    const QuotaMatrix& guaranteed = federation_.quotas(resources_[kMemory]).guaranteed;
    for (std::size_t position = 1; position < site_.baseline.size(); ++position) {
      if (site_.is_inside_unit[position] || site_.frozen) continue;
      const std::optional<QueueId> queue = federation_.find_queue(site_.path(position));
      if (!queue || guaranteed(index(*queue), index(id_)) != site_.baseline[position][kMemory]) return false;
    }
    return true;
  }

  std::vector<Amounts> applied() const {
    std::vector<Amounts> amounts = in_force(site_);
    for (std::size_t position = 1; position < amounts.size(); ++position) {
      if (site_.is_inside_unit[position]) continue;
      const QueueId queue = federation_.queue(site_.path(position));
      for (std::size_t resource = 0; resource < resources_.size(); ++resource) {
        amounts[position][resource] =
            scaled(federation_.quotas(resources_[resource]).applied(index(queue), index(id_)),
                   site_.scheduler.capacity[resource], federation_.capacity(id_, resources_[resource]));
      }
    }
    return amounts;
  }

  /// Puts these guarantees in force.
  SubClusterChange change_to(const std::vector<Amounts>& guarantees) const {
    SubClusterChange change{.id = federation_.name(id_)};
    for (std::size_t position = 1; position < guarantees.size(); ++position) {
      const std::optional<QueueId> queue = federation_.find_queue(site_.path(position));
      if (!queue || !federation_.exists(*queue, id_)) continue;
      AmountMap amounts;
      for (const ResourceId resource : federation_.resources()) amounts[federation_.name(resource)] = 0;
      for (std::size_t resource = 0; resource < resources_.size(); ++resource)
        amounts[federation_.name(resources_[resource])] = outward(guarantees[position][resource], resource);
      change.cells.push_back({.queue = site_.path(position), .applied = std::move(amounts)});
    }
    return change;
  }

  std::vector<ApplyPlan::Preemptable> preemptable(const std::vector<Amounts>& guarantees) const {
    std::vector<ApplyPlan::Preemptable> found;
    for (std::size_t resource = 0; resource < resources_.size(); ++resource) {
      Amount exposed = 0;
      for (std::size_t position = 1; position < guarantees.size(); ++position) {
        const SchedulerQueue& queue = site_.scheduler.queues[position];
        const Amount covered = std::min(queue.used[resource], queue.guaranteed[resource]);
        if (!queue.has_children) exposed += std::max<Amount>(covered - guarantees[position][resource], 0);
      }
      if (exposed == 0) continue;
      found.push_back({federation_.name(resources_[resource]), outward(exposed, resource),
                       federation_.capacity(id_, resources_[resource])});
    }
    return found;
  }

  static std::vector<Amounts> in_force(const Site& site) { return guarantees_with(site.scheduler, {}); }

 private:
  static Amount scaled(Amount amount, Amount to, Amount from) {
    __extension__ using Wide = __int128;
    return from == 0 || amount <= 0 ? 0 : static_cast<Amount>(Wide{amount} * to / from);
  }
  Amount outward(Amount amount, std::size_t resource) const {
    return scaled(amount, federation_.capacity(id_, resources_[resource]),
                  site_.scheduler.capacity[resource]);
  }

  const Federation& federation_;
  SubClusterId id_;
  const Site& site_;
  std::vector<ResourceId> resources_;
};

/// Makes a leaf of a queue, with all the load that is below it.
void fold(const Federation& federation, SubClusterId site, QueueId queue, SubClusterChange& change) {
  for (const QueueId child : federation.tree().children(queue)) {
    if (federation.exists(child, site) && federation.tree().name(child) != QueueTree::kSelf)
      change.removed_queues.push_back(federation.path(child));
  }
  AmountMap used;
  AmountMap pending;
  for (const ResourceId resource : federation.resources()) {
    used[federation.name(resource)] = federation.used(queue, site, resource);
    pending[federation.name(resource)] = federation.pending(queue, site, resource);
  }
  change.cells.push_back({.queue = federation.path(queue), .used = used, .pending = pending});
}

std::optional<std::string> why_hold(const Site& site, std::size_t queue, const Amounts& guarantee) {
  if (site.is_unit[queue] && !site.unit_can_take(queue, guarantee))
    return "its auto-created queues would not fit in less";
  if (const std::optional<std::size_t> resource = site.lost_with_memory(queue, guarantee)) {
    return fmt::format("with less memory it would lose {} that it wants here",
                       printable(site.scheduler.resources[*resource].name));
  }
  return std::nullopt;
}

class Planner {
 public:
  Planner(ApplyPlan& plan, std::vector<Site> sites, const ApplyEngine& engine)
      : plan_(plan), sites_(std::move(sites)), engine_(engine), encodings_(sites_.size()) {}

  void plan(const Federation& snapshot) {
    const Federation before = movable(snapshot);
    plan_.before = before;
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      if (!sites_[site].frozen && !column(before, site).agrees())
        refuse(site, "it changed while it was being read; try again");
      encodings_[site].guarantees = Column::in_force(sites_[site]);
    }
    if (!is_readable_) return;

    // A percentage or a weight is one fraction for all resources. So those sub-clusters go first, and the
    // ones with absolute amounts then make up for what that did to the other resources.
    Federation federation = before;
    for (const bool absolute : {false, true}) {
      const auto has_turn = [&](const Site& site) { return !site.frozen && site.is_absolute == absolute; };
      if (std::ranges::none_of(sites_, has_turn)) continue;
      const Federation rebalanced = rebalance_what_can_move(federation);
      Delta settled;
      for (std::size_t site = 0; site < sites_.size(); ++site) {
        if (!has_turn(sites_[site])) continue;
        encodings_[site] = encode(sites_[site], column(rebalanced, site).applied());
        settled.sub_clusters.push_back(column(before, site).change_to(encodings_[site].guarantees));
        settled.sub_clusters.back().frozen = true;
      }
      federation = apply_delta(federation, settled);
    }
    conclude(before);
  }

 private:
  Column column(const Federation& federation, std::size_t site) const {
    return {federation, plan_.sub_clusters[site].id, sites_[site]};
  }

  void refuse(std::size_t site, std::string_view reason) {
    plan_.refusals.push_back(fmt::format("{}: {}", printable(plan_.sub_clusters[site].id), reason));
    is_readable_ = false;
  }

  /// The snapshot with its units folded, and frozen wherever nothing can be written.
  Federation movable(const Federation& snapshot) {
    std::set<std::string> units;
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      if (snapshot.details(snapshot.sub_cluster(plan_.sub_clusters[site].id)).frozen)
        sites_[site].frozen = "the config says so";
      for (std::size_t queue = 1; queue < sites_[site].is_unit.size() && !sites_[site].frozen; ++queue) {
        if (sites_[site].is_unit[queue]) units.insert(sites_[site].path(queue));
      }
    }
    Delta delta;
    for (std::size_t position = 0; position < sites_.size(); ++position) {
      const Site& site = sites_[position];
      ApplyPlan::SubCluster& part = plan_.sub_clusters[position];
      SubClusterChange& change = delta.sub_clusters.emplace_back(SubClusterChange{.id = part.id});
      change.frozen = site.frozen.has_value();
      if (site.frozen) part.notes.push_back("frozen: " + *site.frozen);
      std::vector<bool> is_folded(site.is_unit.size());
      for (std::size_t queue = 1; queue < is_folded.size(); ++queue) {
        is_folded[queue] = is_folded[site.scheduler.queues[queue].parent];
        if (is_folded[queue] || !(site.frozen ? units.contains(site.path(queue)) : site.is_unit[queue]))
          continue;
        is_folded[queue] = true;
        if (const std::optional<QueueId> id = snapshot.find_queue(site.path(queue)))
          fold(snapshot, snapshot.sub_cluster(part.id), *id, change);
      }
    }
    return apply_delta(snapshot, delta);
  }

  /// Freezes the cells that cannot take what they would get, until all the others can.
  Federation rebalance_what_can_move(Federation& federation) {
    while (true) {
      Federation rebalanced = engine_.rebalance(federation);
      Delta delta;
      for (std::size_t position = 0; position < sites_.size(); ++position) {
        const Site& site = sites_[position];
        if (site.frozen) continue;
        const std::vector<Amounts> wanted = column(rebalanced, position).applied();
        SubClusterChange change{.id = plan_.sub_clusters[position].id};
        for (std::size_t queue = 1; queue < wanted.size(); ++queue) {
          const std::optional<std::string> reason = why_hold(site, queue, wanted[queue]);
          if (!reason || !held_.emplace(position, queue).second) continue;
          change.cells.push_back({.queue = site.path(queue), .frozen = true});
          plan_.sub_clusters[position].notes.push_back(
              fmt::format("{} keeps its guarantee: {}", printable(site.path(queue)), *reason));
        }
        if (!change.cells.empty()) delta.sub_clusters.push_back(std::move(change));
      }
      if (delta.sub_clusters.empty()) return rebalanced;
      federation = apply_delta(federation, delta);
    }
  }

  void conclude(const Federation& before) {
    RunRecord run{.time_ms = plan_.time.time_since_epoch().count()};
    Delta in_force;
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      ApplyPlan::SubCluster& part = plan_.sub_clusters[site];
      part.changes = std::move(encodings_[site].changes);
      if (part.changes.empty()) encodings_[site].guarantees = Column::in_force(sites_[site]);
      part.preemptable = column(before, site).preemptable(encodings_[site].guarantees);
      in_force.sub_clusters.push_back(column(before, site).change_to(encodings_[site].guarantees));
      run.members.push_back(part.id);
      if (part.changes.empty()) continue;
      run.changed.push_back(part.id);
      if (!sites_[site].is_absolute) {
        part.notes.emplace_back(
            "a percentage or a weight holds for all resources; it follows memory, and the others move with "
            "it");
      }
    }
    plan_.after = apply_delta(before, in_force);
    for (ApplyPlan::SubCluster& part : plan_.sub_clusters) {
      if (part.changes.empty()) continue;
      part.changes.push_back(
          {"root", std::string(kRunKey), setting(part.properties, "root", kRunKey), to_text(run)});
    }
  }

  ApplyPlan& plan_;
  std::vector<Site> sites_;
  const ApplyEngine& engine_;
  std::vector<Encoding> encodings_;
  std::set<std::pair<std::size_t, std::size_t>> held_;
  bool is_readable_ = true;
};

ApplyPlan plan_without_records(ApplyPlan::Action action, std::span<const ApplyTarget> targets,
                               const ApplyOptions& options) {
  ApplyPlan plan = open_plan(action, targets, options);
  if (plan.is_recovery()) return plan;
  const bool restores = action == ApplyPlan::Action::kRestore;
  if (restores) report_edits(plan, options);
  for (const std::string& id : latest_run(plan).value_or(RunRecord()).members) {
    if (std::ranges::count(targets, id, &ApplyTarget::id) > 0) continue;
    plan.notes.push_back(printable(id) + " was part of the last rebalancing, and is left as it is");
  }
  for (ApplyPlan::SubCluster& part : plan.sub_clusters)
    part.changes = without_records(part.properties, restores);
  return plan;
}

}  // namespace

ApplyPlan plan_rebalancing(std::span<const ApplyTarget> targets, const ApplyEngine& engine,
                           const ApplyOptions& options) {
  ApplyPlan plan = open_plan(ApplyPlan::Action::kRebalance, targets, options);
  if (plan.is_recovery()) return plan;
  report_edits(plan, options);
  HealthCheck health(plan, targets, options);

  // The audit may have waited for the metrics to settle. The numbers that count are read from here on.
  plan.time = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const Federation snapshot = engine.snapshot();
  std::vector<Site> sites;
  for (std::size_t target = 0; target < targets.size(); ++target) {
    const Properties& properties = plan.sub_clusters[target].properties;
    sites.push_back(reading(targets[target], [&] {
      return Site(read_scheduler(*targets[target].source, options.partition, {}),
                  properties.empty() ? std::nullopt : std::optional(properties), options.partition);
    }));
  }
  health.freeze_unfit(sites, snapshot);
  Planner(plan, std::move(sites), engine).plan(snapshot);
  health.conclude();
  check_last_run(plan, options);
  check_preemptable(plan, options);
  check_stores(plan, targets, options);
  return plan;
}

ApplyPlan plan_restoring(std::span<const ApplyTarget> targets, const ApplyOptions& options) {
  return plan_without_records(ApplyPlan::Action::kRestore, targets, options);
}

ApplyPlan plan_adopting(std::span<const ApplyTarget> targets, const ApplyOptions& options) {
  return plan_without_records(ApplyPlan::Action::kAdopt, targets, options);
}

}  // namespace fedq::yarn
